#include <algorithm>
#include <cstring>

#include "score/dosage_tiles.h"
#include "support/parallel.h"
#include "support/vectors.h"

namespace pgsbayes::dosage_tiles {
namespace {

// The ways to multiply: a `Vector` of totals, how many of them a column takes at once, and a step.
template <std::size_t kLanes, std::size_t kCount>
struct FloatStep {
  using Vector = typename VectorOf<float, kLanes>::Type;
  static constexpr std::size_t kVectors = kCount;
  static PGSBAYES_INLINE void add(Vector& total, const Vector& words, std::uint32_t word) {
    float factor = 0;
    std::memcpy(&factor, &word, sizeof factor);
    total += words * factor;
  }
};

#ifdef PGSBAYES_X86
struct Avx2ByteStep {
  using Vector = VectorOf<std::int32_t, 8>::Type;
  static constexpr std::size_t kVectors = 2;
  PGSBAYES_AVX2 static void add(Vector& total, const Vector& words, std::uint32_t word) {
    const __m256i pairs = _mm256_maddubs_epi16(reinterpret_cast<__m256i>(words),
                                               _mm256_set1_epi32(static_cast<int>(word)));
    total += reinterpret_cast<Vector>(_mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
  }
};

struct VnniByteStep {
  using Vector = VectorOf<std::int32_t, 16>::Type;
  static constexpr std::size_t kVectors = 4;
  PGSBAYES_AVX512 static void add(Vector& total, const Vector& words, std::uint32_t word) {
    total = reinterpret_cast<Vector>(
        _mm512_dpbusd_epi32(reinterpret_cast<__m512i>(total), reinterpret_cast<__m512i>(words),
                            _mm512_set1_epi32(static_cast<int>(word))));
  }
};
#endif

template <typename Vector>
PGSBAYES_INLINE void add_to_sums(const Product& product, std::size_t column, std::size_t person,
                                 const Vector& total) {
  constexpr std::size_t kLanes = sizeof(Vector) / 4;
  using Doubles = typename VectorOf<double, kLanes>::Type;
  if (column >= product.columns || person >= product.people) return;
  Doubles values = __builtin_convertvector(total, Doubles) * product.scales[column];
  values += product.constants[column];
  double* const out = product.sums[column] + person;
  if (person + kLanes <= product.people) {
    Doubles sums;
    std::memcpy(&sums, out, sizeof sums);
    sums += values;
    std::memcpy(out, &sums, sizeof sums);
  } else {
    for (std::size_t lane = 0; person + lane < product.people; ++lane) out[lane] += values[lane];
  }
}

// As many people and columns as the registers hold.
template <typename Step>
PGSBAYES_INLINE void multiply_patch(const Product& product, std::size_t person,
                                    std::size_t column) {
  using Vector = typename Step::Vector;
  constexpr std::size_t kLanes = sizeof(Vector) / 4, kVectors = Step::kVectors;
  for (std::size_t c = column; c < std::min(column + kColumns, product.columns); ++c) {
    for (std::size_t p = person; p < std::min(person + kVectors * kLanes, product.people); p += 8) {
      __builtin_prefetch(product.sums[c] + p, 1);
    }
  }
  const std::uint32_t* words = product.tiles + person / kPeople * kTileWords + person % kPeople;
  const std::uint32_t* factors = product.factors + column * kDepth;
  Vector totals[kColumns * kVectors] = {};
  for (std::size_t k = 0; k < product.depth; ++k, words += kPeople, factors += kColumns) {
#pragma GCC unroll 24
    for (std::size_t t = 0; t < kColumns * kVectors; ++t) {
      Vector some;
      std::memcpy(&some, words + t % kVectors * kLanes, sizeof some);
      Step::add(totals[t], some, factors[t / kVectors]);
    }
  }
#pragma GCC unroll 24
  for (std::size_t t = 0; t < kColumns * kVectors; ++t) {
    const Vector total = totals[t];
    add_to_sums(product, column + t / kVectors, person + t % kVectors * kLanes, total);
  }
}

template <typename Step>
PGSBAYES_INLINE void multiply(const Product& product) {
  constexpr std::size_t kPatchPeople = Step::kVectors * sizeof(typename Step::Vector) / 4;
  constexpr std::size_t kLineWords = 16;
  const std::size_t patches = kPeople / kPatchPeople * ceil_div(product.columns, kColumns);
  const std::size_t words = product.depth * kPeople,
                    lines_each = ceil_div(words / kLineWords, patches);
  for (std::size_t first = 0; first < product.people; first += kPeople) {
    const std::size_t end = std::min(first + kPeople, product.people);
    // Each patch asks for a part of the next tile, which would otherwise be waited for.
    const std::uint32_t* const next = product.tiles + (first / kPeople + 1) * kTileWords;
    std::size_t asked = end < product.people ? 0 : words;
    for (std::size_t person = first; person < end; person += kPatchPeople) {
      for (std::size_t column = 0; column < product.columns; column += kColumns) {
        for (std::size_t k = 0; k < lines_each && asked < words; ++k, asked += kLineWords) {
          __builtin_prefetch(next + asked, 0, 2);
        }
        multiply_patch<Step>(product, person, column);
      }
    }
  }
}

#ifdef PGSBAYES_X86
PGSBAYES_AVX2 void floats_avx2(const Product& product) { multiply<FloatStep<8, 2>>(product); }
PGSBAYES_AVX512 void floats_avx512(const Product& product) { multiply<FloatStep<16, 4>>(product); }
PGSBAYES_FLAT PGSBAYES_AVX2 void bytes_avx2(const Product& product) {
  multiply<Avx2ByteStep>(product);
}
PGSBAYES_FLAT PGSBAYES_AVX512 void bytes_avx512(const Product& product) {
  multiply<VnniByteStep>(product);
}
#endif

}  // namespace

void multiply_on([[maybe_unused]] Simd path, [[maybe_unused]] bool in_bytes,
                 const Product& product) {
#ifdef PGSBAYES_X86
  if (in_bytes) return path == Simd::kAvx512 ? bytes_avx512(product) : bytes_avx2(product);
  if (path == Simd::kAvx512) return floats_avx512(product);
  if (path == Simd::kAvx2) return floats_avx2(product);
#endif
  multiply<FloatStep<4, 2>>(product);
}

}  // namespace pgsbayes::dosage_tiles
