#include "ld/consistency.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "support/tune.h"

namespace pgsbayes {
namespace {

constexpr std::size_t kPartners = 6, kReach = 12 * kBandStep;
constexpr std::int16_t kWeakest = 9000;  // a partner has |r| above 0.27

struct Partners {
  std::array<std::size_t, kPartners> variant{};
  std::array<int, kPartners> strength{};
  std::size_t count = 0;

  int weakest(std::size_t wanted) const { return count < wanted ? kWeakest : strength[count - 1]; }
  void insert(std::size_t k, int value, std::size_t wanted) {
    std::size_t at = count < wanted ? count++ : count - 1;
    for (; at > 0 && strength[at - 1] < value; --at) {
      variant[at] = variant[at - 1];
      strength[at] = strength[at - 1];
    }
    variant[at] = k;
    strength[at] = value;
  }
};

}  // namespace

Consistency::Consistency(const Band& band, std::vector<float> z, std::vector<float> slack,
                         double panel_people)
    : band_(band),
      z_(std::move(z)),
      slack_(std::move(slack)),
      in_play_(band.shape.padded_size()),
      panel_people_(panel_people) {
  for (std::size_t j = 0; j < z_.size(); ++j) in_play_[j] = std::isnan(z_[j]) ? 0 : -1;
}

Consistency::Prediction Consistency::predict(std::size_t j, std::size_t partners) const {
  const std::size_t home = j - j % kBandStep, first = band_.shape.first[j];
  const std::size_t end = std::min<std::size_t>(band_.shape.end[j], home + kReach);
  Partners best;
  for (std::size_t step = std::max(first, home - std::min(home, kReach)); step < end;
       step += kBandStep) {
    const std::int16_t* values = band_.row(j) + (step - first);
    std::array<std::int16_t, kBandStep> strength{};
    std::int16_t strongest = 0;
    for (std::size_t i = 0; i < kBandStep; ++i) {
      strength[i] = static_cast<std::int16_t>(
          std::max(values[i], static_cast<std::int16_t>(-values[i])) & in_play_[step + i]);
      strongest = std::max(strongest, strength[i]);
    }
    if (strongest <= best.weakest(partners)) continue;
    for (std::size_t i = 0; i < kBandStep; ++i) {
      if (strength[i] > best.weakest(partners) && step + i != j)
        best.insert(step + i, strength[i], partners);
    }
  }

  // A Cholesky factor with variant j last gives its regression on the partners.
  std::array<std::array<double, kPartners + 1>, kPartners + 1> factor{};
  std::array<double, kPartners> innovation{};
  Prediction prediction{0, 0, 0, best.count > 0 ? best.variant[0] : j};
  for (std::size_t a = 0; a <= best.count; ++a) {
    const std::size_t variant = a < best.count ? best.variant[a] : j;
    prediction.z = 0;
    prediction.variance = 1 + slack_[variant];
    for (std::size_t b = 0; b < a; ++b) {
      double value = band_.at(variant, best.variant[b]);
      for (std::size_t c = 0; c < b; ++c) value -= factor[a][c] * factor[b][c];
      factor[a][b] = value / factor[b][b];
      prediction.z += factor[a][b] * innovation[b];
      prediction.variance -= factor[a][b] * factor[a][b];
    }
    prediction.variance = std::max<double>(prediction.variance, slack_[variant]);
    if (a == best.count) break;
    factor[a][a] = std::sqrt(prediction.variance);
    innovation[a] = (z_[variant] - prediction.z) / factor[a][a];
    prediction.largest = std::max<double>(prediction.largest, std::abs(z_[variant]));
  }
  return prediction;
}

// The prediction's error in SDs, or 0 if an effect of the variant itself could explain it. Such an
// effect is the error over its variance, and is seldom much larger than the z values it causes.
double Consistency::surprise(std::size_t j, const Prediction& prediction) const {
  const double z = z_[j], error = std::abs(z - prediction.z);
  const bool reversed = z * prediction.z < 0 && std::abs(prediction.z) > 0.3 * std::abs(z) &&
                        std::abs(z) > 0.3 * std::abs(prediction.z);
  if (!reversed && error / prediction.variance < 3 * std::max(std::abs(z), prediction.largest))
    return 0;
  const double panel_noise = 1 + prediction.largest * prediction.largest / panel_people_;
  return error / std::sqrt(prediction.variance * panel_noise) * (reversed ? 1 : 0.75);
}

Consistency::Residuals Consistency::sample_residuals(std::size_t stride) const {
  Residuals residuals;
  for (std::size_t j = 0; j < z_.size(); j += stride) {
    if (in_play_[j] == 0) continue;
    const Prediction prediction = predict(j, kPartners);
    if (prediction.variance > 0.5) continue;
    // Strong signals are weighed down, as their own effects and the panel's noise add to the error.
    const double signal = 1 + std::pow(prediction.largest / 5, 2);
    residuals.squared.push_back(std::pow(z_[j] - prediction.z, 2) / signal);
    residuals.expected.push_back(prediction.variance);
  }
  return residuals;
}

std::vector<bool> Consistency::contradictions() {
  const double kLimit = tune("qc", 4);
  const auto judge = [&](std::size_t j) { return surprise(j, predict(j, kPartners)); };
  std::vector<std::pair<double, std::size_t>> suspects;
  for (std::size_t j = 0; j < z_.size(); ++j) {
    if (in_play_[j] == 0) continue;
    const double found = judge(j);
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
    const double now = judge(j);
    if (now <= kLimit) continue;
    if (now < before) {
      suspects.emplace_back(now, j);
      std::push_heap(suspects.begin(), suspects.end());
      continue;
    }
    bad[j] = true;
    in_play_[j] = 0;
  }
  return bad;
}

}  // namespace pgsbayes
