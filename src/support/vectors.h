#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "support/cpu.h"

#ifdef PGSBAYES_X86
#include <immintrin.h>
#endif

namespace pgsbayes {

// A plain double serves as a vector of one.
template <typename Doubles>
inline constexpr std::size_t kLanesOf = sizeof(Doubles) / sizeof(double);
template <>
inline constexpr std::size_t kLanesOf<double> = 1;

// widen() reads as many numbers as a vector of doubles holds. GCC splits its own conversions in
// halves, so the x86 paths spell theirs out. A function that uses them must be PGSBAYES_FLAT.
#define PGSBAYES_FLAT __attribute__((flatten))

template <typename Doubles, typename Number>
PGSBAYES_INLINE void widen(const Number* from, Doubles& to) {
  typename VectorOf<Number, kLanesOf<Doubles>>::Type numbers;
  std::memcpy(&numbers, from, sizeof numbers);
  to = __builtin_convertvector(numbers, Doubles);
}

template <typename Number>
PGSBAYES_INLINE void widen(const Number* from, double& to) {
  to = *from;
}

#ifdef PGSBAYES_X86
PGSBAYES_AVX2 inline void widen(const std::uint16_t* from, VectorOf<double, 4>::Type& to) {
  const __m128i numbers = _mm_loadl_epi64(reinterpret_cast<const __m128i*>(from));
  to = _mm256_cvtepi32_pd(_mm_cvtepu16_epi32(numbers));
}

// The masks only keep GCC 12 from warning of its own headers.
PGSBAYES_AVX512 inline void widen(const std::uint16_t* from, VectorOf<double, 8>::Type& to) {
  const __m128i numbers = _mm_loadu_si128(reinterpret_cast<const __m128i*>(from));
  to = _mm512_cvtepi64_pd(_mm512_maskz_cvtepu16_epi64(0xFF, numbers));
}
#endif

}  // namespace pgsbayes
