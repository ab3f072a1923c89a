#pragma once

#include <cstdint>
#include <cstring>

namespace pgsbayes {

// A posterior draw is kept in two bytes, the upper half of a float, high byte first. Its error of
// 0.2% is nothing beside the Monte Carlo error, and saved weights read back on any machine.
constexpr std::size_t kDrawBytes = 2;

inline void store_draw(float value, std::uint8_t* out) {
  std::uint32_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  bits += 0x8000;  // rounds to nearest
  out[0] = static_cast<std::uint8_t>(bits >> 24);
  out[1] = static_cast<std::uint8_t>(bits >> 16);
}

inline float load_draw(const std::uint8_t* in) {
  const std::uint32_t bits = std::uint32_t{in[0]} << 24 | std::uint32_t{in[1]} << 16;
  float value = 0;
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

}  // namespace pgsbayes
