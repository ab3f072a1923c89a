#include "model/partners.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "support/parallel.h"

namespace pgsbayes {
namespace {

Stretch nearby(const BandShape& shape, std::size_t j) {
  const std::size_t home = j - j % kBandStep;
  return {std::max<std::size_t>(shape.first[j], home - std::min(home, kReach)),
          std::min<std::size_t>(shape.end[j], home + kReach)};
}

PGSBAYES_INLINE float observed_squares(const std::int16_t* __restrict row,
                                       const std::int16_t* __restrict observed, std::size_t count) {
  std::array<std::int32_t, kBandStep> sums{};
  for (std::size_t k = 0; k < count; k += kBandStep) {
    for (std::size_t i = 0; i < kBandStep; ++i) {
      const auto square = static_cast<std::int16_t>(row[k + i] * row[k + i] >> 16);
      sums[i] += static_cast<std::int16_t>(square & observed[k + i]);
    }
  }
  float sum = 0;
  for (const std::int32_t part : sums) sum += static_cast<float>(part);
  return sum * (65536 / (kBandOne * kBandOne));
}

PGSBAYES_AVX2 float observed_squares_avx2(const std::int16_t* row, const std::int16_t* observed,
                                          std::size_t count) {
  return observed_squares(row, observed, count);
}

}  // namespace

// Forward selection, as a Cholesky factorisation that pivots on the candidate which explains most
// of what is left. The strongest correlations alone would often be copies of one variant, and miss
// that it is the sum of two others.
class Partners::Kriging {
 public:
  // The target is a variant's z as it was observed, or as it would have been with only a `ridge`.
  struct Target {
    std::size_t variant;
    Stretch candidates;
    bool observed;
    float ridge;
  };

  // Fills `out` from its place `at` on, and returns the variance that is left.
  static float predict(const Partners& partners, Target target, Combination& out, std::size_t at) {
    if (simd() == Simd::kPortable) return Kriging(partners, target).run(out, at);
    return predict_avx2(partners, target, out, at);
  }

 private:
  using Column = std::array<float, 2 * kReach>;

  PGSBAYES_AVX2 static float predict_avx2(const Partners& partners, Target target, Combination& out,
                                          std::size_t at) {
    return Kriging(partners, target).run(out, at);
  }

  PGSBAYES_INLINE Kriging(const Partners& partners, Target target)
      : band_(partners.band_),
        null_(partners.covariance_),
        least_(std::max(kNegligible, null_.by_chance())),
        near_(nearby(band_.shape, target.variant)) {
    const std::size_t j = target.variant;
    const auto [first, end] = target.candidates;
    near_.first = std::max(near_.first, first - first % kLanes);
    if (end < near_.end) near_.end = ceil_div(end, kLanes) * kLanes;
    while (near_.first + kLanes <= j && !is_linked(j, near_.first)) near_.first += kLanes;
    while (near_.end - kLanes > j && !is_linked(j, near_.end - kLanes)) near_.end -= kLanes;
    size_ = near_.end - near_.first;
    for (std::size_t k = 0; k < size_; k += kLanes) {
      Floats noise, shortfall;
      load(&null_.noise[near_.first + k], noise);
      load(&null_.shortfall[near_.first + k], shortfall);
      store(1 + noise + shortfall, &variance_[k]);
    }
    left_ = target.observed ? variance_[j - near_.first] : 1 + target.ridge;
    read(j, target.observed ? null_.shared : 0, left_, covariance_);
    if (target.observed) variance_[j - near_.first] = INFINITY;
    if (!target.observed && partners.observed(j)) own_ = j - near_.first;
    for (std::size_t k = near_.first; k < first; ++k) variance_[k - near_.first] = INFINITY;
    for (std::size_t k = end; k < near_.end; ++k) variance_[k - near_.first] = INFINITY;
  }

  // Whether variant j is in LD with any of the lanes from `first`.
  PGSBAYES_INLINE bool is_linked(std::size_t j, std::size_t first) const {
    Floats value;
    widen(band_.row(j) + (first - band_.shape.first[j]), value);
    return lanes_where(value * value > least_ * kBandOne * kBandOne) != 0;
  }

  // The covariances of variant j with the candidates.
  PGSBAYES_INLINE void read(std::size_t j, float shared, float own, Column& out) const {
    const std::size_t first = band_.shape.first[j], end = band_.shape.end[j];
    const Floats lacking = Floats{} - null_.shortfall[j];
    for (std::size_t k = near_.first; k < near_.end; k += kLanes) {
      Floats value{}, both;
      if (k >= first && k < end) widen(band_.row(j) + (k - first), value);
      load(&null_.shortfall[k], both);
      both = -both;
      raise_to(both, lacking);
      store(value * (1 / kBandOne - shared / kBandOne * both), &out[k - near_.first]);
    }
    out[j - near_.first] = own;
  }

  // The low bits of each gain hold its place.
  PGSBAYES_INLINE std::size_t best() const {
    constexpr std::int32_t kPlaceBits = 511;
    Floats most{}, covariance, variance;
    Ints place{0, 1, 2, 3, 4, 5, 6, 7};
    for (std::size_t k = 0; k < size_; k += kLanes, place += kLanes) {
      load(&covariance_[k], covariance);
      load(&variance_[k], variance);
      const auto gain = reinterpret_cast<Ints>(covariance * covariance / variance);
      raise_to(most, reinterpret_cast<Floats>((gain & ~kPlaceBits) | place));
    }
    most[0] = largest(most);
    return reinterpret_cast<Ints>(most)[0] & kPlaceBits;
  }

  PGSBAYES_INLINE float run(Combination& out, std::size_t at) {
    std::array<std::size_t, kLanes> places{};
    std::array<float, kLanes> roots{};
    std::size_t count = at;
    for (; count < kLanes; ++count) {
      const std::size_t place = places[count] = own_.value_or(best());
      const float root = roots[count] = std::sqrt(variance_[place]);
      const float along = covariance_[place] / root;
      if (!std::exchange(own_, std::nullopt) && !(along * along > least_ * std::max(left_, 0.0F)))
        break;
      left_ -= along * along;
      out.variant[count] = static_cast<std::uint32_t>(near_.first + place);
      out.weight[count] = along;
      if (count + 1 == kLanes) continue;
      Column& column = factor_[count];
      read(near_.first + place, null_.shared, 0, column);
      for (std::size_t k = 0; k < size_; k += kLanes) {
        Floats value, other;
        load(&column[k], value);
        for (std::size_t a = at; a < count; ++a) {
          load(&factor_[a][k], other);
          value -= other * factor_[a][place];
        }
        store(value *= 1 / root, &column[k]);
        load(&covariance_[k], other);
        store(other - along * value, &covariance_[k]);
        load(&variance_[k], other);
        other -= value * value;
        load(&null_.noise[near_.first + k], value);
        raise_to(other, value);
        store(other, &variance_[k]);
      }
      variance_[place] = INFINITY;
    }
    for (std::size_t a = count; a-- > at;) {
      for (std::size_t b = a + 1; b < count; ++b)
        out.weight[a] -= factor_[a][places[b]] * out.weight[b];
      out.weight[a] /= roots[a];
    }
    return left_;
  }

  const Band& band_;
  const NullCovariance& null_;
  float least_;  // the share of what is left that a partner must explain
  Stretch near_;
  std::size_t size_;
  std::optional<std::size_t> own_;  // a blend first takes its own z, however noisy
  float left_;
  Column covariance_, variance_;  // of each candidate, given those that are chosen
  std::array<Column, kLanes> factor_;
};

Partners::Partners(const Band& band, NullCovariance covariance)
    : band_(band), covariance_(std::move(covariance)), observed_(band.shape.padded_size()) {
  covariance_.noise.resize(observed_.size(), INFINITY);
  covariance_.shortfall.resize(observed_.size());
  for (std::size_t j = 0; j < band.size(); ++j) set_noise(j, noise(j));
}

void Partners::set_noise(std::size_t j, float noise) {
  covariance_.noise[j] = noise;
  observed_[j] = static_cast<std::int16_t>(std::isinf(noise) ? 0 : -1);
}

Partners::Contrast Partners::contrast(std::size_t j, Stretch candidates) const {
  Contrast contrast;
  contrast.variant.fill(static_cast<std::uint32_t>(j));
  contrast.variance =
      std::max(Kriging::predict(*this, {j, candidates, true, 0}, contrast, 1), noise(j));
  for (float& weight : contrast.weight) weight = -weight;
  contrast.weight[0] = 1;
  contrast.self = own_weight(j, contrast);
  return contrast;
}

Combination Partners::blend(std::size_t j, float ridge, float& self) const {
  Combination blend;
  blend.variant.fill(static_cast<std::uint32_t>(j));
  Kriging::predict(*this, {j, kAnywhere, false, ridge}, blend, 0);
  self = own_weight(j, blend);
  return blend;
}

float Partners::own_weight(std::size_t j, const Combination& sum) const {
  float weight = 0;
  for (std::size_t a = 0; a < kLanes; ++a) weight += sum.weight[a] * band_.at(j, sum.variant[a]);
  return weight;
}

float Partners::ld_score(const Contrast& sum) const {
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
  const float least = covariance_.by_chance() * sum.variance * kBandOne * kBandOne;
  Floats squares{}, part;
  for (std::size_t at = 0; at < weights.size(); at += kLanes) {
    load(&weights[at], part);
    part *= part;
    squares += reinterpret_cast<Floats>(reinterpret_cast<Ints>(part) & (part > least));
  }
  return total(squares) / (kBandOne * kBandOne);
}

float Partners::ld_score(std::size_t j) const {
  const std::size_t first = band_.shape.first[j], count = band_.shape.end[j] - first;
  return simd() == Simd::kPortable ? observed_squares(band_.row(j), &observed_[first], count)
                                   : observed_squares_avx2(band_.row(j), &observed_[first], count);
}

}  // namespace pgsbayes
