#include "model/prior_sampler.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pgsbayes {
namespace {

// The widest component takes the last slot, as the others' likelihoods are relative to that one's.
std::size_t slot(const JointPrior& prior, std::size_t component) {
  return component + 1 == prior.share.size() ? kComponents - 1 : component;
}

}  // namespace

PriorState as_state(const JointPrior& prior) {
  PriorState state;
  state.variance.fill(static_cast<float>(prior.variance.back()));
  for (std::size_t k = 0; k < prior.share.size(); ++k) {
    state.share[slot(prior, k)] = static_cast<float>(prior.share[k]);
    state.variance[slot(prior, k)] = static_cast<float>(prior.variance[k]);
  }
  state.alpha = static_cast<float>(prior.alpha);
  return state;
}

PriorSampler::PriorSampler(const JointPrior& prior, std::seed_seq& seed)
    : prior_(prior), random_(seed), state_(as_state(prior)) {}

float PriorSampler::update(const EffectCounts& counts, double haste) {
  if (prior_.learn_shares) draw_shares(counts, haste);
  if (!prior_.alphas.empty()) draw_alpha(counts);
  return prior_.least_scale > 0 ? draw_scale(counts) : 1;
}

void PriorSampler::add_to(JointPrior& total, double weight) const {
  for (std::size_t k = 0; k < total.share.size(); ++k) {
    total.share[k] += weight * state_.share[slot(prior_, k)];
    total.variance[k] += weight * state_.variance[slot(prior_, k)];
  }
  total.alpha += weight * state_.alpha;
}

// A large share moves little in one step, as its members were drawn under it. While the chain burns
// in, `haste` carries it further in the same direction.
void PriorSampler::draw_shares(const EffectCounts& counts, double haste) {
  constexpr double kPseudoCount = 0.2;  // under 1, as most traits need only some components
  const double variants = std::accumulate(counts.members.begin(), counts.members.end(), 0.0);
  float sum = 0;
  for (std::size_t k = 0; k < prior_.share.size(); ++k) {
    float& share = state_.share[slot(prior_, k)];
    const double members = counts.members[slot(prior_, k)];
    double drawn = std::gamma_distribution<double>(kPseudoCount + members)(random_);
    if (k > 0 && members > 30)
      drawn *= std::pow(std::clamp(members / (variants * share), 0.8, 1.25), haste);
    share = static_cast<float>(std::max(drawn, 1e-3));
    sum += share;
  }
  for (float& share : state_.share) share /= sum;
}

void PriorSampler::draw_alpha(const EffectCounts& counts) {
  const std::vector<double>& alphas = prior_.alphas;
  std::vector<double> chance = prior_.alpha_log_prior;
  for (std::size_t bin = 0; bin < kHetBins; ++bin) {
    if (counts.nonzero[bin] == 0) continue;
    const double ratio = std::exp((alphas[0] - alphas[1]) * bin_log_het(bin));
    double squares = counts.squares[bin] * std::exp(-alphas[0] * bin_log_het(bin));
    for (std::size_t i = 0; i < chance.size(); ++i) {
      chance[i] -= (counts.nonzero[bin] * alphas[i] * bin_log_het(bin) + squares) / 2;
      squares *= ratio;
    }
  }
  const double top = *std::max_element(chance.begin(), chance.end());
  if (!std::isfinite(top)) return;  // the effects have diverged, which the caller will find
  for (double& value : chance) value = std::exp(value - top);
  std::discrete_distribution<std::size_t> pick(chance.begin(), chance.end());
  state_.alpha = static_cast<float>(alphas[pick(random_)]);
}

// Two steps, of which the first mixes well when the data are strong and the second when they are
// weak: the variance given the effects, then a factor on the effects and their SD together.
float PriorSampler::draw_scale(const EffectCounts& counts) {
  const double count = std::accumulate(counts.nonzero.begin(), counts.nonzero.end(), 0.0);
  const double squares = std::accumulate(counts.squares.begin(), counts.squares.end(), 0.0);
  const double spread = std::chi_squared_distribution<double>(std::max(count - 1, 1.0))(random_);
  scale_ = std::max(prior_.least_scale, scale_ * squares / spread);
  const double drawn =
      (counts.uz + std::normal_distribution<double>()(random_) * std::sqrt(counts.uru)) /
      counts.uru;
  const double factor = std::max(std::sqrt(prior_.least_scale / scale_), drawn);
  scale_ *= factor * factor;
  state_.variance.fill(static_cast<float>(scale_ * prior_.variance[0]));
  return static_cast<float>(factor);
}

}  // namespace pgsbayes
