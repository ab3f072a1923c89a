#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "model/lanes.h"
#include "support/parallel.h"

namespace pgsbayes {

// The gradient of a log likelihood, and the sum of the outer products of its terms.
struct Slope {
  std::vector<double> gradient, outer;
};

// By Fisher's identity, the gradient of the marginal likelihood is the posterior mean of a sum over
// variants, of the gradient of each one's likelihood given the other effects. Their outer products
// stand in for the curvature (Berndt, Hall, Hall and Hausman 1974).
class Gradient {
 public:
  explicit Gradient(std::size_t parameters)
      : one(ceil_div(parameters, kLanes) * kLanes),
        sum_(one.size()),
        outer_(one.size() * one.size()) {}

  // Adds `one`, which stands for `weight` variants. `uniform` thins the costly outer products.
  PGSBAYES_INLINE void add(float weight, float uniform) {
    Floats part, sum, squares{};
    for (std::size_t a = 0; a < one.size(); a += kLanes) {
      load(&one[a], part);
      load(&sum_[a], sum);
      store(sum + weight * part, &sum_[a]);
      squares += part * part;
    }
    const float chance = weight * total(squares) * kProductsPerUnit;
    if (uniform < chance) add_outer(chance < 1 ? weight / chance : weight);
  }
  void add(const Gradient& other);

  Slope mean(std::size_t parameters, double chains) const;

  std::vector<float> one;

 private:
  static constexpr float kProductsPerUnit = 30;

  PGSBAYES_INLINE void add_outer(float weight) {
    Floats part, sum;
    for (std::size_t a = 0; a < one.size(); ++a) {
      for (std::size_t b = 0; b <= a; b += kLanes) {
        load(&one[b], part);
        load(&outer_[a * one.size() + b], sum);
        store(sum + weight * one[a] * part, &outer_[a * one.size() + b]);
      }
    }
  }

  std::vector<float> sum_, outer_;
};

// A normal prior on each parameter, which is fixed if its `sd` is 0, and a pseudo-count of variants
// for a log odds. The SDs of the last few, the `annotations`, are learned.
struct Hyperprior {
  std::vector<double> mean, sd, pseudo_count;
  std::size_t annotations = 0;
};

// Climbs the posterior of a prior's parameters from their mean. Where the slopes are sampled, this
// is stochastic approximation (Gu and Kong 1998).
class Learner {
 public:
  explicit Learner(Hyperprior hyperprior)
      : hyperprior_(std::move(hyperprior)), parameters_(hyperprior_.mean) {}

  // Takes the share `gain` of a Newton step, and returns about what a whole one would gain.
  double step(const Slope& likelihood, double gain);

  const std::vector<double>& parameters() const { return parameters_; }
  const std::vector<double>& prior_sd() const { return hyperprior_.sd; }

 private:
  Hyperprior hyperprior_;
  std::vector<double> parameters_;
};

}  // namespace pgsbayes
