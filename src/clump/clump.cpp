#include "clump/clump.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>

#include "clump/haplotypes.h"
#include "support/cpu.h"

namespace pgsbayes {
namespace {

// A variant's calls as bit planes, so that a population count covers 64 people.
class CallPlanes {
 public:
  void load(const CallMatrix& matrix, std::size_t variant) {
    const std::size_t people = matrix.people(), whole = people / 64;
    const std::uint8_t* calls = matrix.calls(variant);
    words_.resize(ceil_div(people, 64));
    for (std::size_t w = 0; w < whole; ++w) words_[w] = unpack(calls + 16 * w);
    if (whole < words_.size()) {
      std::array<std::uint8_t, 16> rest{};
      rest.fill(0x55);  // missing calls
      for (std::size_t i = 0; i < people % 64; ++i)
        set_call(rest.data(), i, call_at(calls, 64 * whole + i));
      words_[whole] = unpack(rest.data());
    }
    const DosageMoments& all = matrix.moments()[variant];
    margin_ = {all.called, all.sum - all.called, all.sum_squares - 2 * all.sum + all.called};
    complete_ = all.called == static_cast<double>(people);
  }

  // With dosages less 1, which are -1, 0 or 1, only homozygotes add to a sum or a product.
  PGSBAYES_INLINE GenotypePair pair_with(const CallPlanes& other) const {
    int homozygous = 0, opposite = 0;
    for (std::size_t w = 0; w < words_.size(); ++w) {
      const std::uint64_t both = words_[w].homozygous & other.words_[w].homozygous;
      homozygous += __builtin_popcountll(both);
      opposite += __builtin_popcountll(both & (words_[w].two ^ other.words_[w].two));
    }
    const Margin first = among_called(other), second = other.among_called(*this);
    const double people = first.called;
    return {people, first.sum + people, second.sum + people,
            homozygous - 2 * opposite + first.sum + second.sum + people,
            people - first.homozygous - second.homozygous + homozygous};
  }

 private:
  struct Word {
    std::uint64_t called, homozygous, two;
  };
  struct Margin {
    double called, sum, homozygous;
  };

  // The people end up in another order, but in the same one at every variant.
  static Word unpack(const std::uint8_t* calls) {
    constexpr std::uint64_t kLowBits = 0x5555555555555555;
    std::array<std::uint64_t, 2> half{};
    std::memcpy(half.data(), calls, sizeof half);
    const std::uint64_t low = (half[0] & kLowBits) | (half[1] & kLowBits) << 1U;
    const std::uint64_t high = (half[0] >> 1U & kLowBits) | (half[1] & ~kLowBits);
    return {~low | high, ~(low ^ high), ~(low | high)};
  }

  PGSBAYES_INLINE Margin among_called(const CallPlanes& other) const {
    if (other.complete_) return margin_;
    int called = 0, homozygous = 0, two = 0;
    for (std::size_t w = 0; w < words_.size(); ++w) {
      const std::uint64_t known = other.words_[w].called;
      called += __builtin_popcountll(words_[w].called & known);
      homozygous += __builtin_popcountll(words_[w].homozygous & known);
      two += __builtin_popcountll(words_[w].two & known);
    }
    return {static_cast<double>(called), 2.0 * two - homozygous, static_cast<double>(homozygous)};
  }

  std::vector<Word> words_;
  Margin margin_{};
  bool complete_ = false;
};

PGSBAYES_AVX2 GenotypePair pair_avx2(const CallPlanes& first, const CallPlanes& second) {
  return first.pair_with(second);
}

// The order of strength jumps about the chromosome, which the processor cannot foresee.
PGSBAYES_INLINE void prefetch(const CallMatrix& matrix, std::size_t variant) {
  __builtin_prefetch(&matrix.moments()[variant]);
  for (std::size_t byte = 0; byte < packed_bytes(matrix.people()); byte += 64) {
    __builtin_prefetch(matrix.calls(variant) + byte);
  }
}

// Each variant tries the leads so far, nearest first, and stops at the first that takes it in. That
// needs far fewer pairs than trying each lead on all of its neighbours, and gives the same leads.
template <typename R2>
std::vector<bool> find_leads(const ClumpJob& job, const R2& r2_of) {
  const std::vector<double>& positions = job.positions;
  std::vector<std::uint32_t> leads;  // in order of position
  for (const std::uint32_t j : job.strongest_first) {
    const auto place = std::lower_bound(leads.begin(), leads.end(), j);
    auto left = place, right = place;
    bool taken = false;
    while (!taken) {
      const double far = job.window + 1;
      const double before = left == leads.begin() ? far : positions[j] - positions[*(left - 1)];
      const double after = right == leads.end() ? far : positions[*right] - positions[j];
      if (std::min(before, after) > job.window) break;
      taken = r2_of(j, before < after ? *--left : *right++) >= job.r2;
    }
    if (!taken) leads.insert(place, j);
  }
  std::vector<bool> is_lead(positions.size());
  for (const std::uint32_t j : leads) is_lead[j] = true;
  return is_lead;
}

}  // namespace

// Most variants are looked at once or twice, so only the leads' planes are kept.
std::vector<bool> lead_variants(const ClumpJob& job, const CallMatrix& calls) {
  const bool portable = simd() == Simd::kPortable;
  std::vector<std::unique_ptr<CallPlanes>> leads(calls.variants());
  CallPlanes candidate;
  const std::vector<std::uint32_t>& order = job.strongest_first;
  std::size_t loaded = calls.variants(), turn = 0;
  return find_leads(job, [&](std::size_t variant, std::size_t lead) {
    if (loaded != variant) {
      while (order[turn] != variant) ++turn;
      if (turn + 2 < order.size()) prefetch(calls, order[turn + 2]);
      candidate.load(calls, variant);
      loaded = variant;
    }
    if (!leads[lead]) {
      leads[lead] = std::make_unique<CallPlanes>();
      leads[lead]->load(calls, lead);
    }
    return haplotype_r2(portable ? candidate.pair_with(*leads[lead])
                                 : pair_avx2(candidate, *leads[lead]));
  });
}

std::vector<bool> lead_variants(const ClumpJob& job, const Band& band,
                                const std::vector<std::uint32_t>& rows) {
  return find_leads(job, [&](std::size_t variant, std::size_t lead) {
    const double r = band.at(rows[lead], rows[variant]);
    return r * r;
  });
}

}  // namespace pgsbayes
