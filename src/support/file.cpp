#include "support/file.h"

#include <utility>

#include "support/error.h"

namespace pgsbayes {

InputFile::InputFile(std::string path) : path_(std::move(path)) {
  // Callers read whole records, which a stream buffer would only copy once more.
  stream_.rdbuf()->pubsetbuf(nullptr, 0);
  stream_.open(path_, std::ios::binary | std::ios::ate);
  if (!stream_) throw Error("Cannot open '" + path_ + "'.");
  size_ = static_cast<std::uint64_t>(stream_.tellg());
}

void InputFile::read_at(std::uint64_t offset, void* out, std::size_t bytes) {
  stream_.seekg(static_cast<std::streamoff>(offset));
  stream_.read(static_cast<char*>(out), static_cast<std::streamsize>(bytes));
  if (!stream_) throw Error("'" + path_ + "' ends early: it is truncated, or changed while read.");
}

}  // namespace pgsbayes
