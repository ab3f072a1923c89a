#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace pgsbayes {

// A file as it was when a source was opened on it. Readers call check() after each read from the
// disk, so no job ends on bytes of two versions.
class FileVersion {
 public:
  explicit FileVersion(std::string path);
  const std::string& path() const { return path_; }
  // Throws an Error if the file has been written to, replaced or removed since.
  void check() const;

 private:
  std::string path_;
  std::array<std::int64_t, 3> stamp_;
};

}  // namespace pgsbayes
