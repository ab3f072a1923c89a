#include "model/posterior.h"

#include <algorithm>
#include <cmath>

#include "model/draws.h"

namespace pgsbayes {
namespace {

// A region stops at this many times its first run of sweeps, converged or not.
constexpr double kLongestRun = 16;

// The effects of the variants that have one.
struct Draw {
  std::vector<std::uint32_t> variants;
  std::vector<float> effects;
};

class RegionSampler {
 public:
  RegionSampler(const Target& target, Chain* chains)
      : target_(target),
        region_(target.region),
        studies_(region_.studies.size()),
        chains_(chains),
        totals_(kChains, Totals(region_.size(), studies_)),
        marginals_(studies_),
        summary_{std::vector<Variances>(studies_)} {}

  void draw(std::size_t draws) {
    for (std::size_t c = 0; c < kChains; ++c) {
      for (std::size_t k = 0; k < draws / kChains; ++k) {
        sweep(target_, chains_[c], {nullptr, &totals_[c], false});
        sweep(target_, chains_[c], {nullptr, &totals_[c], true});
        keep(chains_[c], 1 / static_cast<double>(draws));
      }
    }
    summary_.sweeps = 2 * draws / kChains;
  }

  void solve_means() {
    const auto sweeps = static_cast<double>(summary_.sweeps);
    for (std::size_t c = 0; c < kChains; ++c) {
      for (double& total : totals_[c].mean) total /= sweeps;
      solve_mean(target_, chains_[c], totals_[c].mean, summary_.sweeps / 10);
      for (double& total : totals_[c].mean) total *= sweeps;
    }
  }

  // Monte Carlo error falls as 1 / sweeps, which tells how many more are needed. Where the GWAS
  // says next to nothing, the error is judged against a tenth of the effects' own variance.
  void converge(std::size_t reported, double tolerance) {
    const double most = kLongestRun * static_cast<double>(summary_.sweeps);
    while (true) {
      double excess = 0;
      for (std::size_t s = 0; s < reported; ++s) {
        const Variances& found = compare_chains(s);
        const double allowed = tolerance * std::max(found.score, found.explained / 10);
        if (allowed > 0) excess = std::max(excess, found.monte_carlo / allowed);
      }
      const auto done = static_cast<double>(summary_.sweeps);
      if (!(excess > 1) || done >= most) return;
      const auto more = static_cast<std::size_t>(std::min(done * (excess - 0.75), most - done));
      for (std::size_t c = 0; c < kChains; ++c) {
        for (std::size_t k = 0; k < more; ++k)
          sweep(target_, chains_[c], {nullptr, &totals_[c], false});
      }
      summary_.sweeps += more;
    }
  }

  RegionSummary write(const PosteriorArrays& out) {
    const auto draws = static_cast<double>(draws_.size());
    const Totals &one = totals_[0], &two = totals_[1];
    for (std::size_t j = 0; j < region_.size(); ++j) {
      const std::int32_t index = region_.index[j];
      if (index < 0) continue;
      const Totals::Chances &x = one.first_study[j], &y = two.first_study[j];
      out.kappa[index] = std::min(1.0, (x.kappa + y.kappa) / draws);
      out.inclusion[index] = std::min(1.0, (x.inclusion + y.inclusion) / draws);
      out.positive[index] = std::min(out.inclusion[index], (x.positive + y.positive) / draws);
      const double odds = target_.variants.odds[j] * target_.prior.total_odds;
      out.prior_inclusion[index] = odds / (1 + odds);
    }
    for (std::size_t s = 0; s < out.studies.size(); ++s) write_study(s, out.studies[s]);
    return summary_;
  }

 private:
  double mean(std::size_t j, std::size_t s) const {
    const std::size_t at = j * studies_ + s;
    return (totals_[0].mean[at] + totals_[1].mean[at]) /
           static_cast<double>(kChains * summary_.sweeps);
  }

  void keep(const Chain& chain, double weight) {
    Draw& draw = draws_.emplace_back();
    for (std::uint32_t j = 0; j < region_.size(); ++j) {
      if (chain.has_effect[j] == 0) continue;
      draw.variants.push_back(j);
      for (std::size_t s = 0; s < studies_; ++s) {
        const Region::Study& study = region_.studies[s];
        const float effect = draw.effects.emplace_back(chain.effects[j * studies_ + s]);
        const std::int32_t row = study.row[j];
        if (row < 0) continue;
        summary_.variances[s].explained +=
            weight * effect * study.unit[j] * (study.evidence.z[row] - chain.residuals[s][row]);
      }
    }
  }

  // The variance of a score is u'Ru in the panel, and more in a cohort whose genotypes differ from
  // it. Without that part, chains could disagree on large effects that cancel only in the panel.
  const Variances& compare_chains(std::size_t s) {
    const Region::Study& study = region_.studies[s];
    const std::size_t rows = study.evidence.z.size();
    std::vector<float> sum(rows), gap(rows), linked_gap(rows);
    std::vector<float>& linked_sum = marginals_[s];
    linked_sum.assign(rows, 0);
    for (std::size_t j = 0; j < region_.size(); ++j) {
      const std::int32_t row = study.row[j];
      if (row < 0) continue;
      const double first = totals_[0].mean[j * studies_ + s] / static_cast<double>(summary_.sweeps);
      sum[row] = static_cast<float>(mean(j, s) * study.unit[j]);
      gap[row] = static_cast<float>(first * study.unit[j]) - sum[row];
      if (sum[row] == 0 && gap[row] == 0) continue;
      target_.bands[s]->add_column(row, sum[row], linked_sum.data());
      target_.bands[s]->add_column(row, gap[row], linked_gap.data());
    }
    Variances& variances = summary_.variances[s];
    variances.score = variances.monte_carlo = 0;
    for (std::size_t row = 0; row < rows; ++row) {
      variances.score += sum[row] * linked_sum[row];
      variances.monte_carlo +=
          gap[row] * (linked_gap[row] + study.evidence.mismatch[row] * gap[row]);
    }
    return variances;
  }

  void write_study(std::size_t s, const PosteriorArrays::Study& out) const {
    const Region::Study& study = region_.studies[s];
    const auto draws = static_cast<double>(draws_.size());
    const auto place = [&](std::size_t j, std::size_t draw) {
      return out.draws + (region_.index[j] * draws_.size() + draw) * kDrawBytes;
    };
    for (std::size_t j = 0; j < region_.size(); ++j) {
      const std::int32_t index = region_.index[j];
      if (index < 0) continue;
      const Totals::Moments &x = totals_[0].moments[j * studies_ + s],
                            &y = totals_[1].moments[j * studies_ + s];
      const double variance =
          (x.second + y.second) / draws - std::pow((x.first + y.first) / draws, 2);
      const double weight = out.mean[index] = mean(j, s) * out.scale;
      out.sd[index] = std::sqrt(std::max(variance, 0.0)) * out.scale;
      out.marginal[index] =
          study.row[j] < 0 ? weight : marginals_[s][study.row[j]] / study.unit[j] * out.scale;
      std::uint8_t* first = place(j, 0);
      store_draw(static_cast<float>(-weight), first);
      const std::array<std::uint8_t, kDrawBytes> none{first[0], first[1]};
      for (std::size_t k = 1; k < draws_.size(); ++k)
        std::memcpy(first + k * kDrawBytes, none.data(), kDrawBytes);
    }
    for (std::size_t k = 0; k < draws_.size(); ++k) {
      for (std::size_t i = 0; i < draws_[k].variants.size(); ++i) {
        const std::size_t j = draws_[k].variants[i];
        const double effect = draws_[k].effects[i * studies_ + s];
        store_draw(static_cast<float>(effect * out.scale - out.mean[region_.index[j]]),
                   place(j, k));
      }
    }
  }

  const Target& target_;
  const Region& region_;
  std::size_t studies_;
  Chain* chains_;
  std::vector<Totals> totals_;
  std::vector<Draw> draws_;
  std::vector<std::vector<float>> marginals_;  // Ru of the mean, for each study
  RegionSummary summary_;
};

}  // namespace

RegionSummary sample_region(const Target& target, Chain* chains, const SamplerOptions& options,
                            const PosteriorArrays& out) {
  RegionSampler sampler(target, chains);
  sampler.draw(options.draws);
  if (!target.prior.form->point_mass) sampler.solve_means();
  sampler.converge(out.studies.size(), options.tolerance);
  return sampler.write(out);
}

}  // namespace pgsbayes
