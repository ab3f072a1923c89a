#include "ld/band.h"

#include <utility>

#include "support/cpu.h"
#include "support/error.h"
#include "support/parallel.h"

#ifdef PGSBAYES_X86
#include <immintrin.h>
#endif

namespace pgsbayes {
namespace {

void add_portable(const std::int16_t* __restrict row, std::size_t count, float factor,
                  float* __restrict out) {
  for (std::size_t k = 0; k < count; k += kBandStep) {
    for (std::size_t i = 0; i < kBandStep; ++i)
      out[k + i] += factor * static_cast<float>(row[k + i]);
  }
}

#ifdef PGSBAYES_X86
// Rows come from main memory, so asking for them early matters more than the vector width.
constexpr std::size_t kPrefetchAhead = 512;

PGSBAYES_AVX2 void add_avx2(const std::int16_t* row, std::size_t count, float factor, float* out) {
  for (std::size_t k = 0; k < count; k += kBandStep) {
    __builtin_prefetch(row + k + kPrefetchAhead);
    for (std::size_t i = k; i < k + kBandStep; i += 8) {
      const __m256i wide =
          _mm256_cvtepi16_epi32(_mm_loadu_si128(reinterpret_cast<const __m128i*>(row + i)));
      _mm256_storeu_ps(out + i, _mm256_fmadd_ps(_mm256_cvtepi32_ps(wide), _mm256_set1_ps(factor),
                                                _mm256_loadu_ps(out + i)));
    }
  }
}

PGSBAYES_AVX512 void add_avx512(const std::int16_t* row, std::size_t count, float factor,
                                float* out) {
  constexpr __mmask16 kAll = 0xFFFF;  // the plain forms make GCC warn of unset values
  for (std::size_t k = 0; k < count; k += kBandStep) {
    __builtin_prefetch(row + k + kPrefetchAhead);
    const __m512i wide = _mm512_maskz_cvtepi16_epi32(
        kAll, _mm256_loadu_si256(reinterpret_cast<const __m256i*>(row + k)));
    _mm512_storeu_ps(out + k,
                     _mm512_maskz_cvtepi32_ps(kAll, wide) * factor + _mm512_loadu_ps(out + k));
  }
}
#endif

}  // namespace

BandShape::BandShape(std::vector<std::uint32_t> firsts, std::vector<std::uint32_t> ends)
    : first(std::move(firsts)), end(std::move(ends)), offset(first.size() + 1) {
  for (std::size_t j = 0; j < size(); ++j) {
    if (end.size() != size() || first[j] > j || end[j] <= j || end[j] > padded_size()) {
      throw Error("The LD reference is damaged.");
    }
    first[j] -= first[j] % kBandStep;
    end[j] = static_cast<std::uint32_t>(ceil_div(end[j], kBandStep) * kBandStep);
    offset[j + 1] = offset[j] + (end[j] - first[j]);
  }
}

void Band::add_column(std::size_t j, float factor, float* out) const {
  const std::size_t count = shape.end[j] - shape.first[j];
#ifdef PGSBAYES_X86
  if (const Simd path = simd(); path != Simd::kPortable) {
    const auto add = path == Simd::kAvx512 ? add_avx512 : add_avx2;
    return add(row(j), count, factor / kBandOne, out + shape.first[j]);
  }
#endif
  add_portable(row(j), count, factor / kBandOne, out + shape.first[j]);
}

std::vector<float> Band::times(const std::vector<double>& x) const {
  std::vector<float> product(shape.padded_size());
  for (std::size_t j = 0; j < size(); ++j) {
    if (x[j] != 0) add_column(j, static_cast<float>(x[j]), product.data());
  }
  product.resize(size());
  return product;
}

}  // namespace pgsbayes
