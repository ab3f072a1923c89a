#include "model/overlap.h"

#include <algorithm>
#include <utility>

#include "support/armadillo.h"

namespace pgsbayes {

void Overlap::add(const Region& region, const std::vector<std::vector<float>>& residuals,
                  std::size_t first, std::size_t stride) {
  const Region::Study& own = region.studies[study_];
  added_.independent += own.evidence.independent;
  for (std::size_t j = first; j < region.size(); j += stride) {
    const float weight = own.row[j] < 0 ? 0 : own.evidence.per_square[own.row[j]];
    if (weight == 0) continue;
    added_.weight += weight;
    std::array<float, kMaxStudies> values{};
    const float value = values[study_] = own.evidence.blended(own.row[j], residuals[study_].data());
    for (std::size_t t = 0; t < study_; ++t) {
      values[t] = region.borrowed(study_, j, t, residuals[t].data());
      added_.squares[t] += weight * region.known(study_, j, t) * value * value;
      added_.products[study_][t] += weight * value * values[t];
      for (std::size_t v = 0; v <= t; ++v) added_.products[t][v] += weight * values[t] * values[v];
    }
  }
}

void Overlap::step(double gain, StudyErrors& errors) {
  const Sums added = std::exchange(added_, {});
  if (!(added.weight > 0)) return;
  const auto mix = [&](float& average, float sum) {
    average += static_cast<float>(gain * (sum / added.weight - average));
  };
  arma::mat products(study_, study_);
  arma::vec target(study_), squares(study_);
  for (std::size_t t = 0; t < study_; ++t) {
    mix(average_.squares[t], added.squares[t]);
    mix(average_.products[study_][t], added.products[study_][t]);
    for (std::size_t v = 0; v <= t; ++v) {
      mix(average_.products[t][v], added.products[t][v]);
      products(t, v) = products(v, t) = average_.products[t][v];
    }
    squares(t) = average_.squares[t];
    target(t) = average_.products[study_][t];
  }
  // A correlation is shrunk as far as it is within two SEs, and a negligible one is none.
  const arma::vec r2 =
      arma::clamp(arma::square(target) / (squares % products.diag() + 1e-30), 0, 1);
  const arma::vec shrunk = r2 / (r2 + 4 * (1 - r2) / added.independent);
  const arma::uvec shared = arma::find(r2 % arma::square(shrunk) > kNegligible);
  arma::vec slopes(study_, arma::fill::zeros);
  arma::mat inverse;
  if (arma::pinv(inverse, products(shared, shared), 1e-3 * products.diag().max()))
    slopes(shared) = inverse * (target(shared) % shrunk(shared));
  std::copy(slopes.begin(), slopes.end(), errors.slopes[study_].begin());
  // Blends are approximate, so a study that repeats the earlier ones must not be taken to give
  // exact knowledge of its difference from them.
  constexpr double kMost = 0.8;
  const double explained = arma::accu(slopes(shared) % target(shared) / squares(shared));
  errors.explained[study_] = static_cast<float>(std::clamp(explained, 0.0, kMost));
}

}  // namespace pgsbayes
