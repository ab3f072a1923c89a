#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "model/evidence.h"
#include "model/learning.h"
#include "model/overlap.h"
#include "model/prior.h"
#include "support/parallel.h"

namespace pgsbayes {

struct JointModel {
  std::vector<Region> regions;
  PriorForm form;
  Hyperprior hyperprior;
  // The variance of each study's z as the evidence has it, and whether that may change.
  std::vector<double> scale;
  std::vector<bool> learns_scale;
};

struct SamplerOptions {
  std::size_t draws;   // an even number
  std::size_t effort;  // a factor on the prior's late steps, which average out its noise
  double tolerance;    // the share of a score's variance that may be Monte Carlo error
  std::uint32_t seed;
};

// Where the posterior is written, by Region::index.
struct PosteriorArrays {
  struct Study {
    double scale;  // what turns an effect into a weight
    double *mean, *sd, *marginal;
    std::uint8_t* draws;  // less the mean, as model/draws.h stores them
  };
  std::vector<Study> studies;  // the first few
  double *kappa, *inclusion, *positive, *prior_inclusion;
};

// Sums over the variants, of one study's u.
struct Variances {
  double explained = 0;    // the posterior mean of u'Ru
  double score = 0;        // the same of the posterior mean
  double monte_carlo = 0;  // the part of that which is Monte Carlo error

  // Where the GWAS says next to nothing, the error is judged against the effects' own variance.
  double error_share() const { return monte_carlo / std::max({score, explained / 10, 1e-30}); }
  Variances& operator+=(const Variances& other);
};

struct JointPosterior {
  std::vector<double> parameters, prior_sd, noise;
  StudyErrors errors;
  std::vector<Variances> variances;  // for each study
};

// Learns one prior for all regions, then samples each until its scores have converged.
JointPosterior sample_joint(JointModel& model, const SamplerOptions& options,
                            const PosteriorArrays& out, const Workers& workers);

}  // namespace pgsbayes
