#include <cstring>

#include "ld/panel.h"
#include "support/cpu.h"

#ifdef PGSBAYES_X86
#include <immintrin.h>
#endif

namespace pgsbayes {
namespace {

using Lanes = float __attribute__((vector_size(kTileSide * sizeof(float))));
using TwoWords = std::uint64_t __attribute__((vector_size(16)));
using FourWords = std::uint64_t __attribute__((vector_size(32)));

// One tile's variants.
struct Side {
  const Panel::Word* bits;
  const float *loadings, *scale;
};

struct Product {
  Side rows, columns;
  std::size_t words, terms;
};

// The helpers work in place, as the calling convention of a wide vector depends on the processor.
template <typename Bits>
PGSBAYES_INLINE void count_by_byte(Bits& bits) {
  bits -= bits >> 1 & 0x5555555555555555U;
  bits = (bits & 0x3333333333333333U) + (bits >> 2 & 0x3333333333333333U);
  bits = (bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0fU;
}

// Adds two bits to `sum`, and leaves the carry in the first.
template <typename Bits>
PGSBAYES_INLINE void add_bits(Bits& sum, Bits& first, const Bits& second) {
  const Bits either = first ^ second;
  first = (first & second) | (either & sum);
  sum ^= either;
}

// Dosages less 1 are -1, 0 or 1. So 1 less a person's product is 1 unless they are homozygous at
// both variants, and then 2 if for different alleles. This adds it to `ones`, and sets the `carry`.
template <typename Bits>
PGSBAYES_INLINE void add_word(const Product& job, std::size_t word, std::size_t row,
                              std::size_t lane, Bits& ones, Bits& carry) {
  Bits homozygous, zero;
  std::memcpy(&homozygous, &job.columns.bits[word].homozygous[lane], sizeof homozygous);
  std::memcpy(&zero, &job.columns.bits[word].zero[lane], sizeof zero);
  const Bits both = homozygous & job.rows.bits[word].homozygous[row];
  carry = ((zero ^ job.rows.bits[word].zero[row] ^ ones) & both) ^ ones;
  ones ^= ~both;
}

// Carry-save adders (Harley and Seal) leave one word in four to be counted, so this needs no
// instruction that counts bits.
template <typename Bits>
PGSBAYES_INLINE void multiply(const Product& job, Tile& out) {
  constexpr std::size_t kLanes = sizeof(Bits) / sizeof(std::uint64_t);
  constexpr std::uint64_t kLowBytes = 0x00ff00ff00ff00ff;
  for (std::size_t at = 0; at < out.size(); at += kLanes) {
    const std::size_t row = at / kTileSide, lane = at % kTileSide;
    Bits ones{}, twos{}, fours{}, eights{};
    for (std::size_t word = 0; word < job.words; word += 4) {
      std::array<Bits, 4> carry{};
#pragma GCC unroll 4
      for (std::size_t k = 0; k < 4; ++k) {
        if (word + k < job.words) add_word(job, word + k, row, lane, ones, carry[k]);
      }
      add_bits(twos, carry[0], carry[1]);
      add_bits(twos, carry[2], carry[3]);
      add_bits(fours, carry[0], carry[2]);
      count_by_byte(carry[0]);
      eights += carry[0];
    }
    count_by_byte(ones);
    count_by_byte(twos);
    count_by_byte(fours);
    ones += 2 * twos + 4 * fours;
    Bits sum = (ones & kLowBytes) + (ones >> 8 & kLowBytes) +
               8 * ((eights & kLowBytes) + (eights >> 8 & kLowBytes));
    sum += sum >> 32;
    sum = 64 * job.words - ((sum + (sum >> 16)) & 0xffffU);
#pragma GCC unroll 4
    for (std::size_t k = 0; k < kLanes; ++k)
      out[at + k] = static_cast<float>(static_cast<std::int32_t>(sum[k]));
  }
}

// Turns products into correlations.
PGSBAYES_INLINE void standardize(const Product& job, Tile& out) {
  for (std::size_t row = 0; row < kTileSide; ++row) {
    Lanes products, factor;
    std::memcpy(&products, &out[row * kTileSide], sizeof products);
    for (std::size_t term = 0; term < job.terms; ++term) {
      std::memcpy(&factor, job.columns.loadings + term * kTileSide, sizeof factor);
      products -= job.rows.loadings[term * kTileSide + row] * factor;
    }
    std::memcpy(&factor, job.columns.scale, sizeof factor);
    products *= job.rows.scale[row] * factor;
    std::memcpy(&out[row * kTileSide], &products, sizeof products);
  }
}

PGSBAYES_AVX2 void correlate_avx2(const Product& job, Tile& out) {
  multiply<FourWords>(job, out);
  standardize(job, out);
}

#ifdef PGSBAYES_X86
// Eight of one value and eight of the next.
PGSBAYES_AVX512 PGSBAYES_INLINE __m512 outer_factor(const float* values) {
  return _mm512_mask_blend_ps(0xff00, _mm512_set1_ps(values[0]), _mm512_set1_ps(values[1]));
}

PGSBAYES_AVX512 PGSBAYES_INLINE __m512 twice(const float* values) {
  return _mm512_maskz_broadcast_f32x8(0xffff, _mm256_loadu_ps(values));
}

// A product is the people who are homozygous at both variants, less twice those who are so for
// different alleles. The sums of the whole tile stay in registers.
PGSBAYES_AVX512 void correlate_avx512(const Product& job, Tile& out) {
  using Counts = long long __attribute__((vector_size(64)));
  constexpr int kDifferAndThird = 0x28;  // (a ^ b) & c
  std::array<Counts, kTileSide> alike{}, opposite{};
  for (std::size_t w = 0; w < job.words; ++w) {
    const Panel::Word& one = job.rows.bits[w];
    const __m512i homozygous = _mm512_load_si512(&job.columns.bits[w].homozygous),
                  zero = _mm512_load_si512(&job.columns.bits[w].zero);
#pragma GCC unroll 8
    for (std::size_t row = 0; row < kTileSide; ++row) {
      const __m512i both = homozygous & static_cast<long long>(one.homozygous[row]);
      alike[row] += _mm512_popcnt_epi64(both);
      opposite[row] += _mm512_popcnt_epi64(_mm512_ternarylogic_epi64(
          _mm512_set1_epi64(static_cast<long long>(one.zero[row])), zero, both, kDifferAndThird));
    }
  }
  // Two rows at a time, as the taper reads them.
  const __m512i low_halves =
      _mm512_setr_epi32(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
#pragma GCC unroll 4
  for (std::size_t row = 0; row < kTileSide; row += 2) {
    const __m512i both = _mm512_permutex2var_epi32(alike[row], low_halves, alike[row + 1]),
                  unlike = _mm512_permutex2var_epi32(opposite[row], low_halves, opposite[row + 1]);
    __m512 products =
        _mm512_maskz_cvtepi32_ps(0xffff, _mm512_sub_epi32(both, _mm512_add_epi32(unlike, unlike)));
    for (std::size_t at = 0; at < job.terms * kTileSide; at += kTileSide)
      products -= outer_factor(job.rows.loadings + at + row) * twice(job.columns.loadings + at);
    products *= outer_factor(job.rows.scale + row) * twice(job.columns.scale);
    _mm512_storeu_ps(&out[row * kTileSide], products);
  }
}
#endif

}  // namespace

void Panel::tile(std::size_t row, std::size_t column, Tile& out) const {
  const auto side = [&](std::size_t first) {
    return Side{words_of(first), &loadings_[term_at(first, 0)], &scale_[first]};
  };
  const Product job{side(row * kTileSide), side(column * kTileSide), words_, terms_};
#ifdef PGSBAYES_X86
  if (simd() == Simd::kAvx512) return correlate_avx512(job, out);
#endif
  if (simd() == Simd::kAvx2) return correlate_avx2(job, out);
  multiply<TwoWords>(job, out);
  standardize(job, out);
}

}  // namespace pgsbayes
