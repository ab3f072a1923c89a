#include "model/exact.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "support/armadillo.h"
#include "support/error.h"

namespace pgsbayes {
namespace {

// Armadillo's view of `count` numbers. Its element-wise operations need no BLAS.
arma::vec view(const double* numbers, std::size_t count) {
  return {const_cast<double*>(numbers), static_cast<arma::uword>(count), false, true};
}

double dot(const double* a, const double* b, std::size_t count) {
  return arma::dot(view(a, count), view(b, count));
}

void report(const Workers& workers, std::size_t done, std::size_t total) {
  if (done % 64 == 0) workers.poll(static_cast<double>(done) / static_cast<double>(total));
}

}  // namespace

Envelope::Envelope(std::vector<std::uint32_t> first)
    : first_(std::move(first)), diagonal_(first_.size()) {
  std::size_t total = 0;
  for (std::size_t j = 0; j < size(); ++j) {
    if (first_[j] > j || (j > 0 && first_[j] < first_[j - 1]))
      throw Error("The LD reference is damaged.");
    total += j - first_[j] + 1;
    diagonal_[j] = total - 1;
  }
  values_.resize(total);
}

ExactPosterior::ExactPosterior(Envelope correlations, const double* z, const double* ridge,
                               const Workers& workers)
    : factor_(std::move(correlations)), mean_(z, z + factor_.size()) {
  for (std::size_t j = 0; j < factor_.size(); ++j) {
    const std::size_t first = factor_.first(j);
    double* row = &factor_.at(j, first);
    for (std::size_t k = first; k < j; ++k) {
      row[k - first] =
          (row[k - first] - dot(row, &factor_.at(k, first), k - first)) / factor_.at(k, k);
    }
    const double pivot = row[j - first] + ridge[j] - dot(row, row, j - first);
    if (!(pivot > 1e-10)) {
      throw Error(
          "The correlation matrix is not positive definite, and the prior is too wide to make up "
          "for it. "
          "Use a smaller `tau`, or give `ld` the genotypes themselves.");
    }
    row[j - first] = std::sqrt(pivot);
    mean_[j] = (mean_[j] - dot(row, &mean_[first], j - first)) / row[j - first];
    log_evidence_ += (mean_[j] * mean_[j] - std::log(pivot)) / 2;
    report(workers, j, factor_.size());
  }
  correlate(mean_.data());
}

void ExactPosterior::correlate(double* normals) const {
  for (std::size_t j = factor_.size(); j-- > 0;) {
    const std::size_t first = factor_.first(j);
    normals[j] /= factor_.at(j, j);
    view(normals + first, j - first) -= normals[j] * view(&factor_.at(j, first), j - first);
  }
}

// Takahashi's recursion gives the inverse within the envelope, from the last column to the first.
std::vector<double> ExactPosterior::sd(const Workers& workers) const {
  Envelope inverse = factor_;
  const std::size_t size = factor_.size();
  std::vector<double> sd(size), column, product;
  for (std::size_t j = size; j-- > 0;) {
    column.clear();
    for (std::size_t k = j + 1; k < size && factor_.first(k) <= j; ++k)
      column.push_back(factor_.at(k, j) / factor_.at(j, j));
    product.assign(column.size(), 0);
    for (std::size_t i = 0; i < column.size(); ++i) {
      const double* row = &inverse.at(j + 1 + i, j + 1);
      product[i] += dot(row, column.data(), i + 1);
      view(product.data(), i) += column[i] * view(row, i);
    }
    for (std::size_t i = 0; i < column.size(); ++i) inverse.at(j + 1 + i, j) = -product[i];
    inverse.at(j, j) =
        1 / std::pow(factor_.at(j, j), 2) + dot(column.data(), product.data(), column.size());
    sd[j] = std::sqrt(inverse.at(j, j));
    report(workers, size - j, size);
  }
  return sd;
}

}  // namespace pgsbayes
