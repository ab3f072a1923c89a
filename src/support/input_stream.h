#pragma once

#include <cstddef>
#include <memory>
#include <string>

namespace pgsbayes {

// The bytes of a plain, gzip, bgzip or zstd file, in order. The first bytes of the file tell which
// it is, not its name. A truncated or corrupt file is an Error that names it.
class InputStream {
 public:
  explicit InputStream(const std::string& path);
  ~InputStream();
  InputStream(InputStream&&) noexcept;
  InputStream& operator=(InputStream&&) noexcept;

  // Fills `out`, and returns less than `bytes` only at the end of the file.
  std::size_t read(char* out, std::size_t bytes);
  const std::string& path() const;
  bool compressed() const;
  // The share of the file that has been consumed, for progress bars.
  double progress() const;

  class Decoder;

 private:
  std::unique_ptr<Decoder> decoder_;
};

}  // namespace pgsbayes
