#include "support/mapped_file.h"

#include <fstream>

#include "support/error.h"
#include "support/file.h"
#include "support/unset_array.h"

#ifndef _WIN32
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace pgsbayes {

std::shared_ptr<void> map_bytes(const std::string& path, std::uint64_t offset, std::size_t bytes) {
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
    return {static_cast<char*>(start) + lead, [=](void*) { munmap(start, lead + bytes); }};
  }
#endif
  const std::shared_ptr<char> copy = unset_array<char>(bytes);
  file.read_at(offset, copy.get(), bytes);
  return copy;
}

void claim_pages([[maybe_unused]] const std::string& path, [[maybe_unused]] std::uint64_t offset,
                 [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_POPULATE_READ
  constexpr std::size_t kHugePage = std::size_t{2} << 20;
  const std::size_t lead = offset % kHugePage;
  const std::shared_ptr<void> mapped = map_bytes(path, offset - lead, lead + bytes);
  // Small pages, which reading ahead brings, would be slow to map again. Any advice may fail.
  for (const int advice : {MADV_HUGEPAGE, MADV_RANDOM, MADV_POPULATE_READ})
    madvise(mapped.get(), lead + bytes, advice);
#endif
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
