#include "model/partners.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace pgsbayes {
namespace {

Stretch nearby(const BandShape& shape, std::size_t j) {
  const std::size_t home = j - j % kBandStep;
  return {std::max<std::size_t>(shape.first[j], home - std::min(home, kReach)),
          std::min<std::size_t>(shape.end[j], home + kReach)};
}

PGSBAYES_INLINE float observed_squares(const std::int16_t* __restrict row,
                                       const std::int16_t* __restrict worth, std::size_t count) {
  std::array<std::int32_t, kBandStep> sums{};
  for (std::size_t k = 0; k < count; k += kBandStep) {
    for (std::size_t i = 0; i < kBandStep; ++i) {
      const auto square = static_cast<std::int16_t>(row[k + i] * row[k + i] >> 16);
      sums[i] += static_cast<std::int16_t>(square & -static_cast<int>(worth[k + i] > 0));
    }
  }
  float sum = 0;
  for (const std::int32_t part : sums) sum += static_cast<float>(part);
  return sum * (65536 / (kBandOne * kBandOne));
}

PGSBAYES_AVX2 float observed_squares_avx2(const std::int16_t* row, const std::int16_t* worth,
                                          std::size_t count) {
  return observed_squares(row, worth, count);
}

}  // namespace

Partners::Partners(const Band& band, NullCovariance covariance)
    : band_(band), covariance_(std::move(covariance)), worth_(band.shape.padded_size()) {
  for (std::size_t j = 0; j < band.size(); ++j) set_noise(j, noise(j));
}

void Partners::set_noise(std::size_t j, float noise) {
  covariance_.noise[j] = noise;
  worth_[j] = to_band_value(1 / std::sqrt(covariance(j, j)));
}

inline float Partners::covariance(std::size_t j, std::size_t k) const {
  if (j == k) return 1 + shortfall(j) + noise(j);
  return band_.at(j, k) * (1 + covariance_.shared * std::min(shortfall(j), shortfall(k)));
}

// The best at each place in a step is found without a branch, and the best of those are kept.
Partners::Choice Partners::choose(std::size_t j) const {
  using Short = std::int16_t;
  constexpr Short kPlaces = kBandStep, kStepBits = 31;
  const auto [first, end] = nearby(band_.shape, j);
  std::array<Short, kBandStep> best{}, rank{};  // `best` is a strength, with its step in kStepBits
  for (std::size_t at = first; at < end; at += kBandStep) {
    const Short* values = band_.row(j) + (at - band_.shape.first[j]);
    const auto step = static_cast<Short>((at - first) / kBandStep),
               own = static_cast<Short>(j - at);
    for (Short i = 0; i < kPlaces; ++i) {
      const Short size = std::max(values[i], static_cast<Short>(-values[i]));
      const auto strength = static_cast<Short>(size * worth_[at + i] >> 16);
      const auto key = static_cast<Short>((strength & ~kStepBits) | step);
      best[i] = std::max(best[i], static_cast<Short>(key & -static_cast<int>(i != own)));
    }
  }
  for (Short a = 0; a < kPlaces; ++a) {
    for (Short i = 0; i < kPlaces; ++i) {
      const bool is_better = static_cast<Short>(best[a] + static_cast<int>(a < i)) > best[i];
      rank[i] = static_cast<Short>(rank[i] + static_cast<int>(is_better));
    }
  }
  Choice chosen;
  for (std::size_t i = 0; i < kBandStep; ++i) {
    chosen.variant[rank[i]] =
        static_cast<std::uint32_t>(first + (best[i] & kStepBits) * kBandStep + i);
    chosen.count += best[i] > kStepBits ? 1 : 0;
  }
  chosen.count = std::min(chosen.count, kPartners);
  return chosen;
}

// Multiplies both vectors by the inverse of the partners' covariance, by Gauss-Jordan elimination.
void Partners::solve(const Choice& partners, std::array<float, kPartners>& first,
                     std::array<float, kPartners>& second) const {
  std::array<std::array<float, kLanes>, kPartners> rows{};
  for (std::size_t a = 0; a < partners.count; ++a) {
    for (std::size_t b = 0; b <= a; ++b)
      rows[a][b] = rows[b][a] = covariance(partners.variant[a], partners.variant[b]);
  }
  for (std::size_t a = 0; a < partners.count; ++a) {
    const float inverse = 1 / std::max(rows[a][a], noise(partners.variant[a]));
    Floats pivot;
    load(rows[a].data(), pivot);
    pivot *= inverse;
    const float x = first[a] * inverse, y = second[a] * inverse;
    for (std::size_t b = 0; b < partners.count; ++b) {
      const float factor = rows[b][a];
      Floats row;
      load(rows[b].data(), row);
      store(row - factor * pivot, rows[b].data());
      first[b] -= factor * x;
      second[b] -= factor * y;
    }
    store(pivot, rows[a].data());
    first[a] = x;
    second[a] = y;
  }
}

Partners::Contrast Partners::contrast(std::size_t j) const {
  const Choice partners = choose(j);
  std::array<float, kPartners> shared{}, unused{};
  for (std::size_t a = 0; a < partners.count; ++a) shared[a] = covariance(j, partners.variant[a]);
  std::array<float, kPartners> weight = shared;
  solve(partners, weight, unused);
  Contrast contrast;
  contrast.variant.fill(static_cast<std::uint32_t>(j));
  contrast.weight[0] = 1;
  contrast.variance = covariance(j, j);
  for (std::size_t a = 0; a < partners.count; ++a) {
    contrast.variant[a + 1] = partners.variant[a];
    contrast.weight[a + 1] = -weight[a];
    contrast.variance -= weight[a] * shared[a];
    contrast.self -= weight[a] * band_.at(j, partners.variant[a]);
  }
  contrast.variance = std::max(contrast.variance, noise(j));
  return contrast;
}

// What the partners say, plus a share of the variant's own contrast with them.
Combination Partners::blend(std::size_t j, float ridge, float& self) const {
  const Choice partners = choose(j);
  std::array<float, kPartners> link{}, shared{};
  for (std::size_t a = 0; a < partners.count; ++a) {
    link[a] = band_.at(j, partners.variant[a]);
    shared[a] = covariance(j, partners.variant[a]);
  }
  std::array<float, kPartners> imputed = link, predicted = shared;
  solve(partners, imputed, predicted);
  float left = 1 + ridge, variance = covariance(j, j);
  for (std::size_t a = 0; a < partners.count; ++a) {
    left -= predicted[a] * link[a];
    variance -= predicted[a] * shared[a];
  }
  Combination blend;
  blend.variant.fill(static_cast<std::uint32_t>(j));
  self = blend.weight[0] = left / std::max(variance, noise(j));
  for (std::size_t a = 0; a < partners.count; ++a) {
    blend.variant[a + 1] = partners.variant[a];
    blend.weight[a + 1] = imputed[a] - blend.weight[0] * predicted[a];
    self += blend.weight[a + 1] * link[a];
  }
  return blend;
}

float Partners::ld_score(const Combination& sum) const {
  const auto [first, end] = nearby(band_.shape, sum.variant[0]);
  std::array<float, 2 * kReach> weights{};
  for (std::size_t a = 0; a < kLanes && sum.weight[a] != 0; ++a) {
    const std::size_t k = sum.variant[a], start = band_.shape.first[k];
    const std::size_t stop = std::min<std::size_t>(end, band_.shape.end[k]);
    for (std::size_t at = std::max(first, start); at < stop; at += kBandStep) {
      for (std::size_t i = at; i < at + kBandStep; ++i)
        weights[i - first] += sum.weight[a] * static_cast<float>(band_.row(k)[i - start]);
    }
  }
  Floats squares{}, part;
  for (std::size_t at = 0; at < weights.size(); at += kLanes) {
    load(&weights[at], part);
    squares += part * part;
  }
  return total(squares) / (kBandOne * kBandOne);
}

float Partners::ld_score(std::size_t j) const {
  const std::size_t first = band_.shape.first[j], count = band_.shape.end[j] - first;
  return simd() == Simd::kPortable ? observed_squares(band_.row(j), &worth_[first], count)
                                   : observed_squares_avx2(band_.row(j), &worth_[first], count);
}

}  // namespace pgsbayes
