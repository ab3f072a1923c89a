#include "model/partners.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace pgsbayes {
namespace {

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
  contrast.variance =
      std::max(krige(band_, covariance_, {j, candidates, true, 0}, contrast), noise(j));
  for (float& weight : contrast.weight) weight = -weight;
  contrast.weight[0] = 1;
  contrast.self = own_weight(j, contrast);
  return contrast;
}

Combination Partners::blend(std::size_t j, float ridge, float& self) const {
  Combination blend;
  krige(band_, covariance_, {j, kAnywhere, false, ridge}, blend);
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
