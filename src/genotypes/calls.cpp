#include "genotypes/calls.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "support/cpu.h"

#ifdef PGSBAYES_X86
#include <immintrin.h>
#endif

namespace pgsbayes {
namespace {

constexpr std::uint64_t kLowBits = 0x5555555555555555;

// How many calls have the low bit, the high bit, and both bits set.
struct BitCounts {
  std::uint64_t low = 0, high = 0, both = 0;
};

// Counts two words at once, the second in the odd bits that the first leaves free.
PGSBAYES_INLINE void count_words(std::uint64_t a, std::uint64_t b, BitCounts& counts) {
  const std::uint64_t low = (a & kLowBits) | ((b & kLowBits) << 1);
  const std::uint64_t high = ((a >> 1) & kLowBits) | (b & ~kLowBits);
  counts.low += __builtin_popcountll(low);
  counts.high += __builtin_popcountll(high);
  counts.both += __builtin_popcountll(low & high);
}

PGSBAYES_INLINE BitCounts count_bits(const std::uint8_t* calls, std::size_t people) {
  BitCounts counts;
  std::array<std::uint64_t, 2> words{};
  for (; people >= 64; people -= 64, calls += 16) {
    std::memcpy(words.data(), calls, 16);
    count_words(words[0], words[1], counts);
  }
  std::array<std::uint8_t, 16> rest{};
  std::copy_n(calls, packed_bytes(people), rest.begin());
  rest[people / 4] &= (1U << (2 * (people % 4))) - 1;
  std::memcpy(words.data(), rest.data(), 16);
  count_words(words[0], words[1], counts);
  return counts;
}

PGSBAYES_AVX2 BitCounts count_bits_avx2(const std::uint8_t* calls, std::size_t people) {
  return count_bits(calls, people);
}

#ifdef PGSBAYES_X86
PGSBAYES_AVX512 BitCounts count_bits_avx512(const std::uint8_t* calls, std::size_t people) {
  const __m512i low_bits = _mm512_set1_epi8(0x55);
  __m512i low = _mm512_setzero_si512(), all = low, both = low;
  for (; people >= 256; people -= 256, calls += 64) {
    const __m512i codes = _mm512_loadu_si512(calls);
    low += _mm512_popcnt_epi64(codes & low_bits);
    all += _mm512_popcnt_epi64(codes);
    both += _mm512_popcnt_epi64(codes & low_bits & (codes >> 1));
  }
  BitCounts counts = count_bits(calls, people);
  for (int lane = 0; lane < 8; ++lane) {
    counts.low += low[lane];
    counts.high += all[lane] - low[lane];
    counts.both += both[lane];
  }
  return counts;
}
#endif

BitCounts count_bits_widest(const std::uint8_t* calls, std::size_t people) {
#ifdef PGSBAYES_X86
  if (simd() == Simd::kAvx512) return count_bits_avx512(calls, people);
#endif
  return simd() == Simd::kAvx2 ? count_bits_avx2(calls, people) : count_bits(calls, people);
}

DosageMoments moments_of(const BitCounts& bits, std::size_t people) {
  const auto called = static_cast<double>(people - (bits.low - bits.both));
  const auto ones = static_cast<double>(bits.high - bits.both);
  const double twos = called - static_cast<double>(bits.high);
  return {called, ones + 2 * twos, ones + 4 * twos};
}

}  // namespace

void unpack_calls(const std::uint8_t* calls, std::size_t people, double* dosages) {
  static constexpr auto kDosagesOfByte = [] {
    constexpr std::array<double, 4> kDosage{2, kMissingDosage, 1, 0};
    std::array<std::array<double, 4>, 256> table{};
    for (std::size_t k = 0; k < 1024; ++k) table[k / 4][k % 4] = kDosage[k / 4 >> (k % 4 * 2) & 3];
    return table;
  }();
  for (; people >= 4; people -= 4, dosages += 4) {
    std::memcpy(dosages, kDosagesOfByte[*calls++].data(), sizeof kDosagesOfByte[0]);
  }
  if (people > 0) std::copy_n(kDosagesOfByte[*calls].begin(), people, dosages);
}

void pack_dosages(const double* dosages, std::size_t people, std::uint8_t* calls) {
  pack_calls(people, calls, [dosages](std::size_t i) {
    const unsigned high = dosages[i] < 1.5 ? 2U : 0U;
    const unsigned low = dosages[i] >= 0.5 ? 0U : 1U;  // NaN fails both tests, giving kMissing
    return high | low;
  });
}

DosageMoments call_moments(const std::uint8_t* calls, std::size_t people) {
  return moments_of(count_bits_widest(calls, people), people);
}

DosageMoments call_moments(const SparseCalls& calls, std::size_t people) {
  BitCounts bits;
  const auto count = [&bits](unsigned call, std::uint64_t times) {
    bits.low += (call & 1U) * times;
    bits.high += (call >> 1U) * times;
    bits.both += (call & call >> 1U) * times;
  };
  count(calls.usual, people - calls.exceptions.size());
  for (const SparseCalls::Exception& exception : calls.exceptions) count(exception.call, 1);
  return moments_of(bits, people);
}

}  // namespace pgsbayes
