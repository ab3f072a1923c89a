#include "clump/clump.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "clump/haplotypes.h"
#include "support/cpu.h"

namespace pgsbayes {
namespace {

// Calls as bit planes, so that a population count covers 64 people.
class CallPlanes {
 public:
  explicit CallPlanes(const CallMatrix& calls)
      : people_(calls.people()),
        words_(ceil_div(people_, 64)),
        bits_(calls.variants() * words_),
        margins_(calls.variants()) {
    for (std::size_t j = 0; j < calls.variants(); ++j) {
      for (std::size_t w = 0; w < words_; ++w) bits_[j * words_ + w] = unpack(calls.calls(j), w);
      const DosageMoments& m = calls.moments()[j];
      margins_[j] = {m.called, m.sum - m.called, m.sum_squares - 2 * m.sum + m.called};
    }
  }

  // With dosages less 1, which are -1, 0 or 1, only homozygotes add to a sum or a product.
  PGSBAYES_INLINE GenotypePair pair(std::size_t j, std::size_t k) const {
    const Word *a = &bits_[j * words_], *b = &bits_[k * words_];
    int homozygous = 0, opposite = 0;
    for (std::size_t w = 0; w < words_; ++w) {
      const std::uint64_t both = a[w].homozygous & b[w].homozygous;
      homozygous += __builtin_popcountll(both);
      opposite += __builtin_popcountll(both & (a[w].two ^ b[w].two));
    }
    const Margin first = margin(j, k), second = margin(k, j);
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
  Word unpack(const std::uint8_t* calls, std::size_t word) const {
    constexpr std::uint64_t kLowBits = 0x5555555555555555;
    const std::size_t count = std::min<std::size_t>(64, people_ - 64 * word);
    std::array<std::uint8_t, 16> bytes{};
    std::copy_n(calls + 16 * word, packed_bytes(count), bytes.begin());
    for (std::size_t i = count; i < 64; ++i) set_call(bytes.data(), i, kMissing);
    std::array<std::uint64_t, 2> half{};
    std::memcpy(half.data(), bytes.data(), bytes.size());
    const std::uint64_t low = (half[0] & kLowBits) | (half[1] & kLowBits) << 1U;
    const std::uint64_t high = (half[0] >> 1U & kLowBits) | (half[1] & ~kLowBits);
    return {~low | high, ~(low ^ high), ~(low | high)};
  }

  // Variant j among the people who are called at variant k.
  PGSBAYES_INLINE Margin margin(std::size_t j, std::size_t k) const {
    if (margins_[k].called == static_cast<double>(people_)) return margins_[j];
    const Word *a = &bits_[j * words_], *b = &bits_[k * words_];
    int called = 0, homozygous = 0, two = 0;
    for (std::size_t w = 0; w < words_; ++w) {
      called += __builtin_popcountll(a[w].called & b[w].called);
      homozygous += __builtin_popcountll(a[w].homozygous & b[w].called);
      two += __builtin_popcountll(a[w].two & b[w].called);
    }
    return {static_cast<double>(called), 2.0 * two - homozygous, static_cast<double>(homozygous)};
  }

  std::size_t people_, words_;
  std::vector<Word> bits_;
  std::vector<Margin> margins_;
};

PGSBAYES_AVX2 GenotypePair pair_avx2(const CallPlanes& planes, std::size_t j, std::size_t k) {
  return planes.pair(j, k);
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

std::vector<bool> lead_variants(const ClumpJob& job, const CallMatrix& calls) {
  const CallPlanes planes(calls);
  const bool portable = simd() == Simd::kPortable;
  return find_leads(job, [&](std::size_t j, std::size_t k) {
    return haplotype_r2(portable ? planes.pair(j, k) : pair_avx2(planes, j, k));
  });
}

std::vector<bool> lead_variants(const ClumpJob& job, const Band& band,
                                const std::vector<std::uint32_t>& rows) {
  return find_leads(job, [&](std::size_t j, std::size_t k) {
    const double r = band.at(rows[j], rows[k]);
    return r * r;
  });
}

}  // namespace pgsbayes
