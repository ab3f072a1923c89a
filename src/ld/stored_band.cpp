#include "ld/stored_band.h"

#include <fstream>
#include <vector>

#include "support/error.h"
#include "support/file.h"

#ifndef _WIN32
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace pgsbayes {

LoadedBand map_band(const BandShape& shape, const std::string& path, std::uint64_t offset) {
  const std::size_t bytes = shape.offset.back() * sizeof(std::int16_t);
  InputFile file(path);
  if (offset > file.size() || bytes > file.size() - offset)
    throw Error("The LD file '" + path + "' has been cut short. Make it again.");
#ifndef _WIN32
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const std::size_t lead = offset % static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
  void* const start = mmap(nullptr, lead + bytes, PROT_READ, MAP_SHARED, descriptor,
                           static_cast<off_t>(offset - lead));
  if (descriptor >= 0) close(descriptor);
  if (start != MAP_FAILED) {
    return {{shape, static_cast<const std::int16_t*>(start) + lead / sizeof(std::int16_t)},
            {start, [length = lead + bytes](void* mapped) { munmap(mapped, length); }}};
  }
#endif
  const auto copy = std::make_shared<std::vector<std::int16_t>>(shape.offset.back());
  file.read_at(offset, copy->data(), bytes);
  return {{shape, copy->data()}, copy};
}

void write_bytes(const std::string& path, std::uint64_t offset, const void* data,
                 std::size_t bytes) {
  std::fstream file(path, std::ios::binary | std::ios::in | std::ios::out);
  file.seekp(static_cast<std::streamoff>(offset));
  file.write(static_cast<const char*>(data), static_cast<std::streamsize>(bytes));
  file.close();
  if (!file) {
    throw Error("The LD could not be written to '" + path +
                "'. Is the disk full? The variable TMPDIR sets where R keeps temporary files.");
  }
}

}  // namespace pgsbayes
