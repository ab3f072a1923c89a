#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "support/parallel.h"

namespace pgsbayes {

// Bytes that wait to be parsed. Parsers may load whole words, so padding follows the last.
class ChunkBuffer {
 public:
  static constexpr std::size_t kPadding = 64;

  std::string_view text() const { return {bytes_.data(), size_}; }
  // Room for `bytes` more, of which grow() then takes what was filled.
  char* room(std::size_t bytes) {
    if (bytes_.size() < size_ + bytes + kPadding) bytes_.resize(size_ + bytes + kPadding);
    return bytes_.data() + size_;
  }
  void grow(std::size_t bytes) { size_ += bytes; }
  void drop_front(std::size_t bytes);

 private:
  std::vector<char> bytes_;
  std::size_t size_ = 0;
};

// A file's decompressed bytes, a chunk at a time.
class ChunkReader {
 public:
  virtual ~ChunkReader() = default;
  // Adds about `bytes` to the buffer, or returns false at the end.
  virtual bool append(ChunkBuffer& buffer, std::size_t bytes, const Workers& workers) = 0;
  // Where read_chunks_from() finds the byte that came after `appended` others. Ask in order.
  virtual std::uint64_t place_of(std::uint64_t appended) = 0;
  virtual double progress() const = 0;
  virtual bool compressed() const = 0;
};

// A part of a bgzip file. Each end is a block's offset times 2^16, plus an offset in its data.
struct BgzfRange {
  std::uint64_t begin, end;
};

// The whole of any file. That of a bgzip file is decompressed on all threads.
std::unique_ptr<ChunkReader> read_chunks(const std::string& path);

// Throws Malformed where a range does not fit the blocks.
std::unique_ptr<ChunkReader> read_chunks(const std::string& path, std::vector<BgzfRange> ranges);

// The rest of a file that is_seekable().
std::unique_ptr<ChunkReader> read_chunks_from(const std::string& path, std::uint64_t place);

bool is_bgzf(const std::string& path);
// Whether the file is plain or bgzip. Other compressed files can only be read from the start.
bool is_seekable(const std::string& path);

}  // namespace pgsbayes
