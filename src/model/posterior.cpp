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
        totals_(kChains, Totals(chains[0])),
        variances_(studies_) {}

  // Rows of LD come several times faster from the cache than from memory, so a tile of variants
  // has many sweeps before the next has any. The tile slides back by LD's reach at each sweep, so
  // that linked variants are still drawn in the order of whole sweeps.
  void run(std::size_t sweeps, bool draws) {
    constexpr std::size_t kTile = 2048;
    if (draws) draws_.resize(kChains * sweeps);
    for (std::size_t tile = 0; tile < region_.size() + sweeps * kReach; tile += kTile) {
      for (std::size_t k = 0; k < sweeps; ++k) {
        const auto slid = [&](std::size_t j) {
          return std::min(j - std::min(j, k * kReach), region_.size());
        };
        const Stretch stretch{slid(tile), slid(tile + kTile)};
        for (std::size_t c = 0; c < kChains && stretch.first < stretch.end; ++c) {
          sweep(target_, chains_[c], stretch,
                {nullptr, &totals_[c], draws, k + c * kTurns / kChains});
          keep(c, stretch, draws ? &draws_[kChains * k + c] : nullptr);
        }
      }
    }
    sweeps_ += sweeps;
    for (Totals& totals : totals_) {
      totals.sweeps = static_cast<float>(sweeps_);
      if (draws) totals.detailed = totals.sweeps;
    }
  }

  // Monte Carlo error falls as 1 / sweeps, which tells how many more are needed.
  void converge(std::size_t reported, double tolerance) {
    const double most = kLongestRun * static_cast<double>(sweeps_);
    while (true) {
      mean_ = posterior_mean(target_, chains_[0], totals_[0]);
      Effects gap = posterior_mean(target_, chains_[1], totals_[1]);
      mean_.mix(0.5F, 0.5F, gap);
      gap.mix(1, -1, mean_);
      double excess = 0;
      for (std::size_t s = 0; s < reported; ++s)
        excess = std::max(excess, compare_chains(s, gap).error_share() / tolerance);
      const auto done = static_cast<double>(sweeps_);
      if (!(excess > 1) || done >= most) return;
      run(kBurnIn + static_cast<std::size_t>(std::min(done * excess, most) - done), false);
    }
  }

  std::vector<Variances> write(const PosteriorArrays& out) {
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
    return variances_;
  }

 private:
  void keep(std::size_t c, Stretch stretch, Draw* draw) {
    const Effects& now = chains_[c].effects;
    Effects& sums = totals_[c].drawn;
    for (std::size_t s = 0; s < studies_; ++s) {
      const std::int32_t* rows = region_.studies[s].row.data();
      for (std::size_t j = stretch.first; j < stretch.end; ++j) {
        if (rows[j] >= 0) sums.residuals[s][rows[j]] += now.residuals[s][rows[j]];
      }
    }
    for (std::size_t first = stretch.first; first < stretch.end; first += kLanes) {
      Floats has_effect;
      load(&chains_[c].has_effect[first], has_effect);
      for (unsigned left = lanes_where(has_effect > 0); left != 0; left &= left - 1) {
        const std::size_t j = first + __builtin_ctz(left);
        if (draw != nullptr) draw->variants.push_back(static_cast<std::uint32_t>(j));
        for (std::size_t s = 0; s < studies_; ++s) {
          const Region::Study& study = region_.studies[s];
          const float effect = now.values[j * studies_ + s];
          sums.values[j * studies_ + s] += effect;
          if (draw == nullptr) continue;
          draw->effects.push_back(effect);
          if (const std::int32_t row = study.row[j]; row >= 0) {
            variances_[s].explained += effect * study.unit[j] *
                                       (study.evidence.z[row] - now.residuals[s][row]) /
                                       static_cast<double>(draws_.size());
          }
        }
      }
    }
  }

  // The variance of a score is u'Ru in the panel, and more in a cohort whose genotypes differ from
  // it. Without that part, chains could disagree on large effects that cancel only in the panel.
  const Variances& compare_chains(std::size_t s, const Effects& gap) {
    const Region::Study& study = region_.studies[s];
    Variances& variances = variances_[s];
    variances.score = variances.monte_carlo = 0;
    for (std::size_t j = 0; j < region_.size(); ++j) {
      const std::int32_t row = study.row[j];
      if (row < 0) continue;
      const double error = gap.values[j * studies_ + s] * study.unit[j];
      variances.score += mean_.values[j * studies_ + s] * study.unit[j] * linked(s, row);
      variances.monte_carlo +=
          error * (study.evidence.mismatch[row] * error - gap.residuals[s][row]);
    }
    return variances;
  }

  // Ru of the mean.
  double linked(std::size_t s, std::size_t row) const {
    return region_.studies[s].evidence.z[row] - mean_.residuals[s][row];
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
      const double weight = out.mean[index] = mean_.values[j * studies_ + s] * out.scale;
      out.sd[index] = std::sqrt(std::max(variance, 0.0)) * out.scale;
      out.marginal[index] =
          study.row[j] < 0 ? weight : linked(s, study.row[j]) / study.unit[j] * out.scale;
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
  Effects mean_;
  std::vector<Variances> variances_;
  std::size_t sweeps_ = 0;
};

}  // namespace

std::vector<Variances> sample_region(const Target& target, Chain* chains,
                                     const SamplerOptions& options, const PosteriorArrays& out) {
  RegionSampler sampler(target, chains);
  sampler.run(options.draws / kChains, true);
  sampler.converge(out.studies.size(), options.tolerance);
  return sampler.write(out);
}

}  // namespace pgsbayes
