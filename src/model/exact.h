#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "support/parallel.h"

namespace pgsbayes {

// The lower triangle of a symmetric matrix. Row j holds columns first[j] to j, and `first` never
// decreases, so a Cholesky factor has the same shape. It suits dense and banded matrices alike.
class Envelope {
 public:
  explicit Envelope(std::vector<std::uint32_t> first);
  std::size_t size() const { return first_.size(); }
  std::size_t first(std::size_t j) const { return first_[j]; }
  std::size_t entries() const { return values_.size(); }
  double* data() { return values_.data(); }
  double& at(std::size_t j, std::size_t k) { return values_[diagonal_[j] - (j - k)]; }
  const double& at(std::size_t j, std::size_t k) const { return values_[diagonal_[j] - (j - k)]; }

 private:
  std::vector<std::uint32_t> first_;
  std::vector<std::size_t> diagonal_;
  std::vector<double> values_;
};

// The posterior of u when z ~ N(Ru, R) and u[j] ~ N(0, 1 / ridge[j]): a normal with the precision
// R + diag(ridge).
class ExactPosterior {
 public:
  ExactPosterior(Envelope correlations, const double* z, const double* ridge,
                 const Workers& workers);

  // Up to a term that depends on the ridge alone: z'(R + ridge)^-1 z / 2 - log|R + ridge| / 2.
  double log_evidence() const { return log_evidence_; }
  const std::vector<double>& mean() const { return mean_; }
  std::vector<double> sd(const Workers& workers) const;

  // Turns independent standard normals into a draw of u less its mean.
  void correlate(double* normals) const;

 private:
  Envelope factor_;
  std::vector<double> mean_;
  double log_evidence_ = 0;
};

}  // namespace pgsbayes
