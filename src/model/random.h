#pragma once

#include <array>
#include <cmath>
#include <cstdint>

#include "model/lanes.h"

namespace pgsbayes {

// The standard library's distributions differ between its makers, so a seed would not fix the
// draws. This is SplitMix (Steele, Lea and Flood 2014), with a `stream` for each task.
class Random {
 public:
  Random(std::uint32_t seed, std::uint32_t stream) : state_(std::uint64_t{seed} << 32U | stream) {
    state_ = bits();
    for (std::uint32_t& lane : lanes_) lane = static_cast<std::uint32_t>(bits());
  }

  std::uint64_t bits() {
    std::uint64_t x = state_ += 0x9E3779B97F4A7C15;
    x = (x ^ x >> 30U) * 0xBF58476D1CE4E5B9;
    x = (x ^ x >> 27U) * 0x94D049BB133111EB;
    return x ^ x >> 31U;
  }

  float uniform() { return as_uniform(bits() >> 41U); }

  // By the ratio of uniforms, with the bounds of Leva (1992), which spare most logarithms.
  float normal() {
    while (true) {
      const std::uint64_t both = bits();
      const float u = as_uniform(both >> 41U), v = 1.7156F * (as_uniform(both & 0x7FFFFFU) - 0.5F);
      const float x = u - 0.449871F, y = std::abs(v) + 0.386595F;
      const float q = x * x + y * (0.196F * y - 0.25472F * x);
      if (q < 0.27597F || (q < 0.27846F && v * v < -4 * u * u * std::log(u))) return v / u;
    }
  }

  // Hashes a counter in each lane.
  PGSBAYES_INLINE void uniforms(Floats& out) {
    Bits x;
    std::memcpy(&x, lanes_.data(), sizeof x);
    x += Bits{0, 2, 4, 6, 8, 10, 12, 14} + 0x9E3779B9U;
    std::memcpy(lanes_.data(), &x, sizeof x);
    x = (x ^ x >> 16U) * 0x85EBCA6BU;
    x = (x ^ x >> 13U) * 0xC2B2AE35U;
    out = (__builtin_convertvector(reinterpret_cast<Ints>(x >> 9U), Floats) + 0.5F) * 0x1p-23F;
  }

 private:
  static float as_uniform(std::uint64_t bits) {
    return (static_cast<float>(static_cast<std::int32_t>(bits)) + 0.5F) * 0x1p-23F;
  }

  std::uint64_t state_;
  std::array<std::uint32_t, kLanes> lanes_{};
};

}  // namespace pgsbayes
