#include "model/kriging.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "support/parallel.h"

namespace pgsbayes {
namespace {

// Forward selection, as a Cholesky factorisation that pivots on the candidate which explains most
// of what is left. The strongest correlations alone would often be copies of one variant, and miss
// that it is the sum of two others.
class Kriging {
 public:
  PGSBAYES_INLINE Kriging(const Band& band, const NullCovariance& null, Kriged target)
      : band_(band),
        null_(null),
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
    if (!target.observed && !std::isinf(null_.noise[j])) own_ = j - near_.first;
    for (std::size_t k = near_.first; k < first; ++k) variance_[k - near_.first] = INFINITY;
    for (std::size_t k = end; k < near_.end; ++k) variance_[k - near_.first] = INFINITY;
  }

  // Fills `out` from its place `at` on.
  PGSBAYES_INLINE float run(Combination& out, std::size_t at) {
    std::array<std::size_t, kLanes> places{};
    std::array<float, kLanes> roots{};
    std::size_t count = at;
    for (; count < kLanes; ++count) {
      const std::size_t place = places[count] = own_ ? *own_ : best();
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

 private:
  using Column = std::array<float, 2 * kReach>;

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

PGSBAYES_AVX2 float krige_avx2(const Band& band, const NullCovariance& null, Kriged target,
                               Combination& out, std::size_t at) {
  return Kriging(band, null, target).run(out, at);
}

}  // namespace

Stretch nearby(const BandShape& shape, std::size_t j) {
  const std::size_t home = j - j % kBandStep;
  return {std::max<std::size_t>(shape.first[j], home - std::min(home, kReach)),
          std::min<std::size_t>(shape.end[j], home + kReach)};
}

float krige(const Band& band, const NullCovariance& null, Kriged target, Combination& out) {
  out.variant.fill(static_cast<std::uint32_t>(target.variant));
  const std::size_t at = target.observed ? 1 : 0;
  if (simd() == Simd::kPortable) return Kriging(band, null, target).run(out, at);
  return krige_avx2(band, null, target, out, at);
}

}  // namespace pgsbayes
