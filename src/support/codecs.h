#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace pgsbayes {

enum class Codec : std::uint8_t { kDeflate, kZlib, kZstd };

// No input of `bytes` expands beyond this, whatever size a file claims for it.
constexpr std::uint64_t largest_expansion(Codec codec, std::uint64_t bytes) {
  return bytes * (codec == Codec::kZstd ? 32768 : 1032);
}

// Expands whole blocks whose size is known. Each thread needs its own.
class Decompressor {
 public:
  static std::unique_ptr<Decompressor> make(Codec codec);
  Decompressor() = default;
  Decompressor(const Decompressor&) = delete;
  Decompressor& operator=(const Decompressor&) = delete;
  virtual ~Decompressor() = default;

  // False unless the input is valid and gives exactly `out_bytes`.
  virtual bool expand(const void* in, std::size_t in_bytes, void* out, std::size_t out_bytes) = 0;
};

std::uint32_t crc32_of(const void* data, std::size_t bytes);

}  // namespace pgsbayes
