#include "model/joint.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "model/chain.h"
#include "model/prior_sampler.h"

namespace pgsbayes {
namespace {

constexpr std::size_t kChains = 2;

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
    for (std::size_t sweep = 0; sweep < sweeps; ++sweep) {
      const double done = static_cast<double>(sweep) / static_cast<double>(sweeps);
      parallel_for(chains_.size(), {workers.threads, [&](double) { workers.poll(done); }},
                   [&](std::size_t task, std::size_t /*worker*/) { advance(task, sweep); });
      for (std::size_t c = 0; c < kChains; ++c) update_prior(c, sweep);
    }
    result_.agreement = agreement(workers);
    if (result_.prior.share.size() == 1) {
      const PriorState mean_prior = as_state(result_.prior);
      parallel_for(chains_.size(), workers, [&](std::size_t task, std::size_t /*worker*/) {
        chains_[task].solve_mean(mean_prior, options_.sweeps);
      });
    }
    parallel_for(segments_.size(), workers,
                 [&](std::size_t s, std::size_t /*worker*/) { summarise(s); });
    return std::move(result_);
  }

 private:
  void advance(std::size_t task, std::size_t sweep) {
    Chain& chain = chains_[task];
    const PriorState& prior = priors_[task % kChains].state();
    const std::size_t thinning = options_.sweeps / options_.draws;
    if (factors_[task % kChains] != 1) chain.rescale(factors_[task % kChains]);

    if (sweep < options_.burn_in) {
      chain.sweep(prior, Chain::Keep::kNothing);
    } else if ((sweep - options_.burn_in + 1) % thinning != 0) {
      chain.sweep(prior, Chain::Keep::kMean);
    } else {
      chain.sweep(prior, Chain::Keep::kEverything);
      keep_draw(task, (sweep - options_.burn_in) / thinning);
    }
    counts_[task] = chain.count(prior);
  }

  void keep_draw(std::size_t task, std::size_t draw) {
    const std::size_t size = segments_[task / kChains].z.size();
    float* out = result_.segments[task / kChains].draws.data() +
                 (task % kChains * options_.draws + draw) * size;
    for (std::size_t j = 0; j < size; ++j) out[j] = chains_[task].effect(j);
  }

  void update_prior(std::size_t chain, std::size_t sweep) {
    EffectCounts total;
    for (std::size_t task = chain; task < counts_.size(); task += kChains)
      add_counts(counts_[task], total);
    factors_[chain] = priors_[chain].update(total, 4 * sweep < 3 * options_.burn_in ? 2 : 0);
    if (sweep < options_.burn_in) return;
    const double weight = 1 / static_cast<double>(kChains * options_.sweeps);
    priors_[chain].add_to(result_.prior, weight);
    result_.explained += weight * total.explained;
  }

  // The correlation of the chains' scores is a'Rb / sqrt(a'Ra b'Rb), for their means a and b.
  double agreement(const Workers& workers) const {
    std::vector<std::array<double, kChains>> products(chains_.size());
    parallel_for(chains_.size(), workers, [&](std::size_t task, std::size_t /*worker*/) {
      const std::vector<float> implied =
          segments_[task / kChains].band.times(chains_[task].mean_totals());
      for (std::size_t c = 0; c < kChains; ++c) {
        const std::vector<double>& other = chains_[task - task % kChains + c].mean_totals();
        products[task][c] = std::inner_product(other.begin(), other.end(), implied.begin(), 0.0);
      }
    });
    double aa = 0, ab = 0, bb = 0;
    for (std::size_t task = 0; task < products.size(); task += kChains) {
      aa += products[task][0];
      ab += products[task][1];
      bb += products[task + 1][1];
    }
    return aa * bb > 0 ? ab / std::sqrt(aa * bb) : 1;
  }

  void summarise(std::size_t s) {
    const Chain &one = chains_[kChains * s], &two = chains_[kChains * s + 1];
    const auto sweeps = static_cast<double>(kChains * options_.sweeps),
               draws = static_cast<double>(kChains * options_.draws);
    SegmentPosterior& out = result_.segments[s];
    for (std::size_t j = 0; j < segments_[s].z.size(); ++j) {
      out.mean.push_back((one.mean_totals()[j] + two.mean_totals()[j]) / sweeps);
      const Chain::Details &x = one.detail_totals()[j], &y = two.detail_totals()[j];
      out.sd.push_back(std::sqrt(
          std::max(0.0, (x.square + y.square) / draws - std::pow((x.mean + y.mean) / draws, 2))));
      out.kappa.push_back(std::min(1.0, (x.kappa + y.kappa) / draws));
      out.inclusion.push_back(std::min(1.0, (x.inclusion + y.inclusion) / draws));
      out.positive.push_back(std::min(1.0, (x.positive + y.positive) / draws));
    }
    const std::vector<float> marginal = segments_[s].band.times(out.mean);
    out.marginal.assign(marginal.begin(), marginal.end());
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
