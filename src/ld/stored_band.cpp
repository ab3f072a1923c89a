#include "ld/stored_band.h"

#include <fstream>
#include <utility>
#include <vector>

#include "support/error.h"
#include "support/file.h"

#ifndef _WIN32
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#endif

namespace pgsbayes {
namespace {

using Values = std::shared_ptr<const std::int16_t>;

Values read_values(const std::string& path, std::uint64_t offset, std::size_t bytes) {
  InputFile file(path);
  if (offset > file.size() || bytes > file.size() - offset)
    throw Error("The LD file '" + path + "' has been cut short. Make it again.");
  const auto copy = std::make_shared<std::vector<std::int16_t>>(bytes / sizeof(std::int16_t));
  file.read_at(offset, copy->data(), bytes);
  return {copy, copy->data()};
}

// Null where that cannot be done.
Values map_values([[maybe_unused]] const std::string& path, [[maybe_unused]] std::uint64_t offset,
                  [[maybe_unused]] std::size_t bytes) {
#ifdef _WIN32
  return nullptr;
#else
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return nullptr;
  const std::size_t lead = offset % static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
  struct stat status {};
  const bool whole =
      fstat(file, &status) == 0 && offset + bytes <= static_cast<std::uint64_t>(status.st_size);
  void* const start = whole ? mmap(nullptr, lead + bytes, PROT_READ, MAP_SHARED, file,
                                   static_cast<off_t>(offset - lead))
                            : MAP_FAILED;
  close(file);
  if (start == MAP_FAILED) return nullptr;
  return {static_cast<const std::int16_t*>(start) + lead / sizeof(std::int16_t),
          [start, length = lead + bytes](const std::int16_t*) { munmap(start, length); }};
#endif
}

}  // namespace

StoredBand::StoredBand(BandShape shape, const std::int16_t* values)
    : shape_(std::move(shape)), values_(values) {}

StoredBand::StoredBand(BandShape shape, std::string path, std::uint64_t offset)
    : shape_(std::move(shape)), path_(std::move(path)), offset_(offset) {}

LoadedBand StoredBand::load() const {
  if (path_.empty()) return {{shape_, values_}, nullptr};
  const std::size_t bytes = shape_.offset.back() * sizeof(std::int16_t);
  Values values = map_values(path_, offset_, bytes);
  if (!values) values = read_values(path_, offset_, bytes);
  return {{shape_, values.get()}, values};
}

void write_values(const std::string& path, std::uint64_t offset, const std::int16_t* values,
                  std::size_t count) {
  std::fstream file(path, std::ios::binary | std::ios::in | std::ios::out);
  file.seekp(static_cast<std::streamoff>(offset));
  file.write(reinterpret_cast<const char*>(values),
             static_cast<std::streamsize>(count * sizeof(std::int16_t)));
  file.close();
  if (!file) {
    throw Error("The LD could not be written to '" + path +
                "'. Is the disk full? The variable TMPDIR sets where R keeps temporary files.");
  }
}

}  // namespace pgsbayes
