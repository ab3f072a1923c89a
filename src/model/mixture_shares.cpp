#include "model/mixture_shares.h"

#include <algorithm>
#include <cmath>

#include "support/armadillo.h"

namespace pgsbayes {
namespace {

// Maximises sum(count * log(likelihood * x)) + sum(barrier * log(x)) - cost'x over x > 0, a concave
// function, by damped Newton steps in relative changes of x.
void climb(const arma::mat& likelihood, const arma::vec& count, const arma::vec& barrier,
           const arma::vec& cost, arma::vec& x) {
  const auto objective = [&](const arma::vec& at) {
    return arma::dot(count, arma::log(likelihood * at)) + arma::dot(barrier, arma::log(at)) -
           arma::dot(cost, at);
  };
  const arma::vec root_count = arma::sqrt(count);
  double value = objective(x);
  for (int iteration = 0; iteration < 100; ++iteration) {
    arma::mat membership = likelihood.each_row() % x.t();
    membership.each_col() %= root_count / arma::sum(membership, 1);
    const arma::vec gradient = membership.t() * root_count + barrier - cost % x;
    // Where a share is falling, the extra curvature takes it straight to the barrier's own optimum.
    const arma::mat curvature =
        membership.t() * membership +
        arma::diagmat(barrier + arma::clamp(-gradient, 0, arma::datum::inf));
    arma::vec step;
    if (!arma::solve(step, curvature, gradient, arma::solve_opts::likely_sympd) ||
        arma::dot(step, gradient) < 1e-3)
      return;
    const double longest = std::min(1.0, 0.99 / std::max(-step.min(), 0.99));
    for (int halvings = 0; halvings < 20; ++halvings) {
      const arma::vec trial = x % (1 + std::ldexp(longest, -halvings) * step);
      const double reached = objective(trial);
      if (reached > value) {
        x = trial;
        value = reached;
        break;
      }
    }
  }
}

}  // namespace

ShareFit fit_shares(const Cells& cells, const std::vector<double>& sd,
                    const std::vector<double>& pseudo_count, double alpha, double threshold) {
  const arma::vec count(cells.count), barrier(pseudo_count);
  const arma::vec unit = arma::exp(alpha * arma::vec(cells.log_het) - 2 * arma::vec(cells.log_se));
  const arma::mat variance = 1 + unit * arma::square(arma::rowvec(sd));
  arma::mat likelihood = -0.5 * (arma::log(variance) + arma::vec(cells.z2) / variance.each_col());
  const arma::vec peak = arma::max(likelihood, 1);
  likelihood = arma::exp(likelihood.each_col() - peak);

  // x holds the shares among the variants that were kept, which the data determine far better.
  arma::mat kept = arma::erfc(threshold / arma::sqrt(2 * variance)) + 1e-300;
  const arma::rowvec mean_kept = count.t() * kept / arma::accu(count);
  likelihood.each_row() /= mean_kept;
  kept.each_row() /= mean_kept;

  // The chance of being kept enters as a convex term, which each round replaces by its tangent.
  arma::vec x(sd.size(), arma::fill::value(1.0 / static_cast<double>(sd.size())));
  for (int round = 0; round < (threshold > 0 ? 20 : 1); ++round) {
    climb(likelihood, count, barrier, kept.t() * (count / (kept * x)) + arma::accu(barrier), x);
    x /= arma::accu(x);
  }
  const arma::vec share = arma::normalise(x / mean_kept.t(), 1);
  return {{share.begin(), share.end()},
          arma::dot(count, peak + arma::log(likelihood * x / (kept * x)))};
}

}  // namespace pgsbayes
