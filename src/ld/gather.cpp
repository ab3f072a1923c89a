#include "ld/gather.h"

#include <cstring>
#include <utility>

#include "genotypes/calls.h"
#include "support/cpu.h"
#include "support/error.h"

#ifdef PGSBAYES_X86
#include <immintrin.h>
#endif

namespace pgsbayes {
namespace {

#ifdef PGSBAYES_X86
PGSBAYES_AVX2 void gather_runs(const std::vector<Gather::Run>& runs, const std::uint8_t* calls,
                               std::uint8_t* out) {
  std::uint64_t pending = 0;
  unsigned held = 0;
  for (const Gather::Run& run : runs) {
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

}  // namespace

Gather::Gather(std::vector<std::uint32_t> people) : people_(std::move(people)) {
  for (std::size_t i = 0; i < people_.size(); ++i) {
    if (i > 0 && people_[i] <= people_[i - 1]) throw Error("A panel's people must be in order.");
    const std::uint32_t byte = people_[i] / 32 * 8;
    if (runs_.empty() || runs_.back().byte != byte) runs_.push_back({0, byte, 0});
    runs_.back().mask |= std::uint64_t{3} << (people_[i] % 32 * 2);
    runs_.back().bits += 2;
  }
}

void Gather::operator()(const std::uint8_t* calls, std::uint8_t* out) const {
#ifdef PGSBAYES_X86
  if (simd() != Simd::kPortable) return gather_runs(runs_, calls, out);
#endif
  pack_calls(people_.size(), out, [&](std::size_t i) { return call_at(calls, people_[i]); });
}

}  // namespace pgsbayes
