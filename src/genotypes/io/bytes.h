#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "genotypes/io/file_version.h"
#include "support/error.h"
#include "support/file.h"

namespace pgsbayes {

// What is wrong with part of a file. Whoever knows the file and the place makes an Error of it.
class Malformed : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// "'x.bgen' is truncated or corrupt at variant 7: <problem>."
Error corrupt_file(const std::string& path, const std::string& place, const Malformed& problem);

template <typename Number>
Number little_endian(const void* bytes) {
  std::array<unsigned char, sizeof(Number)> copy;
  std::memcpy(copy.data(), bytes, sizeof(Number));
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
  std::reverse(copy.begin(), copy.end());
#endif
  Number number;
  std::memcpy(&number, copy.data(), sizeof(Number));
  return number;
}

// A little-endian number of up to 8 bytes.
inline std::uint64_t little_endian(const std::uint8_t* bytes, std::size_t width) {
  std::uint64_t number = 0;
  for (std::size_t k = 0; k < width; ++k) number |= std::uint64_t{bytes[k]} << (8 * k);
  return number;
}

// The number at bit `offset` of a packed array, in which the first bits are the lowest.
inline std::uint32_t bits_at(const std::uint8_t* bytes, std::uint64_t offset, unsigned width) {
  const std::uint64_t word = little_endian(bytes + offset / 8, (offset % 8 + width + 7) / 8);
  return static_cast<std::uint32_t>((word >> (offset % 8)) & ((std::uint64_t{1} << width) - 1));
}

// Reads through a span of bytes, and never past its end.
class ByteCursor {
 public:
  ByteCursor(const void* bytes, std::size_t size)
      : at_(static_cast<const std::uint8_t*>(bytes)), end_(at_ + size) {}

  std::size_t left() const { return end_ - at_; }
  const std::uint8_t* take(std::uint64_t bytes) {
    if (bytes > left()) throw Malformed("the data end early");
    return std::exchange(at_, at_ + bytes);
  }
  const std::uint8_t* take_bits(std::uint64_t bits) { return take((bits + 7) / 8); }
  template <typename Number>
  Number read() {
    return little_endian<Number>(take(sizeof(Number)));
  }
  std::string_view text(std::uint64_t bytes) {
    return {reinterpret_cast<const char*>(take(bytes)), static_cast<std::size_t>(bytes)};
  }

 private:
  const std::uint8_t* at_;
  const std::uint8_t* end_;
};

// Spans of a file. It reads ahead while they follow one another, and not when they are far apart.
class FileWindow {
 public:
  explicit FileWindow(const FileVersion& version) : version_(version), file_(version.path()) {}
  explicit FileWindow(const std::string& path) : FileWindow(FileVersion(path)) {}

  // The span lasts until the next call.
  ByteCursor at(std::uint64_t offset, std::uint64_t bytes);
  std::uint64_t size() const { return file_.size(); }
  const std::string& path() const { return file_.path(); }

 private:
  FileVersion version_;
  InputFile file_;
  std::vector<std::uint8_t> buffer_;
  std::uint64_t begin_ = 0, end_ = 0, ahead_ = 0, next_ = 0;
};

// Reads through a file, and never past its end.
class FileCursor {
 public:
  explicit FileCursor(const std::string& path) : window_(path) {}

  std::uint64_t offset() const { return offset_; }
  std::uint64_t left() const { return window_.size() - offset_; }
  void skip(std::uint64_t bytes) {
    if (bytes > left()) throw Malformed("the file ends early");
    offset_ += bytes;
  }
  // The span lasts until the next call.
  ByteCursor take(std::uint64_t bytes) {
    skip(bytes);
    return window_.at(offset_ - bytes, bytes);
  }
  template <typename Number>
  Number read() {
    return take(sizeof(Number)).read<Number>();
  }
  // Text that follows its length.
  template <typename Length>
  std::string_view counted_text() {
    const Length bytes = read<Length>();
    return take(bytes).text(bytes);
  }

 private:
  FileWindow window_;
  std::uint64_t offset_ = 0;
};

}  // namespace pgsbayes
