#include "genotypes/chosen_calls.h"

#include <algorithm>
#include <cstring>
#include <memory>

#include "genotypes/calls.h"
#include "support/cpu.h"

#ifdef PGSBAYES_X86
#include <immintrin.h>
#endif

namespace pgsbayes {
namespace {

// The people who are wanted from one run of 32.
struct Run {
  std::uint64_t mask;
  std::uint32_t byte, bits;
};

// None unless the people ascend.
std::vector<Run> runs_of(const std::vector<std::uint32_t>& people) {
  std::vector<Run> runs;
  for (std::size_t i = 0; i < people.size(); ++i) {
    if (i > 0 && people[i] <= people[i - 1]) return {};
    const std::uint32_t byte = people[i] / 32 * 8;
    if (runs.empty() || runs.back().byte != byte) runs.push_back({0, byte, 0});
    runs.back().mask |= std::uint64_t{3} << (people[i] % 32 * 2);
    runs.back().bits += 2;
  }
  return runs;
}

#ifdef PGSBAYES_X86
PGSBAYES_AVX2 void gather_runs(const std::vector<Run>& runs, const std::uint8_t* calls,
                               std::uint8_t* out) {
  std::uint64_t pending = 0;
  unsigned held = 0;
  for (const Run& run : runs) {
    std::uint64_t word = 0;
    std::memcpy(&word, calls + run.byte, sizeof word);
    word = _pext_u64(word, run.mask);
    pending |= word << held;
    if (held + run.bits >= 64) {
      std::memcpy(out, &pending, sizeof pending);
      out += sizeof pending;
      pending = held == 0 ? 0 : word >> (64 - held);
    }
    held = (held + run.bits) % 64;
  }
  std::memcpy(out, &pending, sizeof pending);
}
#endif

void gather(const std::vector<std::uint32_t>& people, [[maybe_unused]] const std::vector<Run>& runs,
            const std::uint8_t* calls, std::uint8_t* out) {
#ifdef PGSBAYES_X86
  if (!runs.empty() && simd() != Simd::kPortable) return gather_runs(runs, calls, out);
#endif
  pack_calls(people.size(), out, [&](std::size_t i) { return call_at(calls, people[i]); });
}

}  // namespace

void read_chosen_calls(const GenotypeSource& source, const std::vector<std::uint32_t>& people,
                       const std::vector<std::uint32_t>& variants, const Workers& workers,
                       const std::function<void(std::size_t, const std::uint8_t*)>& use) {
  constexpr std::size_t kReadBytes = std::size_t{1} << 17U, kPadding = 16;
  const std::vector<Run> runs = runs_of(people);
  const bool everyone = !runs.empty() && people.size() == source.people().size();
  const std::size_t stride = packed_bytes(source.people().size());
  const std::size_t batch = 8 * ceil_div(kReadBytes, 8 * (stride + 1));
  std::vector<std::unique_ptr<GenotypeReader>> readers(workers.threads);
  parallel_for(
      ceil_div(variants.size(), batch), workers, [&](std::size_t task, std::size_t worker) {
        if (!readers[worker]) readers[worker] = source.reader();
        const std::size_t first = task * batch, count = std::min(batch, variants.size() - first);
        std::vector<std::uint8_t> whole(count * stride + kPadding),
            own(packed_bytes(people.size()) + kPadding);
        readers[worker]->read_calls(&variants[first], count, whole.data());
        for (std::size_t k = 0; k < count; ++k) {
          if (!everyone) gather(people, runs, &whole[k * stride], own.data());
          use(first + k, everyone ? &whole[k * stride] : own.data());
        }
      });
}

}  // namespace pgsbayes
