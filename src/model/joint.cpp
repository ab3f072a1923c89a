#include "model/joint.h"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <numeric>

#include "model/chain.h"
#include "model/conventions.h"
#include "model/posterior.h"

namespace pgsbayes {
namespace {

// The prior takes long steps, though not whole ones, which would overshoot. Then it takes ever
// shorter ones, which average out their noise. Each kind needs only so many variants, which spares
// the rest of the LD from being read at every step.
constexpr std::size_t kSteps = 16, kPilotVariants = 50000;
constexpr std::size_t kLateVariants = 800000, kVariantsPerParameter = 20000;

// Residuals also show the faults of the taper and the prior, so their variance errs by about this
// share however many they are.
constexpr double kResidualBias = 0.07;

class Sampler {
 public:
  Sampler(JointModel& model, const SamplerOptions& options, const Workers& workers)
      : model_(model),
        options_(options),
        workers_(workers),
        learner_(model.hyperprior),
        prior_(model.form, model.hyperprior.mean),
        variants_(model.regions.size()),
        prepared_(model.regions.size()),
        noise_(model.form.studies, 1),
        errors_(noise_.size()) {
    for (std::size_t s = 1; s < noise_.size(); ++s) overlaps_.emplace_back(s);
    for (std::uint32_t task = 0; task < kChains * model.regions.size(); ++task)
      chains_.emplace_back(model.regions[task / kChains], Random(options.seed, task));
    for (const Region& region : model.regions) variant_count_ += region.size();
  }

  void learn() {
    const std::size_t steps = kSteps * (1 + options_.effort);
    const double share = 1.0 / 3 / static_cast<double>(steps);
    const std::size_t late =
        std::min(kLateVariants, kVariantsPerParameter * model_.form.parameters());
    for (std::size_t step = 0; step < steps; ++step) {
      const Workers workers = stage(static_cast<double>(step) * share, share);
      const bool is_late = step >= kSteps;
      const auto regions = spread_regions(is_late ? late : kPilotVariants);
      const double gain = 2 / static_cast<double>(3 + (is_late ? step - kSteps : 0));
      set_prior(workers);
      learner_.step(advance(regions, workers).mean(model_.form.parameters(), kChains), gain);
      learn_noise(regions, gain);
      for (Overlap& overlap : overlaps_) {
        for (const std::size_t r : regions) {
          const Effects& effects = chains_[kChains * r + step % kChains].effects;
          overlap.add(model_.regions[r], effects.residuals, step % stride(), stride());
        }
        overlap.step(gain, errors_);
      }
    }
  }

  JointPosterior sample(PosteriorArrays out) {
    const Workers workers = stage(1.0 / 3, 2.0 / 3);
    set_prior(stage(1.0 / 3, 0));
    convert_units(out);
    std::vector<std::vector<Variances>> summaries(model_.regions.size());
    parallel_for(summaries.size(), workers, [&](std::size_t r, std::size_t /*worker*/) {
      visit(r, [&](const Target& target) {
        for (std::size_t c = 0; c < kChains; ++c) start(target, chains_[kChains * r + c]);
        summaries[r] = sample_region(target, &chains_[kChains * r], options_, out);
      });
    });
    JointPosterior result{learner_.parameters(), learner_.prior_sd(), noise_, errors_,
                          std::vector<Variances>(model_.form.studies)};
    for (const std::vector<Variances>& summary : summaries) {
      for (std::size_t s = 0; s < result.variances.size(); ++s) result.variances[s] += summary[s];
    }
    return result;
  }

 private:
  // An error in the noise feeds back through small effects, so it is learned on many variants.
  std::size_t stride() const { return 1 + std::min(variant_count_, kPilotVariants) / 10000; }

  Workers stage(double done, double share) const {
    return {workers_.threads, [=](double part) { workers_.poll(done + share * part); }};
  }

  // Regions from all over the genome, with at least the `wanted` variants, however unequal they
  // are.
  std::vector<std::size_t> spread_regions(std::size_t wanted) const {
    std::size_t seen = 0, taken = 0;
    std::vector<std::size_t> chosen;
    for (std::size_t r = 0; r < model_.regions.size(); ++r) {
      seen += model_.regions[r].size();
      if (taken * (variant_count_ / wanted) >= seen) continue;
      chosen.push_back(r);
      taken += model_.regions[r].size();
    }
    return chosen;
  }

  // Where regions are many, one visit serves both chains.
  Gradient advance(const std::vector<std::size_t>& regions, const Workers& workers) {
    const std::size_t together = regions.size() >= 4 * workers.threads ? kChains : 1;
    Gradient sum(model_.form.parameters());
    std::vector<Gradient> parts(kChains * regions.size(), sum);
    parallel_for(parts.size() / together, workers, [&](std::size_t task, std::size_t /*worker*/) {
      const std::size_t r = regions[task * together / kChains];
      visit(r, [&](const Target& target) {
        for (std::size_t part = task * together; part < (task + 1) * together; ++part) {
          Chain& chain = chains_[kChains * r + part % kChains];
          start(target, chain);
          sweep(target, chain, {0, target.region.size()},
                {&parts[part], nullptr, false, chain.random.bits() % kTurns});
        }
      });
    });
    for (const Gradient& part : parts) sum.add(part);
    return sum;
  }

  // Given a draw of the effects, the residuals have the variance of the errors. Many small effects
  // can hide errors from the plain residuals, and imputation from their contrasts, so the larger
  // estimate holds.
  void learn_noise(const std::vector<std::size_t>& regions, double gain) {
    for (std::size_t s = 0; s < noise_.size(); ++s) {
      if (!model_.learns_scale[s]) continue;
      Evidence::Squares plain, contrasted;
      for (const std::size_t r : regions) {
        const Evidence& evidence = model_.regions[r].studies[s].evidence;
        for (std::size_t c = kChains * r; c < kChains * (r + 1); ++c)
          evidence.add_squares(chains_[c].effects.residuals[s], plain, contrasted);
      }
      // Taken for error, that bias would shrink a dense trait's effects, and so grow.
      plain.found /= 1 + kResidualBias;
      // The scale is shrunk to 1 as far as it is within its error. One too low would overfit.
      const double screened = std::log(model_.scale[s]);
      const auto estimate = [&](const Evidence::Squares& sum) {
        if (!(sum.found > 0)) return -screened;
        const double found = screened + std::log(sum.found / sum.expected), square = found * found;
        const double bias = found < 0 ? kResidualBias : 0;
        return found * square / (square + 2 * (kChains / sum.expected + bias * bias)) - screened;
      };
      noise_[s] *=
          std::exp(gain * (std::max(estimate(plain), estimate(contrasted)) - std::log(noise_[s])));
    }
  }

  // Effects that spread far more or less widely than the first study's are in other units.
  void convert_units(PosteriorArrays& out) const {
    const StudyMatrix& factor = prior_.factors.front();
    for (std::size_t s = 1; s < out.studies.size(); ++s) {
      const double sd =
          std::sqrt(std::inner_product(factor[s].begin(), factor[s].end(), factor[s].begin(), 0.0));
      const double converted = out.studies[0].scale * factor[0][0] / sd;
      if (std::abs(std::log(converted / out.studies[s].scale)) > std::log(kClearFactor))
        out.studies[s].scale = converted;
    }
  }

  void set_prior(const Workers& workers) {
    prior_ = Prior(model_.form, learner_.parameters());
    for (std::size_t s = 0; s < noise_.size(); ++s)
      errors_.precision[s] = static_cast<float>(1 / noise_[s]);
    const Workers unseen{workers.threads, [&](double) { workers.poll(0); }};
    parallel_for(variants_.size(), unseen, [&](std::size_t r, std::size_t /*worker*/) {
      variants_[r].update(prior_, model_.regions[r]);
    });
    double odds = 0, known = 0;
    for (const VariantPriors& part : variants_) {
      odds += part.known_odds;
      known += part.known;
    }
    for (std::size_t r = 0; r < variants_.size() && known > 0; ++r)
      variants_[r].fill_unknown(prior_, model_.regions[r], static_cast<float>(odds / known));
  }

  // LD that is on disk is held only for the visit.
  template <typename Work>
  void visit(std::size_t r, const Work& work) {
    Region& region = model_.regions[r];
    std::vector<decltype(region.studies[0].evidence.band.load())> loaded;
    std::vector<const Band*> bands;
    loaded.reserve(region.studies.size());
    for (const Region::Study& study : region.studies) {
      loaded.push_back(study.evidence.band.load());
      bands.push_back(&loaded.back().band());
    }
    std::call_once(prepared_[r], [&] {
      for (std::size_t s = 0; s < bands.size(); ++s)
        region.studies[s].evidence.prepare(*bands[s], region.studies[s].row, stride());
    });
    work(Target{region, bands, prior_, variants_[r], errors_});
  }

  JointModel& model_;
  const SamplerOptions& options_;
  const Workers& workers_;
  Learner learner_;
  Prior prior_;
  std::vector<VariantPriors> variants_;
  std::vector<std::once_flag> prepared_;
  std::size_t variant_count_ = 0;
  std::vector<double> noise_;
  StudyErrors errors_;
  std::vector<Overlap> overlaps_;
  std::vector<Chain> chains_;
};

}  // namespace

Variances& Variances::operator+=(const Variances& other) {
  explained += other.explained;
  score += other.score;
  monte_carlo += other.monte_carlo;
  return *this;
}

JointPosterior sample_joint(JointModel& model, const SamplerOptions& options,
                            const PosteriorArrays& out, const Workers& workers) {
  Sampler sampler(model, options, workers);
  sampler.learn();
  return sampler.sample(out);
}

}  // namespace pgsbayes
