#include "ancestry/principal_axes.h"

#include <algorithm>
#include <cstdint>

#include "support/armadillo.h"
#include "support/error.h"

namespace pgsbayes {
namespace {

constexpr arma::uword kBlock = 8;
constexpr double kTolerance = 1e-4;  // of a residual, relative to its eigenvalue
constexpr double kNegligible = 1e-9;

void require(bool decomposed) {
  if (!decomposed) throw Error("The principal components could not be computed.");
}

// A fixed start keeps the result reproducible and R's random state untouched.
arma::mat start_block(arma::uword people, arma::uword columns) {
  std::uint64_t state = 1;
  arma::mat block(people, columns);
  block.imbue([&state] {
    state = state * 6364136223846793005U + 1442695040888963407U;
    return static_cast<double>(state >> 40U);
  });
  block.each_row() -= arma::mean(block);
  return block;
}

// An orthonormal basis of the block, without the directions that are only rounding error.
arma::mat orthonormal(const arma::mat& block, double scale) {
  arma::mat basis, unused;
  arma::vec lengths;
  require(arma::svd_econ(basis, lengths, unused, block, "left"));
  return basis.head_cols(arma::accu(lengths > kNegligible * scale));
}

arma::mat gram_product(CallMatrix& calls, const arma::mat& axes, const Workers& workers) {
  const Columns loadings = calls.sum_by_variant(axes.memptr(), axes.n_cols, workers);
  const Columns sums = calls.sum_by_person(loadings.data(), axes.n_cols, workers);
  return {sums.data(), axes.n_rows, axes.n_cols};
}

// The eigenpairs of X'X within the basis so far.
struct RitzPairs {
  arma::vec values;
  arma::mat vectors;

  RitzPairs(const arma::mat& projected, arma::uword count) {
    require(arma::eig_sym(values, vectors, arma::symmatu(projected)));
    count = std::min(count, arma::accu(values > kNegligible * values.max()));
    values = arma::reverse(values.tail(count)).eval();
    vectors = arma::fliplr(vectors.tail_cols(count)).eval();
  }

  // `remainder` is the part of the last product that the basis does not span.
  bool converged(const arma::mat& remainder) const {
    const arma::mat residuals = remainder * vectors.tail_rows(remainder.n_cols);
    return arma::all(arma::sqrt(arma::sum(arma::square(residuals))).t() <= kTolerance * values);
  }
};

}  // namespace

PrincipalAxes principal_axes(CallMatrix& calls, std::size_t count, std::size_t max_steps,
                             const Workers& workers) {
  arma::mat block = orthonormal(start_block(calls.people(), kBlock), 1);
  if (block.empty()) return {};
  arma::mat basis, projected;
  for (std::size_t step = 1;; ++step) {
    basis = arma::join_rows(basis, block);
    arma::mat next = gram_product(calls, block, workers);
    const arma::mat overlaps = basis.t() * next;
    projected.resize(basis.n_cols, basis.n_cols);
    projected.tail_cols(block.n_cols) = overlaps;
    // In exact arithmetic only the last two blocks overlap. The second pass removes the rest.
    const arma::uword recent = std::min(basis.n_cols, 2 * kBlock);
    next -= basis.tail_cols(recent) * overlaps.tail_rows(recent);
    next -= basis * (basis.t() * next);
    block = orthonormal(next, std::max(projected.max(), 1.0));

    const bool last = block.empty() || step >= max_steps;
    if (!last && (basis.n_cols < count || step % 4 != 0)) continue;
    const RitzPairs pairs(projected, count);
    if (pairs.values.empty()) return {};
    if (last || pairs.converged(next)) {
      const arma::mat vectors = basis * pairs.vectors;
      return {{vectors.begin(), vectors.end()}, {pairs.values.begin(), pairs.values.end()}};
    }
  }
}

}  // namespace pgsbayes
