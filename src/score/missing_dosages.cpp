#include "score/missing_dosages.h"

#include <array>
#include <cmath>
#include <cstring>

#include "support/vectors.h"

namespace pgsbayes {
namespace {

constexpr std::size_t kRows = 16;
using Values = std::array<double, kRows>;

template <std::size_t kLanes>
PGSBAYES_INLINE void mark_steps(const Steps* steps, std::size_t people, std::uint16_t bit,
                                std::uint16_t* patterns) {
  using Lanes = typename VectorOf<std::uint16_t, kLanes>::Type;
  for (std::size_t first = 0; first < people; first += kLanes) {
    Lanes cells, bits;
    std::memcpy(&cells, steps + first, sizeof cells);
    std::memcpy(&bits, patterns + first, sizeof bits);
    bits = cells == kMissingSteps ? bits | bit : bits;
    std::memcpy(patterns + first, &bits, sizeof bits);
  }
}

PGSBAYES_AVX2 void mark_avx2(const Steps* steps, std::size_t people, std::uint16_t bit,
                             std::uint16_t* patterns) {
  mark_steps<16>(steps, people, bit, patterns);
}

PGSBAYES_AVX512 void mark_avx512(const Steps* steps, std::size_t people, std::uint16_t bit,
                                 std::uint16_t* patterns) {
  mark_steps<32>(steps, people, bit, patterns);
}

#ifdef PGSBAYES_X86
PGSBAYES_AVX2 std::size_t mark_avx2(const double* dosages, std::size_t people, std::uint16_t bit,
                                    std::uint16_t* patterns) {
  using Lanes = VectorOf<std::uint16_t, 8>::Type;
  std::size_t done = 0;
  for (Lanes bits; done + 8 <= people; done += 8) {
    const __m128 low = _mm256_cvtpd_ps(_mm256_loadu_pd(dosages + done));
    const __m128 high = _mm256_cvtpd_ps(_mm256_loadu_pd(dosages + done + 4));
    const __m128i missing = _mm_packs_epi32(_mm_castps_si128(_mm_cmpunord_ps(low, low)),
                                            _mm_castps_si128(_mm_cmpunord_ps(high, high)));
    std::memcpy(&bits, patterns + done, sizeof bits);
    bits |= reinterpret_cast<Lanes>(missing) & bit;
    std::memcpy(patterns + done, &bits, sizeof bits);
  }
  return done;
}
#endif

void mark(const DosageRow& row, std::size_t people, std::uint16_t bit, std::uint16_t* patterns) {
  if (row.steps != nullptr) {
    if (simd() == Simd::kAvx512) return mark_avx512(row.steps, people, bit, patterns);
    if (simd() == Simd::kAvx2) return mark_avx2(row.steps, people, bit, patterns);
    return mark_steps<8>(row.steps, people, bit, patterns);
  }
  std::size_t done = 0;
#ifdef PGSBAYES_X86
  if (simd() != Simd::kPortable) done = mark_avx2(row.dosages, people, bit, patterns);
#endif
  for (; done < people; ++done)
    patterns[done] |= bit * static_cast<int>(std::isnan(row.dosages[done]));
}

// For each pattern of some bits, the sum of their values.
template <std::size_t kBits>
std::array<double, 1U << kBits> subset_sums(const double* values) {
  std::array<double, 1U << kBits> sums;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  sums[0] = 0;
  for (std::size_t bit = 0; bit < kBits; ++bit) {
    for (std::size_t k = 0; k < 1U << bit; ++k) sums[k | 1U << bit] = sums[k] + values[bit];
  }
  return sums;
}

template <std::size_t kBits>
void add_patterns(const Values& values, const std::uint16_t* patterns, std::size_t people,
                  double* sums) {
  std::array<std::array<double, 1U << kBits>, kRows / kBits> tables{};
  for (std::size_t t = 0; t < tables.size(); ++t)
    tables[t] = subset_sums<kBits>(&values[t * kBits]);
  for (std::size_t i = 0; i < people; ++i) {
    double sum = sums[i];
#pragma GCC unroll 4
    for (std::size_t t = 0; t < tables.size(); ++t) {
      sum += tables[t][patterns[i] >> (t * kBits) & ((1U << kBits) - 1)];
    }
    sums[i] = sum;
  }
}

#ifdef PGSBAYES_X86
PGSBAYES_AVX512 void add_avx512(const Values& values, const std::uint16_t* patterns,
                                std::size_t people, double* sums) {
  __m512d tables[8];
#pragma GCC unroll 4
  for (std::size_t t = 0; t < 4; ++t) {
    const std::array<double, 16> table = subset_sums<4>(&values[4 * t]);
    tables[2 * t] = _mm512_loadu_pd(table.data());
    tables[2 * t + 1] = _mm512_loadu_pd(table.data() + 8);
  }
  for (std::size_t first = 0; first < people; first += 8) {
    const __mmask8 present = people - first >= 8 ? 0xFF : (1U << (people - first)) - 1;
    const __m512i bits = _mm512_maskz_cvtepu16_epi64(
        present, _mm_loadu_si128(reinterpret_cast<const __m128i*>(patterns + first)));
    __m512d sum = _mm512_maskz_loadu_pd(present, sums + first);
#pragma GCC unroll 4
    for (std::size_t t = 0; t < 4; ++t) {
      sum += _mm512_permutex2var_pd(tables[2 * t], bits >> (4 * t), tables[2 * t + 1]);
    }
    _mm512_mask_storeu_pd(sums + first, present, sum);
  }
}
#endif

void add_values(const Values& values, const std::uint16_t* patterns, std::size_t people,
                double* sums) {
#ifdef PGSBAYES_X86
  if (simd() == Simd::kAvx512) return add_avx512(values, patterns, people, sums);
#endif
  constexpr std::size_t kRepaysLargeTables = 512;
  if (people < kRepaysLargeTables) return add_patterns<4>(values, patterns, people, sums);
  add_patterns<8>(values, patterns, people, sums);
}

}  // namespace

void MissingSweep::add(const std::vector<DosageRow>& rows, const std::vector<SweptColumn>& columns,
                       std::size_t people) {
  std::array<std::size_t, kRows> marked{};
  for (std::size_t next = 0; next < rows.size();) {
    std::size_t count = 0;
    for (; next < rows.size() && count < kRows; ++next) {
      if (rows[next].is_complete) continue;
      if (count == 0) patterns_.assign(people + kStepPadding, 0);
      mark(rows[next], people, static_cast<std::uint16_t>(1U << count), patterns_.data());
      marked[count++] = next;
    }
    if (count == 0) return;
    for (const SweptColumn& column : columns) {
      Values values{};
      for (std::size_t k = 0; k < count; ++k) values[k] = column.values[marked[k]][kMissing];
      add_values(values, patterns_.data(), people, column.sums);
    }
  }
}

}  // namespace pgsbayes
