#include "ld/panel.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "support/cpu.h"

#ifdef PGSBAYES_X86
#include <immintrin.h>
#endif

namespace pgsbayes {
namespace {

constexpr std::size_t kTaskVariants = 32 * kPanelLanes;  // whole tiles, so tasks share no word

using Lanes = float __attribute__((vector_size(kPanelLanes * sizeof(float))));

// One variant's bits against some tiles. Dosages less 1 are -1, 0 or 1, so the product of two is
// the people who are homozygous at both, less twice those who are so for different alleles.
struct Products {
  const Panel::Word *one, *tiles;
  std::size_t lane, words, count;
  float* out;
};

PGSBAYES_INLINE void multiply(const Products& job) {
  for (std::size_t tile = 0; tile < job.count; ++tile) {
    const Panel::Word* other = job.tiles + tile * job.words;
    std::array<std::int64_t, kPanelLanes> sums{};
    for (std::size_t w = 0; w < job.words; ++w) {
      const std::uint64_t homozygous = job.one[w].homozygous[job.lane],
                          zero = job.one[w].zero[job.lane];
#pragma GCC unroll 8
      for (std::size_t lane = 0; lane < kPanelLanes; ++lane) {
        const std::uint64_t both = homozygous & other[w].homozygous[lane];
        sums[lane] += __builtin_popcountll(both) -
                      2 * __builtin_popcountll(both & (zero ^ other[w].zero[lane]));
      }
    }
    for (std::size_t lane = 0; lane < kPanelLanes; ++lane)
      job.out[tile * kPanelLanes + lane] = static_cast<float>(sums[lane]);
  }
}

PGSBAYES_AVX2 void multiply_avx2(const Products& job) { multiply(job); }

#ifdef PGSBAYES_X86
PGSBAYES_AVX512 void multiply_avx512(const Products& job) {
  for (std::size_t tile = 0; tile < job.count; ++tile) {
    const Panel::Word* other = job.tiles + tile * job.words;
    __m512i alike = _mm512_setzero_si512(), opposite = alike;
#pragma GCC unroll 4
    for (std::size_t w = 0; w < job.words; ++w) {
      const __m512i both = _mm512_load_si512(&other[w].homozygous) &
                           static_cast<long long>(job.one[w].homozygous[job.lane]);
      alike += _mm512_popcnt_epi64(both);
      opposite += _mm512_popcnt_epi64(both & (_mm512_load_si512(&other[w].zero) ^
                                              static_cast<long long>(job.one[w].zero[job.lane])));
    }
    _mm256_storeu_ps(job.out + tile * kPanelLanes, _mm512_cvtepi64_ps(alike - opposite - opposite));
  }
}
#endif

void multiply_widest(const Products& job) {
#ifdef PGSBAYES_X86
  if (simd() == Simd::kAvx512) return multiply_avx512(job);
#endif
  if (simd() == Simd::kAvx2) return multiply_avx2(job);
  multiply(job);
}

template <typename Visit>
void for_each_variant(std::size_t count, const Workers& workers, const Visit& visit) {
  parallel_for(ceil_div(count, kTaskVariants), workers,
               [&](std::size_t task, std::size_t /*worker*/) {
                 for (std::size_t j = task * kTaskVariants;
                      j < std::min(count, (task + 1) * kTaskVariants); ++j)
                   visit(j);
               });
}

// Fills the missing calls of `calls` in proportion to the calls of people with the same `guide`.
// Steps of the golden ratio stand in for random numbers, so the result is always the same.
void fill_from(const std::uint8_t* guide, std::size_t people, double phase, std::uint8_t* calls) {
  std::array<std::array<double, 4>, 4> seen{};
  for (std::size_t i = 0; i < people; ++i) seen[call_at(guide, i)][call_at(calls, i)] += 1;
  for (const Call call : {kTwo, kOne, kZero}) {
    const double overall = seen[0][call] + seen[1][call] + seen[2][call] + seen[3][call];
    for (auto& row : seen) row[call] += overall * 1e-6;
  }
  for (std::size_t i = 0; i < people; ++i) {
    if (call_at(calls, i) != kMissing) continue;
    const std::array<double, 4>& row = seen[call_at(guide, i)];
    phase += 0.6180339887498949;
    const double pick = (phase - std::floor(phase)) * (row[kTwo] + row[kOne] + row[kZero]);
    const Call call = pick < row[kTwo] ? kTwo : (pick < row[kTwo] + row[kOne] ? kOne : kZero);
    calls[i / 4] ^= static_cast<std::uint8_t>((call ^ kMissing) << (2 * (i % 4)));
  }
}

}  // namespace

Panel::Panel(CallMatrix& calls, const Columns& axes, const Workers& workers)
    : Panel(calls.people(), axes.size() / calls.people()) {
  resize(calls.variants());
  if (terms_ > 1) {
    std::vector<double> means;
    for (const DosageMoments& moments : calls.moments())
      means.push_back(moments.sum / std::max(moments.called, 1.0));
    calls.standardize(means, std::vector<double>(size_, 1));
    const Columns loadings = calls.sum_by_variant(axes.data(), terms_ - 1, workers);
    for (std::size_t i = 0; i < loadings.size(); ++i) {
      loadings_[term_at(i % size_, 1 + i / size_)] = static_cast<float>(loadings[i]);
    }
  }
  for_each_variant(size_, workers, [&](std::size_t j) { pack(calls.calls(j), j); });
  fill_missing(calls, axes, workers);
}

void Panel::resize(std::size_t variants) {
  size_ = variants;
  bits_.resize(tiles() * words_);
  loadings_.resize(tiles() * terms_ * kPanelLanes);
  scale_.resize(tiles() * kPanelLanes);
}

// A missing call reads as the commoner homozygote until fill_missing() replaces it.
void Panel::pack(const std::uint8_t* calls, std::size_t variant) {
  constexpr std::uint64_t kLowBits = 0x5555555555555555;
  const DosageMoments moments = call_moments(calls, people_);
  const bool mostly_zero = moments.sum < moments.called;
  for (std::size_t w = 0; w < words_; ++w) {
    const std::size_t count = std::min<std::size_t>(64, people_ - 64 * w);
    std::array<std::uint8_t, 16> bytes{};
    std::copy_n(calls + 16 * w, packed_bytes(count), bytes.begin());
    for (std::size_t i = count; i < 64; ++i) {
      bytes[i / 4] = static_cast<std::uint8_t>((bytes[i / 4] & ~(3U << (2 * (i % 4)))) |
                                               (kOne << (2 * (i % 4))));
    }
    std::array<std::uint64_t, 2> half{};
    std::memcpy(half.data(), bytes.data(), bytes.size());
    const std::uint64_t low = (half[0] & kLowBits) | (half[1] & kLowBits) << 1;
    const std::uint64_t high = (half[0] >> 1 & kLowBits) | (half[1] & ~kLowBits);
    words_of(variant)[w].homozygous[variant % kPanelLanes] = low | ~high;
    words_of(variant)[w].zero[variant % kPanelLanes] = mostly_zero ? low : low & high;
  }
  const double missing = static_cast<double>(people_) - moments.called;
  const double sum = moments.sum - moments.called + (mostly_zero ? -missing : missing);
  double squares = moments.sum_squares - 2 * moments.sum + static_cast<double>(people_);
  loadings_[term_at(variant, 0)] =
      static_cast<float>(sum / std::sqrt(static_cast<double>(people_)));
  squares -= sum * sum / static_cast<double>(people_);
  for (std::size_t term = 1; term < terms_; ++term)
    squares -= std::pow(loadings_[term_at(variant, term)], 2);
  scale_[variant] = squares > 0.5 ? static_cast<float>(1 / std::sqrt(squares)) : 0;
}

void Panel::fill_missing(const CallMatrix& calls, const Columns& axes, const Workers& workers) {
  constexpr std::size_t kGuideTiles = 8;  // to each side
  const auto complete = [&](std::size_t j) {
    return calls.moments()[j].called == static_cast<double>(people_);
  };
  std::vector<std::size_t> guide(size_);
  for_each_variant(size_, workers, [&](std::size_t j) {
    if (complete(j)) return;
    const std::size_t first = j / kPanelLanes - std::min(j / kPanelLanes, kGuideTiles);
    const std::size_t count = std::min(tiles() - first, 2 * kGuideTiles + 1);
    std::array<float, (2 * kGuideTiles + 1) * kPanelLanes> near{};
    correlate(*this, j, first, count, near.data());
    near[j - first * kPanelLanes] = 0;
    const auto* best = std::max_element(near.begin(), near.end(),
                                        [](float a, float b) { return std::abs(a) < std::abs(b); });
    guide[j] = first * kPanelLanes + static_cast<std::size_t>(best - near.begin());
  });
  for_each_variant(size_, workers, [&](std::size_t j) {
    if (complete(j)) return;
    std::vector<std::uint8_t> filled(calls.calls(j), calls.calls(j) + packed_bytes(people_));
    fill_from(calls.calls(guide[j]), people_, std::sqrt(2.0) * static_cast<double>(j),
              filled.data());
    // The loadings took the missing calls as the mean.
    const double mean = calls.moments()[j].sum / std::max(calls.moments()[j].called, 1.0);
    for (std::size_t i = 0; i < people_ && terms_ > 1; ++i) {
      if (call_at(calls.calls(j), i) != kMissing) continue;
      const Call call = call_at(filled.data(), i);
      const double change = (call == kTwo ? 2 : static_cast<int>(call == kOne)) - mean;
      for (std::size_t term = 1; term < terms_; ++term)
        loadings_[term_at(j, term)] += static_cast<float>(change * axes[(term - 1) * people_ + i]);
    }
    pack(filled.data(), j);
  });
}

Panel Panel::emptied() const { return {people_, terms_ - 1}; }

void Panel::push_back(const Panel& other, std::size_t variant) {
  const std::size_t to = size_;
  resize(size_ + 1);
  for (std::size_t w = 0; w < words_; ++w) {
    words_of(to)[w].homozygous[to % kPanelLanes] =
        other.words_of(variant)[w].homozygous[variant % kPanelLanes];
    words_of(to)[w].zero[to % kPanelLanes] = other.words_of(variant)[w].zero[variant % kPanelLanes];
  }
  for (std::size_t term = 0; term < terms_; ++term)
    loadings_[term_at(to, term)] = other.loadings_[other.term_at(variant, term)];
  scale_[to] = other.scale_[variant];
}

Panel Panel::subset(const std::vector<std::uint32_t>& variants) const {
  Panel result = emptied();
  result.bits_.reserve(ceil_div(variants.size(), kPanelLanes) * words_);
  for (const std::uint32_t variant : variants) result.push_back(*this, variant);
  return result;
}

float Panel::sd(std::size_t variant) const {
  return scale_[variant] == 0 ? 0 : 1 / (scale_[variant] * std::sqrt(static_cast<float>(people_)));
}

float Panel::loading(std::size_t variant, std::size_t axis) const {
  float squares = 1 / (scale_[variant] * scale_[variant]);
  for (std::size_t term = 1; term < terms_; ++term)
    squares += loadings_[term_at(variant, term)] * loadings_[term_at(variant, term)];
  return loadings_[term_at(variant, axis + 1)] / std::sqrt(squares);
}

void Panel::correlate(const Panel& other, std::size_t variant, std::size_t first_tile,
                      std::size_t count, float* out) const {
  multiply_widest({other.words_of(variant), bits_.data() + first_tile * words_,
                   variant % kPanelLanes, words_, count, out});
  const float* own = &other.loadings_[other.term_at(variant, 0)];
  for (std::size_t tile = first_tile; tile < first_tile + count; ++tile, out += kPanelLanes) {
    Lanes products, factor;
    std::memcpy(&products, out, sizeof products);
    for (std::size_t term = 0; term < terms_; ++term) {
      std::memcpy(&factor, &loadings_[term_at(tile * kPanelLanes, term)], sizeof factor);
      products -= own[term * kPanelLanes] * factor;
    }
    std::memcpy(&factor, &scale_[tile * kPanelLanes], sizeof factor);
    products *= other.scale_[variant] * factor;
    std::memcpy(out, &products, sizeof products);
  }
}

}  // namespace pgsbayes
