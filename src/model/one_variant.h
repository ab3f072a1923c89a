#pragma once

#include <cstddef>
#include <vector>

#include "support/parallel.h"

namespace pgsbayes {

// An array that is recycled when it holds one number.
struct Numbers {
  const double* data;
  std::size_t size;
  double operator[](std::size_t j) const { return data[size == 1 ? 0 : j]; }
};

// Where the posterior of each variant is written.
struct PosteriorColumns {
  double *kappa, *weight, *post_sd, *lower, *upper, *prob_positive;
};

// The update of each estimate under the prior N(0, tau^2). The interval reaches `reach` posterior
// SDs to each side.
void normal_posterior(Numbers beta, Numbers se, Numbers tau, std::size_t count, double reach,
                      const PosteriorColumns& out, const Workers& workers);

// Normals centred on zero. An SD of zero is a point mass.
struct Mixture {
  std::vector<double> share, sd;
};

// The same under a mixture, whose SDs are multiplied by each variant's `scale`.
void mixture_posterior(Numbers beta, Numbers se, Numbers scale, std::size_t count,
                       const Mixture& prior, double reach, const PosteriorColumns& out,
                       double* inclusion, const Workers& workers);

}  // namespace pgsbayes
