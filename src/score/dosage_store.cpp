#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "score/dosage_tiles.h"
#include "support/parallel.h"
#include "support/vectors.h"

namespace pgsbayes::dosage_tiles {
namespace {

template <typename Doubles, typename Cell>
PGSBAYES_INLINE void store_floats(const Cell* cells, const Entry& entry, std::size_t count,
                                  std::uint32_t* words) {
  constexpr std::size_t kLanes = sizeof(Doubles) / sizeof(double);
  const double mean = entry.mean, fill = entry.fill;
  std::size_t done = 0;
#pragma GCC unroll 4
  for (Doubles x; done + kLanes <= count; done += kLanes) {
    widen(cells + done, x);
    const auto centred = __builtin_convertvector((x < kMissingSteps ? x : fill) - mean,
                                                 typename VectorOf<float, kLanes>::Type);
    std::memcpy(words + done, &centred, sizeof centred);
  }
  for (; done < count; ++done) {
    const auto centred =
        static_cast<float>((cells[done] < kMissingSteps ? cells[done] : fill) - mean);
    std::memcpy(words + done, &centred, sizeof centred);
  }
}

// Gives each entry a row of each tile, from the row at `words` of the first.
template <std::size_t kLanes>
PGSBAYES_INLINE void store_floats(const Entry* entries, std::size_t count, std::size_t people,
                                  std::uint32_t* words) {
  using Doubles = typename VectorOf<double, kLanes>::Type;
  for (std::size_t first = 0; first < people; first += kPeople, words += kTileWords) {
    const std::size_t size = std::min(kPeople, people - first);
    for (std::size_t k = 0; k < count; ++k) {
      const Entry& entry = entries[k];
      std::uint32_t* const to = words + k * kPeople;
      for (std::size_t i = 0; first + kPeople < people && i < kPeople; i += 16) {
        __builtin_prefetch(to + kTileWords + i, 1);
      }
      entry.row.steps != nullptr
          ? store_floats<Doubles>(entry.row.steps + first, entry, size, to)
          : store_floats<Doubles>(entry.row.dosages + first, entry, size, to);
    }
  }
}

// A byte is (steps + half) * multiplier / 65536, which is exact for a call.
struct ByteScale {
  explicit ByteScale(double unit)
      : multiplier(static_cast<Steps>(std::lround(kBytesPerCopy * 65536 * unit))),
        half(static_cast<Steps>(32768 / multiplier)) {}
  Steps multiplier, half;
};

#ifdef PGSBAYES_X86
// As store_floats(), with four entries to a row. They must be in steps.
PGSBAYES_AVX2 void store_bytes(const Entry* entries, std::size_t count, std::size_t people,
                               std::uint32_t* words) {
  using Lanes = VectorOf<Steps, 16>::Type;
  struct Source {
    Lanes fill, half, multiplier;
    const Steps* steps;
  };
  std::array<Source, kRowsAtOnce> sources{};
  for (std::size_t k = 0; k < ceil_div(count, 4) * 4; ++k) {
    const Entry& entry = entries[std::min(k, count - 1)];
    const ByteScale scale(entry.row.unit);
    sources[k] = {Lanes{} + static_cast<Steps>(entry.fill), Lanes{} + scale.half,
                  Lanes{} + scale.multiplier, entry.row.steps};
  }
  for (std::size_t first = 0; first < people; first += kPeople, words += kTileWords) {
    for (std::size_t k = 0; k < count; k += 4) {
      std::uint32_t* const to = words + k / 4 * kPeople;
#pragma GCC unroll 4
      for (std::size_t i = 0; i < kPeople; i += 16) {
        if (first + 2 * kPeople < people) __builtin_prefetch(to + 2 * kTileWords + i, 1);
        Lanes bytes[4];
#pragma GCC unroll 4
        for (std::size_t j = 0; j < 4; ++j) {
          const Source& source = sources[k + j];
          Lanes steps;
          std::memcpy(&steps, source.steps + first + i, sizeof steps);
          steps = (steps == kMissingSteps ? source.fill : steps) + source.half;
          bytes[j] = reinterpret_cast<Lanes>(_mm256_mulhi_epu16(
              reinterpret_cast<__m256i>(steps), reinterpret_cast<__m256i>(source.multiplier)));
        }
        const auto low = reinterpret_cast<__m256i>(bytes[0] | bytes[1] << 8);
        const auto high = reinterpret_cast<__m256i>(bytes[2] | bytes[3] << 8);
        const __m256i a = _mm256_unpacklo_epi16(low, high), b = _mm256_unpackhi_epi16(low, high);
        auto* const out = reinterpret_cast<__m256i*>(to + i);
        _mm256_store_si256(out, _mm256_permute2x128_si256(a, b, 0x20));
        _mm256_store_si256(out + 1, _mm256_permute2x128_si256(a, b, 0x31));
      }
    }
  }
}

PGSBAYES_FLAT PGSBAYES_AVX2 void store_avx2(const Entry* entries, std::size_t count,
                                            std::size_t people, std::uint32_t* words) {
  store_floats<4>(entries, count, people, words);
}
PGSBAYES_FLAT PGSBAYES_AVX512 void store_avx512(const Entry* entries, std::size_t count,
                                                std::size_t people, std::uint32_t* words) {
  store_floats<8>(entries, count, people, words);
}
#endif

}  // namespace

#ifdef PGSBAYES_X86
PGSBAYES_AVX2 void round_to_steps(const double* dosages, std::size_t people, Steps* steps) {
  using Doubles = VectorOf<double, 4>::Type;
  std::size_t done = 0;
  for (Doubles d; done + 4 <= people; done += 4) {
    widen(dosages + done, d);
    const __m128i rounded = _mm256_cvtpd_epi32(d >= 0 ? d * kMostStepsPerCopy : kMissingSteps);
    _mm_storel_epi64(reinterpret_cast<__m128i*>(steps + done), _mm_packus_epi32(rounded, rounded));
  }
  for (; done < people; ++done) {
    steps[done] =
        dosages[done] >= 0 ? static_cast<Steps>(dosages[done] * kMostStepsPerCopy) : kMissingSteps;
  }
}
#endif

void store_on([[maybe_unused]] Simd path, [[maybe_unused]] bool in_bytes, const Entry* entries,
              std::size_t count, std::size_t people, std::uint32_t* words) {
#ifdef PGSBAYES_X86
  if (in_bytes) return store_bytes(entries, count, people, words);
  if (path == Simd::kAvx512) return store_avx512(entries, count, people, words);
  if (path == Simd::kAvx2) return store_avx2(entries, count, people, words);
#endif
  store_floats<2>(entries, count, people, words);
}

}  // namespace pgsbayes::dosage_tiles
