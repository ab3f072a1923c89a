#include "genotypes/pack_steps.h"

#include <cstring>

#include "support/vectors.h"

namespace pgsbayes {
namespace {

#ifdef PGSBAYES_X86
// The mask of a comparison has two bits for each person. Returns the people done.
PGSBAYES_AVX2 std::size_t pack_avx2(const Steps* steps, std::size_t people, Steps one, Steps two,
                                    std::uint8_t* calls) {
  using Lanes = VectorOf<Steps, 16>::Type;
  std::size_t done = 0;
  for (Lanes some; done + 16 <= people; done += 16) {
    std::memcpy(&some, steps + done, sizeof some);
    const auto high = reinterpret_cast<Lanes>(some < two);
    const auto low = reinterpret_cast<Lanes>(some + 1 <= one);
    const int codes = _mm256_movemask_epi8(reinterpret_cast<__m256i>(high << 8 | low >> 8));
    std::memcpy(calls + done / 4, &codes, sizeof codes);
  }
  return done;
}
#endif

}  // namespace

// `one` and `two` are the least steps of those calls. Adding 1 takes kMissingSteps to 0.
void pack_steps(const Steps* steps, std::size_t people, unsigned per_copy, std::uint8_t* calls) {
  const auto one = static_cast<Steps>((per_copy + 1) / 2), two = static_cast<Steps>(per_copy + one);
  std::size_t done = 0;
#ifdef PGSBAYES_X86
  if (simd() != Simd::kPortable) done = pack_avx2(steps, people, one, two, calls);
#endif
  pack_calls(people - done, calls + done / 4, [=](std::size_t i) {
    return (steps[done + i] < two ? 2U : 0U) |
           (static_cast<Steps>(steps[done + i] + 1) <= one ? 1U : 0U);
  });
}

}  // namespace pgsbayes
