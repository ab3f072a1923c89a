#include "genotypes/plink/pgen_dosages.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "support/cpu.h"

#ifdef PGSBAYES_X86
#include <immintrin.h>
#endif

namespace pgsbayes {
namespace {

// Adding 1 takes the missing value to 0, so that one maximum checks them all.
template <typename Lanes>
PGSBAYES_INLINE void raise_highest(Lanes& highest, const Lanes& steps) {
  const Lanes next = steps + 1;
  highest = next > highest ? next : highest;
}

template <typename Lanes>
PGSBAYES_INLINE void check_highest(const Lanes& highest) {
  Steps most = 0;
  for (std::size_t lane = 0; lane < sizeof highest / sizeof most; ++lane) {
    most = std::max<Steps>(most, highest[lane]);
  }
  check_dosage(static_cast<Steps>(most - 1));
}

#ifdef PGSBAYES_X86
// These two return the people done. They stop where a whole vector of values is no longer left.
PGSBAYES_AVX512 std::size_t spread_avx512(const std::uint8_t* present, ByteCursor& values,
                                          std::size_t people, Steps* steps) {
  using Lanes = VectorOf<Steps, 32>::Type;
  Lanes highest{};
  ByteCursor left = values;
  std::size_t done = 0;
  for (; done + 32 <= people && left.left() >= sizeof highest; done += 32) {
    const auto bits = little_endian<std::uint32_t>(present + done / 8);
    const __m512i next = _mm512_loadu_si512(left.take(sizeof(Steps) * __builtin_popcount(bits)));
    const __m512i spread = _mm512_mask_expand_epi16(_mm512_loadu_si512(steps + done), bits, next);
    _mm512_storeu_si512(steps + done, spread);
    raise_highest(highest, reinterpret_cast<Lanes>(spread));
  }
  check_highest(highest);
  values = left;
  return done;
}

PGSBAYES_AVX2 std::size_t spread_avx2(const std::uint8_t* present, ByteCursor& values,
                                      std::size_t people, Steps* steps) {
  // For eight bits, the bytes that each lane takes. The top bits mark a lane that takes none.
  static constexpr auto kShuffles = [] {
    std::array<std::array<std::uint16_t, 8>, 256> table{};
    for (unsigned bits = 0; bits < 256; ++bits) {
      for (unsigned lane = 0, taken = 0; lane < 8; ++lane) {
        table[bits][lane] = (bits >> lane & 1) != 0 ? 0x0100 + 0x0202 * taken++ : 0x8080;
      }
    }
    return table;
  }();
  using Lanes = VectorOf<Steps, 8>::Type;
  Lanes highest{};
  ByteCursor left = values;
  std::size_t done = 0;
  for (; done + 8 <= people && left.left() >= sizeof highest; done += 8) {
    const unsigned bits = present[done / 8];
    const std::uint8_t* const next = left.take(sizeof(Steps) * __builtin_popcount(bits));
    auto* const out = reinterpret_cast<__m128i*>(steps + done);
    const __m128i shuffle = _mm_loadu_si128(reinterpret_cast<const __m128i*>(&kShuffles[bits]));
    const __m128i taken =
        _mm_shuffle_epi8(_mm_loadu_si128(reinterpret_cast<const __m128i*>(next)), shuffle);
    _mm_storeu_si128(out, _mm_blendv_epi8(taken, _mm_loadu_si128(out), shuffle));
    raise_highest(highest, reinterpret_cast<Lanes>(taken));
  }
  check_highest(highest);
  values = left;
  return done;
}
#endif

}  // namespace

void copy_dosages(ByteCursor values, std::size_t people, Steps* steps) {
  using Lanes = VectorOf<Steps, 8>::Type;
  const std::uint8_t* const bytes = values.take(sizeof(Steps) * people);
  Lanes highest{};
  std::size_t done = 0;
  for (Lanes some; __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && done + 8 <= people; done += 8) {
    std::memcpy(&some, bytes + sizeof(Steps) * done, sizeof some);
    std::memcpy(steps + done, &some, sizeof some);
    raise_highest(highest, some);
  }
  check_highest(highest);
  for (; done < people; ++done) {
    steps[done] = little_endian<Steps>(bytes + sizeof(Steps) * done);
    check_dosage(steps[done]);
  }
}

void spread_dosages(const std::uint8_t* present, ByteCursor values, std::size_t people,
                    Steps* steps) {
  std::size_t first = 0;
#ifdef PGSBAYES_X86
  if (simd() == Simd::kAvx512) first = spread_avx512(present, values, people, steps);
  if (simd() == Simd::kAvx2) first = spread_avx2(present, values, people, steps);
#endif
  ByteCursor left = values;  // a copy, which stays in registers
  for (; first < people; first += 64) {
    std::uint64_t word = people - first >= 64
                             ? little_endian<std::uint64_t>(present + first / 8)
                             : little_endian(present + first / 8, (people - first + 7) / 8);
    for (; word != 0; word &= word - 1) {
      const std::size_t person = first + __builtin_ctzll(word);
      if (person >= people) throw Malformed("a dosage is for a person who does not exist");
      steps[person] = left.read<Steps>();
      check_dosage(steps[person]);
    }
  }
}

}  // namespace pgsbayes
