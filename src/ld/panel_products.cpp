#include <cstring>

#include "ld/panel.h"
#include "support/cpu.h"

#ifdef PGSBAYES_X86
#include <immintrin.h>
#endif

namespace pgsbayes {
namespace {

using Lanes = float __attribute__((vector_size(kTileSide * sizeof(float))));

// One tile's variants.
struct Side {
  const Panel::Word* bits;
  const float *loadings, *scale;
};

struct Product {
  Side rows, columns;
  std::size_t words, terms;
};

// Dosages less 1 are -1, 0 or 1, so the product of two is the people who are homozygous at both,
// less twice those who are so for different alleles.
PGSBAYES_INLINE void multiply(const Product& job, Tile& out) {
  for (std::size_t row = 0; row < kTileSide; ++row) {
    std::array<std::int64_t, kTileSide> sums{};
    for (std::size_t w = 0; w < job.words; ++w) {
      const Panel::Word &one = job.rows.bits[w], &other = job.columns.bits[w];
#pragma GCC unroll 8
      for (std::size_t lane = 0; lane < kTileSide; ++lane) {
        const std::uint64_t both = one.homozygous[row] & other.homozygous[lane];
        sums[lane] += __builtin_popcountll(both) -
                      2 * __builtin_popcountll(both & (one.zero[row] ^ other.zero[lane]));
      }
    }
    for (std::size_t lane = 0; lane < kTileSide; ++lane)
      out[row * kTileSide + lane] = static_cast<float>(sums[lane]);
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
  multiply(job, out);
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

// The sums of the whole tile stay in registers.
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
  multiply(job, out);
  standardize(job, out);
}

}  // namespace pgsbayes
