#pragma once

#include <cstddef>
#include <cstdint>
#include <fstream>
#include <string>

namespace pgsbayes {

// A file read at 64-bit offsets. Each thread opens its own.
class InputFile {
 public:
  explicit InputFile(std::string path);
  const std::string& path() const { return path_; }
  std::uint64_t size() const { return size_; }
  // Reads exactly `bytes`, or throws an error that names the file.
  void read_at(std::uint64_t offset, void* out, std::size_t bytes);

 private:
  std::string path_;
  std::ifstream stream_;
  std::uint64_t size_ = 0;
};

}  // namespace pgsbayes
