#include "model/learning.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "support/armadillo.h"

namespace pgsbayes {

void Gradient::add(const Gradient& other) {
  std::transform(sum_.begin(), sum_.end(), other.sum_.begin(), sum_.begin(), std::plus<>());
  std::transform(outer_.begin(), outer_.end(), other.outer_.begin(), outer_.begin(), std::plus<>());
}

Slope Gradient::mean(std::size_t parameters, double chains) const {
  Slope mean;
  for (std::size_t a = 0; a < parameters; ++a) {
    mean.gradient.push_back(sum_[a] / chains);
    for (std::size_t b = 0; b < parameters; ++b)
      mean.outer.push_back(outer_[std::max(a, b) * one.size() + std::min(a, b)] / chains);
  }
  return mean;
}

double Learner::step(const Slope& likelihood, double gain) {
  std::vector<std::size_t> free;
  for (std::size_t a = 0; a < parameters_.size(); ++a) {
    if (hyperprior_.sd[a] > 0) free.push_back(a);
  }
  if (free.empty()) return 0;
  arma::vec slope(free.size());
  arma::mat curvature(free.size(), free.size());
  for (std::size_t i = 0; i < free.size(); ++i) {
    const std::size_t a = free[i];
    for (std::size_t k = 0; k < free.size(); ++k)
      curvature(i, k) = likelihood.outer[a * parameters_.size() + free[k]];
    const double precision = 1 / (hyperprior_.sd[a] * hyperprior_.sd[a]);
    const double pseudo_count = hyperprior_.pseudo_count[a];
    slope(i) =
        likelihood.gradient[a] + pseudo_count - precision * (parameters_[a] - hyperprior_.mean[a]);
    // Adding the slope's size keeps each step under about 1, however flat the likelihood is.
    curvature(i, i) += precision + pseudo_count + std::abs(slope(i));
  }
  arma::mat covariance;
  if (!curvature.is_finite() || !arma::inv_sympd(covariance, curvature)) return 0;
  const arma::vec step = covariance * slope;
  for (std::size_t i = 0; i < free.size(); ++i) {
    const std::size_t a = free[i];
    parameters_[a] += gain * step(i);
    // A Cauchy prior, as a normal whose variance is learned for each annotation (Gelman et al.
    // 2008), shrinks a useless one away and spares a strong one.
    constexpr double kScale = 0.2;
    const double square = parameters_[a] * parameters_[a] + covariance(i, i);
    if (a + hyperprior_.annotations >= parameters_.size())
      hyperprior_.sd[a] = std::sqrt((square + kScale * kScale) / 2);
  }
  return arma::dot(step, slope) / 2;
}

}  // namespace pgsbayes
