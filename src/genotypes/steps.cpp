#include "genotypes/steps.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "support/vectors.h"

namespace pgsbayes {
namespace {

constexpr std::array<Steps, 4> kStepsOfCall{2 * kMostStepsPerCopy, kMissingSteps, kMostStepsPerCopy,
                                            0};

#ifdef PGSBAYES_X86
// These two return the people done.
PGSBAYES_AVX512 std::size_t unpack_avx512(const std::uint8_t* calls, std::size_t people,
                                          Steps* steps) {
  std::int64_t table = 0;
  std::memcpy(&table, kStepsOfCall.data(), sizeof table);
  const __m512i starts = _mm512_set_epi32(
      0x3E003C, 0x3A0038, 0x360034, 0x320030, 0x2E002C, 0x2A0028, 0x260024, 0x220020, 0x1E001C,
      0x1A0018, 0x160014, 0x120010, 0x0E000C, 0x0A0008, 0x060004, 0x020000);
  std::size_t done = 0;
  for (std::int64_t codes = 0; done + 32 <= people; done += 32) {
    std::memcpy(&codes, calls + done / 4, sizeof codes);
    // The table repeats, so the bits above a person's two do no harm.
    const __m512i places =
        _mm512_maskz_multishift_epi64_epi8(~0ULL, starts, _mm512_set1_epi64(codes));
    _mm512_storeu_si512(steps + done, _mm512_permutexvar_epi16(places, _mm512_set1_epi64(table)));
  }
  return done;
}

PGSBAYES_AVX2 std::size_t unpack_avx2(const std::uint8_t* calls, std::size_t people, Steps* steps) {
  using Lanes = VectorOf<Steps, 16>::Type;
  std::int64_t table = 0;
  std::memcpy(&table, kStepsOfCall.data(), sizeof table);
  const Lanes to_top{16384, 4096, 1024, 256, 64, 16, 4, 1, 16384, 4096, 1024, 256, 64, 16, 4, 1};
  const __m256i halves = _mm256_set_m128i(_mm_set1_epi16(0x0302), _mm_set1_epi16(0x0100));
  std::size_t done = 0;
  for (std::int32_t codes = 0; done + 16 <= people; done += 16) {
    std::memcpy(&codes, calls + done / 4, sizeof codes);
    const auto eights =
        reinterpret_cast<Lanes>(_mm256_shuffle_epi8(_mm256_set1_epi32(codes), halves));
    const Lanes places = (eights * to_top >> 14) * 0x0202 + 0x0100;
    _mm256_storeu_si256(
        reinterpret_cast<__m256i*>(steps + done),
        _mm256_shuffle_epi8(_mm256_set1_epi64x(table), reinterpret_cast<__m256i>(places)));
  }
  return done;
}
#endif

template <typename Doubles>
PGSBAYES_INLINE std::size_t unpack_vectors(const Steps* steps, std::size_t first,
                                           std::size_t people, double step, double* dosages) {
  constexpr std::size_t kLanes = kLanesOf<Doubles>;
  for (Doubles d; first + kLanes <= people; first += kLanes) {
    widen(steps + first, d);
    d = d == kMissingSteps ? kMissingDosage : d * step;
    std::memcpy(dosages + first, &d, sizeof d);
  }
  return first;
}

PGSBAYES_FLAT PGSBAYES_AVX2 std::size_t unpack_avx2(const Steps* steps, std::size_t people,
                                                    double step, double* dosages) {
  return unpack_vectors<VectorOf<double, 4>::Type>(steps, 0, people, step, dosages);
}

struct StepTotals {
  std::uint64_t missing = 0, sum = 0, squares = 0;
};

// Whole numbers, so that every path gives the same. Returns the people done.
template <std::size_t kPairs>
PGSBAYES_INLINE std::size_t add_totals(const Steps* steps, std::size_t people, StepTotals& totals) {
  using Singles = typename VectorOf<Steps, 2 * kPairs>::Type;
  using Pairs = typename VectorOf<std::uint32_t, kPairs>::Type;
  constexpr std::size_t kStretch = 2 * kPairs << 15;  // before a lane can overflow
  const std::size_t whole = people - people % (2 * kPairs);
  for (std::size_t start = 0; start < whole; start += kStretch) {
    Singles missing{};
    Pairs sum{}, wrapped{}, high{};
    for (std::size_t i = start; i < std::min(start + kStretch, whole); i += 2 * kPairs) {
      Singles some;
      std::memcpy(&some, steps + i, sizeof some);
      const auto is_missing = reinterpret_cast<Singles>(some == kMissingSteps);
      missing -= is_missing;
      const auto known = reinterpret_cast<Pairs>(some & ~is_missing);
      const Pairs a = known & 0xFFFF, b = known >> 16, squares = a * a + b * b;
      sum += a + b;
      wrapped += squares;
      high += squares >> 16;
    }
    for (std::size_t lane = 0; lane < kPairs; ++lane) {
      totals.missing += missing[2 * lane] + missing[2 * lane + 1];
      totals.sum += sum[lane];
      totals.squares += (std::uint64_t{high[lane]} << 16) + (wrapped[lane] - (high[lane] << 16));
    }
  }
  return whole;
}

PGSBAYES_AVX2 std::size_t add_totals_avx2(const Steps* steps, std::size_t people,
                                          StepTotals& totals) {
  return add_totals<8>(steps, people, totals);
}

PGSBAYES_AVX512 std::size_t add_totals_avx512(const Steps* steps, std::size_t people,
                                              StepTotals& totals) {
  return add_totals<16>(steps, people, totals);
}

}  // namespace

void unpack_calls(const std::uint8_t* calls, std::size_t people, Steps* steps) {
  static constexpr auto kStepsOfByte = [] {
    std::array<std::array<Steps, 4>, 256> table{};
    for (std::size_t k = 0; k < 1024; ++k)
      table[k / 4][k % 4] = kStepsOfCall[k / 4 >> (k % 4 * 2) & 3];
    return table;
  }();
  std::size_t done = 0;
#ifdef PGSBAYES_X86
  if (simd() == Simd::kAvx512) done = unpack_avx512(calls, people, steps);
  if (simd() == Simd::kAvx2) done = unpack_avx2(calls, people, steps);
#endif
  for (; done + 4 <= people; done += 4) {
    std::memcpy(steps + done, kStepsOfByte[calls[done / 4]].data(), sizeof kStepsOfByte[0]);
  }
  for (; done < people; ++done) steps[done] = kStepsOfCall[call_at(calls, done)];
}

void unpack_steps(const Steps* steps, std::size_t people, unsigned per_copy, double* dosages) {
  const double step = 1.0 / per_copy;
  const std::size_t done = simd() == Simd::kPortable ? unpack_vectors<VectorOf<double, 2>::Type>(
                                                           steps, 0, people, step, dosages)
                                                     : unpack_avx2(steps, people, step, dosages);
  unpack_vectors<double>(steps, done, people, step, dosages);
}

DosageMoments step_moments(const Steps* steps, std::size_t people, unsigned per_copy) {
  StepTotals totals;
  std::size_t done = 0;
  if (simd() == Simd::kAvx512) done = add_totals_avx512(steps, people, totals);
  if (simd() == Simd::kAvx2) done = add_totals_avx2(steps, people, totals);
  if (simd() == Simd::kPortable) done = add_totals<4>(steps, people, totals);
  for (; done < people; ++done) {
    const std::uint64_t known = steps[done] == kMissingSteps ? 0 : steps[done];
    totals.missing += steps[done] == kMissingSteps ? 1 : 0;
    totals.sum += known;
    totals.squares += known * known;
  }
  return {static_cast<double>(people - totals.missing), static_cast<double>(totals.sum) / per_copy,
          static_cast<double>(totals.squares) / per_copy / per_copy};
}

}  // namespace pgsbayes
