#include "ld/consistency.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace pgsbayes {
namespace {
// Partners are sought this many variants to each side.
constexpr std::size_t kReach = 12 * kBandStep;
}  // namespace

Consistency::Consistency(const Band& band, std::vector<float> z, std::vector<float> noise,
                         std::vector<float> slack)
    : band_(band),
      z_(std::move(z)),
      noise_(std::move(noise)),
      slack_(std::move(slack)),
      peaks_(band.shape.padded_size() / kBandStep),
      worth_(band.shape.padded_size()) {
  for (std::size_t j = 0; j < z_.size(); ++j) {
    if (std::isnan(z_[j])) continue;
    peaks_[j / kBandStep] = std::max(peaks_[j / kBandStep], std::abs(z_[j]));
    worth_[j] = to_band_value(1 / std::sqrt(1 + noise_[j] + slack_[j]));
  }
}

Consistency::Neighbourhood Consistency::choose_partners(std::size_t j) const {
  const std::size_t home = j - j % kBandStep, first = band_.shape.first[j];
  const std::size_t end = std::min<std::size_t>(band_.shape.end[j], home + kReach);
  Neighbourhood best;
  std::array<int, kPartners> strengths{};
  int weakest = 4000;  // |r| of about a quarter
  const auto insert = [&](std::size_t k, int strength) {
    std::size_t at = best.partners < kPartners ? best.partners++ : kPartners - 1;
    for (; at > 0 && strengths[at - 1] < strength; --at) {
      best.variant[at] = best.variant[at - 1];
      strengths[at] = strengths[at - 1];
    }
    best.variant[at] = k;
    strengths[at] = strength;
    weakest = std::max(weakest, strengths.back());
  };
  for (std::size_t step = std::max(first, home - std::min(home, kReach)); step < end;
       step += kBandStep) {
    const std::int16_t* values = band_.row(j) + (step - first);
    std::array<std::int16_t, kBandStep> strength{};
    std::int16_t strongest = 0;
    for (std::size_t i = 0; i < kBandStep; ++i) {
      const std::int16_t size = std::max(values[i], static_cast<std::int16_t>(-values[i]));
      strength[i] = static_cast<std::int16_t>(size * worth_[step + i] >> 16);
      strongest = std::max(strongest, strength[i]);
    }
    for (std::size_t i = 0; i < kBandStep && strongest > weakest; ++i) {
      if (strength[i] > weakest && step + i != j) insert(step + i, strength[i]);
    }
  }
  best.variant[best.partners] = j;
  return best;
}

// Variants with smaller samples mostly lack the same people, so they share most of their noise.
Consistency::Neighbourhood Consistency::neighbourhood(std::size_t j) const {
  constexpr double kShared = 0.9;
  Neighbourhood near = choose_partners(j);
  for (std::size_t a = 0; a <= near.partners; ++a) {
    const std::size_t one = near.variant[a];
    double variance = 1 + noise_[one] + slack_[one];
    for (std::size_t b = 0; b < a; ++b) {
      const std::size_t other = near.variant[b];
      double value = band_.at(one, other) * (1 + kShared * std::min(noise_[one], noise_[other]));
      for (std::size_t c = 0; c < b; ++c) value -= near.factor[a][c] * near.factor[b][c];
      near.factor[a][b] = value / near.factor[b][b];
      variance -= near.factor[a][b] * near.factor[a][b];
    }
    near.factor[a][a] = std::sqrt(std::max<double>(variance, slack_[one]));
  }
  return near;
}

Consistency::Prediction Consistency::predict(std::size_t j) const {
  const Neighbourhood near = neighbourhood(j);
  std::array<double, kPartners + 1> innovation{};
  Prediction prediction{0, std::pow(near.factor[near.partners][near.partners], 2), 0};
  for (std::size_t a = 0; a <= near.partners; ++a) {
    prediction.z = 0;
    for (std::size_t b = 0; b < a; ++b) prediction.z += near.factor[a][b] * innovation[b];
    innovation[a] = (z_[near.variant[a]] - prediction.z) / near.factor[a][a];
    if (a < near.partners)
      prediction.largest = std::max<double>(prediction.largest, std::abs(z_[near.variant[a]]));
  }
  return prediction;
}

Blend Consistency::blend(std::size_t j) const {
  const Neighbourhood near = neighbourhood(j);
  // The covariance of each observed z with the full sample's z of this variant.
  std::array<double, kPartners + 1> x{};
  for (std::size_t a = 0; a <= near.partners; ++a) {
    x[a] = band_.at(j, near.variant[a]) + (a == near.partners ? slack_[j] : 0);
    for (std::size_t b = 0; b < a; ++b) x[a] -= near.factor[a][b] * x[b];
    x[a] /= near.factor[a][a];
  }
  Blend blend;
  blend.variant.fill(static_cast<std::uint32_t>(j));
  blend.self = 0;
  for (std::size_t a = near.partners + 1; a-- > 0;) {
    for (std::size_t b = a + 1; b <= near.partners; ++b) x[a] -= near.factor[b][a] * x[b];
    x[a] /= near.factor[a][a];
    blend.variant[a] = static_cast<std::uint32_t>(near.variant[a]);
    blend.weight[a] = static_cast<float>(x[a]);
    blend.self += blend.weight[a] * band_.at(j, near.variant[a]);
  }
  return blend;
}

double Consistency::peak_near(std::size_t j) const {
  const auto step = static_cast<std::ptrdiff_t>(j / kBandStep),
             reach = static_cast<std::ptrdiff_t>(kReach / kBandStep);
  const auto steps = static_cast<std::ptrdiff_t>(peaks_.size());
  return *std::max_element(peaks_.begin() + std::max<std::ptrdiff_t>(step - reach, 0),
                           peaks_.begin() + std::min(step + reach, steps));
}

// The prediction's error in SDs, or 0 if an effect of the variant itself could explain it. Such an
// effect is the error over its variance, and is seldom much larger than the z values it causes.
double Consistency::surprise(std::size_t j, double panel_people) const {
  const Prediction prediction = predict(j);
  const double z = z_[j], error = std::abs(z - prediction.z);
  const bool reversed = z * prediction.z < 0 && std::abs(prediction.z) > 0.3 * std::abs(z) &&
                        std::abs(z) > 0.3 * std::abs(prediction.z);
  if (!reversed && error / prediction.variance < 3 * std::max(std::abs(z), prediction.largest))
    return 0;
  const double panel_noise = 1 + std::pow(peak_near(j), 2) / panel_people;
  return error / std::sqrt(prediction.variance * panel_noise) * (reversed ? 1 : 0.75);
}

Consistency::Residuals Consistency::sample_residuals(std::size_t stride) const {
  Residuals residuals;
  for (std::size_t j = 0; j < z_.size(); j += stride) {
    if (worth_[j] == 0) continue;
    const Prediction prediction = predict(j);
    if (prediction.variance > 0.5) continue;
    // Strong signals are weighed down, as their own effects and the panel's noise add to the error.
    const double signal = 1 + std::pow(std::max(prediction.largest / 10, peak_near(j) / 20), 2);
    residuals.squared.push_back(std::pow(z_[j] - prediction.z, 2) / signal);
    residuals.expected.push_back(prediction.variance);
    double ld_score = 0;
    for (std::size_t k = band_.shape.first[j]; k < band_.shape.end[j]; ++k)
      ld_score += std::pow(band_.at(j, k), 2);
    residuals.ld_score.push_back(ld_score);
  }
  return residuals;
}

std::vector<bool> Consistency::contradictions(double panel_people) {
  constexpr double kLimit = 4;
  std::vector<std::pair<double, std::size_t>> suspects;
  for (std::size_t j = 0; j < z_.size(); ++j) {
    if (worth_[j] == 0) continue;
    const double found = surprise(j, panel_people);
    if (found > kLimit) suspects.emplace_back(found, j);
  }
  // A bad variant makes its partners look bad too, so the worst goes first and the rest are
  // retried.
  std::vector<bool> bad(z_.size());
  std::make_heap(suspects.begin(), suspects.end());
  while (!suspects.empty()) {
    std::pop_heap(suspects.begin(), suspects.end());
    const auto [before, j] = suspects.back();
    suspects.pop_back();
    const double now = surprise(j, panel_people);
    if (now <= kLimit) continue;
    if (now < before) {
      suspects.emplace_back(now, j);
      std::push_heap(suspects.begin(), suspects.end());
      continue;
    }
    bad[j] = true;
    worth_[j] = 0;
  }
  return bad;
}

}  // namespace pgsbayes
