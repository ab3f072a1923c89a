#include "model/screen.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <queue>
#include <utility>

#include "ld/taper.h"

namespace pgsbayes {
namespace {

// The part of a contrast's variance that grows with the partners' signal.
struct SignalTerms {
  float peak = 0;  // their largest z^2
  float doubt = 0;

  SignalTerms(const Combination& contrast, const Estimates& estimates) {
    for (std::size_t a = 0; a < kLanes && contrast.weight[a] != 0; ++a) {
      const std::size_t k = contrast.variant[a];
      if (a > 0) peak = std::max(peak, estimates.z[k] * estimates.z[k]);
      doubt += contrast.weight[a] * contrast.weight[a] * estimates.doubt[k];
    }
    doubt *= peak;
  }
};

double log_normal(double x, double variance) {
  return -(x * x / variance + std::log(variance)) / 2;
}

}  // namespace

std::vector<ContrastTerms> sample_contrasts(const Band& band, const Estimates& estimates,
                                            std::size_t stride) {
  const Partners partners(band, estimates.covariance);
  std::vector<ContrastTerms> sample;
  for (std::size_t j = 0; j < band.size(); j += stride) {
    if (!partners.observed(j)) continue;
    const Partners::Contrast contrast = partners.contrast(j);
    std::array<float, kTerms> terms{};
    for (std::size_t a = 0; a < kLanes && contrast.weight[a] != 0; ++a) {
      const std::size_t k = contrast.variant[a];
      terms[kMisfit] += contrast.weight[a] * contrast.weight[a];
      terms[kPanel] += contrast.weight[a] * contrast.weight[a] * partners.noise(k);
      for (std::size_t b = 0; b < a; ++b) {
        const std::size_t other = contrast.variant[b];
        terms[kUnshared] -= 2 * contrast.weight[a] * contrast.weight[b] * band.at(k, other) *
                            std::min(partners.shortfall(k), partners.shortfall(other));
      }
    }
    const float unshared = (1 - estimates.covariance.shared) * terms[kUnshared];
    terms[kSampling] = std::max(contrast.variance - terms[kPanel] - unshared, 0.0F);
    const SignalTerms signal(contrast, estimates);
    terms[kSignal] = partners.ld_score(contrast);
    terms[kLeak] = std::max(contrast.self, 0.0F) * signal.peak;
    terms[kDoubt] = signal.doubt;
    sample.push_back({contrast, estimates.z[j], contrast.of(estimates.z.data()), terms});
  }
  return sample;
}

// A variant's own effect shows in its contrast, and is taken to be about as large as its z. An
// outlying z is as likely to be anywhere within the sizes of itself and its prediction.
States infer_state(double z, double value, double self, double variance, const States& shares) {
  const double predicted = z - value, with_effect = variance + self * self * z * z;
  const auto sound = [&](double x) {
    return std::max(log_normal(x, variance), log_normal(x, with_effect) + std::log(0.5));
  };
  States states{sound(value), sound(z + predicted),
                log_normal(value, variance + z * z + predicted * predicted)};
  const double top = *std::max_element(states.begin(), states.end());
  double sum = 0;
  for (std::size_t k = 0; k < states.size(); ++k)
    sum += states[k] = shares[k] * std::exp(states[k] - top);
  for (double& chance : states) chance /= sum;
  return states;
}

Screened screen(const Band& band, const Estimates& estimates, const Errors& errors) {
  Partners partners(band, estimates.covariance);
  Screened result{std::vector<float>(band.size()),
                  std::vector<float>(band.size()),
                  {},
                  std::vector<float>(band.size())};
  std::vector<float>& ld_score = result.ld_score;
  // Gives the contrast's square over its variance, or 0 if the variant is surely sound.
  const auto judge = [&](std::size_t j) {
    const Partners::Contrast contrast = partners.contrast(j);
    const SignalTerms signal(contrast, estimates);
    const float value = contrast.of(estimates.z.data());
    float variance = errors.scale * contrast.variance + errors.doubt * signal.doubt +
                     errors.leak * std::max(contrast.self, 0.0F) * signal.peak;
    result.chance_bad[j] = 0;
    // Within two SDs a variant is sound, which spares most of them the rest.
    if (value * value > 4 * variance) {
      variance += errors.signal * partners.ld_score(contrast);
      const States states =
          infer_state(estimates.z[j], value, contrast.self, variance, errors.shares);
      result.chance_bad[j] = static_cast<float>(1 - states[0]);
    }
    result.excess[j] =
        (result.chance_bad[j] * value * value + errors.doubt * estimates.doubt[j] * signal.peak) /
        errors.scale;
    return result.chance_bad[j] < 0.05F ? 0 : value * value / variance;
  };

  // A bad variant makes its partners look bad too, so the worst goes first and the rest are
  // judged again without it.
  std::priority_queue<std::pair<float, std::size_t>> suspects;
  std::vector<double> before(band.size() + 1);
  for (std::size_t j = 0; j < band.size(); ++j) {
    if (!partners.observed(j)) continue;
    ld_score[j] = partners.ld_score(j);
    if (const float surprise = judge(j); surprise > 0) suspects.emplace(surprise, j);
  }
  while (!suspects.empty()) {
    const auto [at_first, j] = suspects.top();
    suspects.pop();
    const float surprise = judge(j);
    if (surprise == 0) continue;
    if (surprise < at_first) {
      suspects.emplace(surprise, j);
    } else {
      partners.set_noise(j, partners.noise(j) + result.excess[j]);
    }
  }

  for (std::size_t j = 0; j < band.size(); ++j) {
    const double z = estimates.z[j], noise = errors.scale * (1 + partners.shortfall(j));
    before[j + 1] = before[j] + (ld_score[j] > 0 ? (z * z - noise) / ld_score[j] : 0);
  }
  // An error in a correlation matters in proportion to the effects at its other end, and to the
  // square of the taper.
  for (std::size_t j = 0; j < band.size(); ++j) {
    const std::size_t end = std::min<std::size_t>(band.shape.end[j], band.size());
    const double in_row = std::max(before[end] - before[band.shape.first[j]], 0.0);
    result.signal.push_back(static_cast<float>(kBohmanSquares * in_row));
  }
  result.total_signal = before.back();
  return result;
}

}  // namespace pgsbayes
