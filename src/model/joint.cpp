#include "model/joint.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>

#include "model/chain.h"
#include "support/tune.h"

namespace pgsbayes {
namespace {

constexpr std::size_t kChains = 2;

// Sweeps between two updates of the prior. The second finds its rows of the band in cache.
#define kRound static_cast<std::size_t>(tune("round", 2))

// A chain's prior, and the random numbers that update it.
class PriorSampler {
 public:
  PriorSampler(const JointPrior& prior, std::seed_seq& seed) : prior_(prior), random_(seed) {
    for (std::size_t k = 0; k < kComponents; ++k) {
      const bool used = k < prior.share.size();
      state_.share[k] = used ? static_cast<float>(prior.share[k]) : 0;
      state_.variance[k] = static_cast<float>(used ? prior.variance[k] : prior.variance.back());
    }
    // The widest component must have a share, as the others' likelihoods are relative to its own.
    if (prior.share.size() > 1)
      std::swap(state_.share[prior.share.size() - 1], state_.share.back());
    state_.alpha = static_cast<float>(prior.alpha);
  }

  const PriorState& state() const { return state_; }

  // Returns the factor by which the effects must be multiplied.
  float update(const EffectCounts& counts) {
    if (prior_.learn_shares) draw_shares(counts);
    if (prior_.learn_alpha) draw_alpha(counts);
    return prior_.least_scale > 0 ? draw_scale(counts) : 1;
  }

  void add_to(JointPrior& total, double weight) const {
    for (std::size_t k = 0; k < total.share.size(); ++k) {
      total.share[k] += weight * state_.share[slot(k)];
      total.variance[k] += weight * state_.variance[slot(k)];
    }
    total.alpha += weight * state_.alpha;
  }

 private:
  std::size_t slot(std::size_t k) const {
    return k > 0 && k + 1 == prior_.share.size() ? kComponents - 1 : k;
  }

  void draw_shares(const EffectCounts& counts) {
    double sum = 0;
    for (std::size_t k = 0; k < prior_.share.size(); ++k) {
      const double drawn =
          std::gamma_distribution<double>(tune("dir", 1) + counts.members[slot(k)])(random_);
      state_.share[slot(k)] = static_cast<float>(std::max(drawn, 1e-3));
      sum += state_.share[slot(k)];
    }
    for (float& share : state_.share) share /= static_cast<float>(sum);
  }

  // On a grid, under the prior that alpha_log_prior() in R states.
  void draw_alpha(const EffectCounts& counts) {
    std::array<double, 81> chance{};
    const auto alpha_at = [](std::size_t i) { return -1.5 + static_cast<double>(i) / 40; };
    for (std::size_t i = 0; i < chance.size(); ++i) chance[i] = -2 * std::pow(alpha_at(i) + 0.5, 2);
    for (std::size_t bin = 0; bin < kHetBins; ++bin) {
      if (counts.nonzero[bin] == 0) continue;
      const double ratio = std::exp((alpha_at(0) - alpha_at(1)) * bin_log_het(bin));
      double squares = counts.squares[bin] * std::exp(-alpha_at(0) * bin_log_het(bin));
      for (std::size_t i = 0; i < chance.size(); ++i, squares *= ratio) {
        chance[i] -= (counts.nonzero[bin] * alpha_at(i) * bin_log_het(bin) + squares) / 2;
      }
    }
    const double top = *std::max_element(chance.begin(), chance.end());
    for (double& value : chance) value = std::exp(value - top);
    state_.alpha = static_cast<float>(
        alpha_at(std::discrete_distribution<std::size_t>(chance.begin(), chance.end())(random_)));
  }

  // Two steps, of which the first mixes well when the data are strong and the second when they are
  // weak: the variance given the effects, then a factor on the effects and their SD together.
  float draw_scale(const EffectCounts& counts) {
    double count = 0, squares = 0;
    for (std::size_t bin = 0; bin < kHetBins; ++bin) {
      count += counts.nonzero[bin];
      squares += counts.squares[bin] * std::exp(-state_.alpha * bin_log_het(bin));
    }
    scale_ = std::max(prior_.least_scale,
                      scale_ * squares /
                          std::chi_squared_distribution<double>(std::max(count - 1, 1.0))(random_));
    double factor =
        (counts.uz + std::normal_distribution<double>()(random_) * std::sqrt(counts.uru)) /
        counts.uru;
    if (!(factor > std::sqrt(prior_.least_scale / scale_)))
      factor = std::sqrt(prior_.least_scale / scale_);
    scale_ *= factor * factor;
    state_.variance.fill(static_cast<float>(scale_ * prior_.variance[0]));
    return static_cast<float>(factor);
  }

  const JointPrior& prior_;
  std::mt19937_64 random_;
  PriorState state_;
  double scale_ = 1;
};

void add_counts(const EffectCounts& part, EffectCounts& total) {
  const auto add = [](const auto& from, auto& to) {
    std::transform(from.begin(), from.end(), to.begin(), to.begin(), std::plus<>());
  };
  add(part.members, total.members);
  add(part.nonzero, total.nonzero);
  add(part.squares, total.squares);
  total.uz += part.uz;
  total.uru += part.uru;
  total.explained += part.explained;
}

// Given the prior, segments are independent: each pair of a segment and a chain is a task.
class Sampler {
 public:
  Sampler(const std::vector<Segment>& segments, const JointPrior& prior,
          const SamplerOptions& options)
      : segments_(segments), options_(options), counts_(kChains * segments.size()) {
    for (std::uint32_t c = 0; c < kChains; ++c) {
      std::seed_seq seed{options.seed, c};
      priors_.emplace_back(prior, seed);
    }
    for (std::uint32_t task = 0; task < counts_.size(); ++task) {
      std::seed_seq seed{options.seed, task, 0U};
      chains_.emplace_back(segments[task / kChains], options.panel_noise, seed);
      chains_.back().start(priors_[task % kChains].state());
    }
    result_.prior.share.resize(prior.share.size());
    result_.prior.variance.resize(prior.share.size());
    result_.segments.resize(segments.size());
    for (std::size_t s = 0; s < segments.size(); ++s)
      result_.segments[s].draws.resize(segments[s].z.size() * kChains * options.draws);
  }

  JointPosterior run(const Workers& workers) {
    const std::size_t sweeps = options_.burn_in + options_.sweeps;
    for (std::size_t first = 0; first < sweeps; first += kRound) {
      const double done = static_cast<double>(first) / static_cast<double>(sweeps);
      parallel_for(chains_.size(), {workers.threads, [&](double) { workers.poll(done); }},
                   [&](std::size_t task, std::size_t /*worker*/) { advance(task, first); });
      for (std::size_t c = 0; c < kChains; ++c) update_prior(c, first >= options_.burn_in);
    }
    std::vector<std::array<double, 3>> products(segments_.size());
    parallel_for(segments_.size(), workers,
                 [&](std::size_t s, std::size_t /*worker*/) { products[s] = summarise(s); });
    std::array<double, 3> sums{};
    for (const auto& product : products) {
      for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += product[i];
    }
    if (sums[0] * sums[1] > 0) result_.agreement = sums[2] / std::sqrt(sums[0] * sums[1]);
    return std::move(result_);
  }

 private:
  void advance(std::size_t task, std::size_t first) {
    Chain& chain = chains_[task];
    const PriorState& prior = priors_[task % kChains].state();
    const std::size_t thinning = options_.sweeps / options_.draws;
    if (factors_[task % kChains] != 1) chain.rescale(factors_[task % kChains]);
    for (std::size_t sweep = first; sweep < first + kRound; ++sweep) {
      if (sweep < options_.burn_in) {
        chain.sweep(prior, Chain::Keep::kNothing);
      } else if ((sweep - options_.burn_in + 1) % thinning != 0) {
        chain.sweep(prior, Chain::Keep::kMean);
      } else {
        chain.sweep(prior, Chain::Keep::kEverything);
        keep_draw(task, (sweep - options_.burn_in) / thinning);
      }
    }
    counts_[task] = chain.count(prior);
  }

  void keep_draw(std::size_t task, std::size_t draw) {
    const std::size_t size = segments_[task / kChains].z.size();
    float* out = result_.segments[task / kChains].draws.data() +
                 (task % kChains * options_.draws + draw) * size;
    for (std::size_t j = 0; j < size; ++j) out[j] = chains_[task].effect(j);
  }

  void update_prior(std::size_t chain, bool keep) {
    EffectCounts total;
    for (std::size_t task = chain; task < counts_.size(); task += kChains)
      add_counts(counts_[task], total);
    factors_[chain] = priors_[chain].update(total);
    if (!keep) return;
    const double weight =
        static_cast<double>(kRound) / static_cast<double>(kChains * options_.sweeps);
    priors_[chain].add_to(result_.prior, weight);
    result_.explained += weight * total.explained;
  }

  // Returns a'Ra, b'Rb and a'Rb for the means a and b of the two chains.
  std::array<double, 3> summarise(std::size_t s) {
    const Band& band = segments_[s].band;
    const Chain &one = chains_[kChains * s], &two = chains_[kChains * s + 1];
    const auto sweeps = static_cast<double>(options_.sweeps),
               draws = static_cast<double>(kChains * options_.draws);
    std::vector<float> ra(band.shape.padded_size()), rb(ra.size());
    for (std::size_t j = 0; j < band.size(); ++j) {
      if (std::isnan(segments_[s].z[j])) continue;
      band.add_column(j, static_cast<float>(one.mean_totals()[j] / sweeps), ra.data());
      band.add_column(j, static_cast<float>(two.mean_totals()[j] / sweeps), rb.data());
    }
    SegmentPosterior& out = result_.segments[s];
    std::array<double, 3> products{};
    for (std::size_t j = 0; j < band.size(); ++j) {
      const double a = one.mean_totals()[j] / sweeps, b = two.mean_totals()[j] / sweeps;
      products = {products[0] + a * ra[j], products[1] + b * rb[j], products[2] + a * rb[j]};
      const Chain::Details &x = one.detail_totals()[j], &y = two.detail_totals()[j];
      out.mean.push_back((a + b) / 2);
      out.marginal.push_back((ra[j] + rb[j]) / 2);
      out.sd.push_back(std::sqrt(
          std::max(0.0, (x.square + y.square) / draws - std::pow((x.mean + y.mean) / draws, 2))));
      out.kappa.push_back(std::min(1.0, (x.kappa + y.kappa) / draws));
      out.inclusion.push_back(std::min(1.0, (x.inclusion + y.inclusion) / draws));
      out.positive.push_back(std::min(1.0, (x.positive + y.positive) / draws));
    }
    return products;
  }

  const std::vector<Segment>& segments_;
  SamplerOptions options_;
  std::vector<PriorSampler> priors_;
  std::vector<Chain> chains_;
  std::vector<EffectCounts> counts_;
  std::array<float, kChains> factors_{1, 1};
  JointPosterior result_;
};

}  // namespace

JointPosterior sample_joint(const std::vector<Segment>& segments, const JointPrior& prior,
                            const SamplerOptions& options, const Workers& workers) {
  return Sampler(segments, prior, options).run(workers);
}

}  // namespace pgsbayes
