#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "support/cpu.h"

namespace pgsbayes {

// Arithmetic on eight floats at once. The functions work in place, since passing wide vectors by
// value has no fixed convention without AVX.
constexpr std::size_t kLanes = 8;
using Floats = float __attribute__((vector_size(kLanes * sizeof(float))));
using Ints = std::int32_t __attribute__((vector_size(kLanes * sizeof(float))));
using Bits = std::uint32_t __attribute__((vector_size(kLanes * sizeof(float))));

PGSBAYES_INLINE void load(const float* from, Floats& x) { std::memcpy(&x, from, sizeof x); }
PGSBAYES_INLINE void store(const Floats& x, float* to) { std::memcpy(to, &x, sizeof x); }

template <typename Integer>
PGSBAYES_INLINE void widen(const Integer* from, Floats& x) {
  const Ints wide{from[0], from[1], from[2], from[3], from[4], from[5], from[6], from[7]};
  x = __builtin_convertvector(wide, Floats);
}

PGSBAYES_INLINE float total(const Floats& x) {
  using Half = float __attribute__((vector_size(16)));
  const Half pairs = Half{x[0], x[1], x[2], x[3]} + Half{x[4], x[5], x[6], x[7]};
  return (pairs[0] + pairs[2]) + (pairs[1] + pairs[3]);
}

// A bit for each lane of a comparison that holds.
PGSBAYES_INLINE unsigned lanes_where(const Ints& holds) {
  using Half = std::int32_t __attribute__((vector_size(16)));
  const Ints bits = holds & Ints{1, 2, 4, 8, 16, 32, 64, 128};
  const Half pairs =
      Half{bits[0], bits[1], bits[2], bits[3]} | Half{bits[4], bits[5], bits[6], bits[7]};
  return static_cast<unsigned>((pairs[0] | pairs[2]) | (pairs[1] | pairs[3]));
}

// x = max(x, least)
PGSBAYES_INLINE void raise_to(Floats& x, const Floats& least) {
  const Ints lower = x < least;
  x = reinterpret_cast<Floats>((reinterpret_cast<Ints>(x) & ~lower) |
                               (reinterpret_cast<Ints>(least) & lower));
}

PGSBAYES_INLINE float largest(const Floats& x) {
  Floats most = x;
  raise_to(most, Floats{x[4], x[5], x[6], x[7], x[0], x[1], x[2], x[3]});
  raise_to(most, Floats{most[2], most[3], most[0], most[1], most[6], most[7], most[4], most[5]});
  return most[0] > most[1] ? most[0] : most[1];
}

// x = 1 / sqrt(x), by Newton's method from a guess that halves the exponent.
PGSBAYES_INLINE void inverse_root(Floats& x) {
  const Floats half = 0.5F * x;
  x = reinterpret_cast<Floats>(0x5F3759DF - (reinterpret_cast<Ints>(x) >> 1));
  x *= 1.5F - half * x * x;
  x *= 1.5F - half * x * x;
}

// x = exp(x) to four digits, with x held to +-40 so that no product underflows.
PGSBAYES_INLINE void exponential(Floats& x) {
  const Ints sign = reinterpret_cast<Ints>(x) & INT32_MIN, size = reinterpret_cast<Ints>(x) ^ sign;
  const Ints over = size > 0x42200000;  // the bits of 40
  x = reinterpret_cast<Floats>(sign | (size & ~over) | (0x42200000 & over));
  const Floats power = x * 1.44269504F + 127;
  const Ints whole = __builtin_convertvector(power, Ints);
  const Floats rest = power - __builtin_convertvector(whole, Floats);
  x = reinterpret_cast<Floats>(whole << 23) *
      (1 + rest * (0.6951786F + rest * (0.2261486F + rest * 0.0786728F)));
}

// x = the normal distribution function, within 0.0002, by a logistic curve in x and x^3.
PGSBAYES_INLINE void normal_cdf(Floats& x) {
  x *= -1.5976F - 0.070566F * x * x;
  exponential(x);
  x = 1 / (1 + x);
}

}  // namespace pgsbayes
