#include "genotypes/io/bytes.h"

namespace pgsbayes {

Error corrupt_file(const std::string& path, const std::string& place, const Malformed& problem) {
  return Error{"'" + path + "' is truncated or corrupt at " + place + ": " + problem.what() + "."};
}

ByteCursor FileWindow::at(std::uint64_t offset, std::uint64_t bytes) {
  constexpr std::uint64_t kLeastAhead = 256, kMostAhead = 1 << 17, kNear = 1 << 12;
  if (offset > size() || bytes > size() - offset) {
    version_.check();
    throw Malformed("the file ends early");
  }
  if (offset < begin_ || offset + bytes > end_) {
    // Long spans are read ahead only while none is passed over.
    const bool follows =
        offset == next_ || (offset >= begin_ && offset <= end_ + kNear && bytes <= kNear);
    const std::uint64_t most = bytes <= kMostAhead / 4 ? kMostAhead : kLeastAhead;
    ahead_ = follows ? std::clamp(2 * ahead_, kLeastAhead, most) : kLeastAhead;
    const std::uint64_t length = std::min(bytes + ahead_, size() - offset);
    if (buffer_.size() < length) buffer_.resize(length);
    begin_ = end_ = offset;
    file_.read_at(offset, buffer_.data(), length);
    version_.check();
    end_ += length;
  }
  next_ = offset + bytes;
  return {buffer_.data() + (offset - begin_), static_cast<std::size_t>(bytes)};
}

}  // namespace pgsbayes
