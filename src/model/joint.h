#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "ld/band.h"
#include "ld/consistency.h"
#include "support/pages.h"
#include "support/parallel.h"

namespace pgsbayes {

// The joint model is z ~ N(Ru, R), where u is each effect over its standard error.

// One chromosome's data. z is NaN for a variant that is not in play.
struct Segment {
  Band band;
  std::vector<float> z;
  std::vector<float> unit;     // the prior variance of u for each unit of a component, at alpha = 0
  std::vector<float> log_het;  // centred
  std::vector<float> slack;    // added to the diagonal of R
  // A variant with a smaller sample is judged by a blend of residuals, and not by its own alone.
  std::vector<Blend> blends = {};
  std::vector<std::int32_t> blend_of = {};  // -1 for none

  const Blend* blend(std::size_t j) const {
    return blend_of[j] < 0 ? nullptr : &blends[blend_of[j]];
  }
  float blended(std::size_t j, const float* values) const {
    return blend_of[j] < 0 ? values[j] : blend(j)->of(values);
  }
  float self(std::size_t j) const { return blend_of[j] < 0 ? 1 : blend(j)->self; }
};

// The sampler handles this many components at once, the point mass included.
constexpr std::size_t kComponents = 8;

struct JointPrior {
  std::vector<double> share, variance;  // in ascending order of variance
  double alpha = 0;
  bool learn_shares = false;
  // The evenly spaced values that alpha may take, and their log prior. None if it is fixed.
  std::vector<double> alphas, alpha_log_prior;
  double least_scale = 0;  // if above 0, a factor on all variances is learned, down to this
};

struct SamplerOptions {
  double panel_noise;                  // the variance of the error in one correlation
  std::size_t burn_in, sweeps, draws;  // for each chain
  std::uint32_t seed;
};

// Posterior summaries of u, for each variant of a segment.
struct SegmentPosterior {
  std::vector<double> mean, sd, kappa, inclusion, positive, marginal;
  AlignedVector<float> draws;  // one draw of all variants after another
};

struct JointPosterior {
  std::vector<SegmentPosterior> segments;
  JointPrior prior;      // with the posterior means of what was learned
  double explained = 0;  // the posterior mean of u'Ru
  double agreement = 1;  // the correlation between the two chains' scores
};

JointPosterior sample_joint(const std::vector<Segment>& segments, const JointPrior& prior,
                            const SamplerOptions& options, const Workers& workers);

}  // namespace pgsbayes
