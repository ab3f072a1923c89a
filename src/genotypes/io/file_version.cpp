#include "genotypes/io/file_version.h"

#include <sys/stat.h>

#include <utility>

#include "support/error.h"

namespace pgsbayes {
namespace {

// The size, and the time of the last write in seconds and nanoseconds. All 0 if there is no file.
std::array<std::int64_t, 3> stamp_of(const std::string& path) {
#if defined(_WIN32)
  struct _stat64 file = {};
  if (_stat64(path.c_str(), &file) != 0) return {};
  return {file.st_size, file.st_mtime, 0};
#else
  struct stat file = {};
  if (stat(path.c_str(), &file) != 0) return {};
#if defined(__APPLE__)
  return {file.st_size, file.st_mtime, file.st_mtimespec.tv_nsec};
#else
  return {file.st_size, file.st_mtime, file.st_mtim.tv_nsec};
#endif
#endif
}

}  // namespace

FileVersion::FileVersion(std::string path) : path_(std::move(path)), stamp_(stamp_of(path_)) {}

void FileVersion::check() const {
  if (stamp_of(path_) == stamp_) return;
  throw Error("'" + path_ + "' has changed while in use. Once nothing writes to it, start again.");
}

}  // namespace pgsbayes
