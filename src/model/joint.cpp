#include "model/joint.h"

#include <algorithm>
#include <cmath>
#include <functional>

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
    if (result_.prior.share.size() == 1) {
      std::seed_seq unused;
      const PriorState mean_prior = PriorSampler(result_.prior, unused).state();
      parallel_for(chains_.size(), workers, [&](std::size_t task, std::size_t /*worker*/) {
        chains_[task].solve_mean(mean_prior, options_.sweeps);
      });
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
