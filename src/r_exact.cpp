#include <algorithm>
#include <cmath>

#include "model/draws.h"
#include "model/exact.h"
#include "model/random.h"
#include "r_glue.h"
#include "support/error.h"

namespace {

using pgsbayes::Envelope;

// An envelope lives in R as a list of `first`, from 0, and the `values` row by row.
Envelope as_envelope(const Rcpp::List& list) {
  const Rcpp::IntegerVector first = list["first"];
  const Rcpp::NumericVector values = list["values"];
  Envelope envelope({first.begin(), first.end()});
  if (envelope.entries() != static_cast<std::size_t>(values.size()))
    throw pgsbayes::Error("The LD reference is damaged.");
  std::copy(values.begin(), values.end(), envelope.data());
  return envelope;
}

// The rows and columns `kept`, which ascend.
Envelope subset(const Envelope& whole, const std::vector<std::uint32_t>& kept) {
  std::vector<std::uint32_t> first;
  first.reserve(kept.size());
  for (const std::uint32_t row : kept) {
    first.push_back(static_cast<std::uint32_t>(
        std::lower_bound(kept.begin(), kept.end(), whole.first(row)) - kept.begin()));
  }
  Envelope part(first);
  for (std::size_t j = 0; j < kept.size(); ++j) {
    for (std::size_t k = first[j]; k <= j; ++k) part.at(j, k) = whole.at(kept[j], kept[k]);
  }
  return part;
}

pgsbayes::ExactPosterior solve(const Rcpp::List& envelope, const Rcpp::IntegerVector& kept,
                               const Rcpp::NumericVector& z, const Rcpp::NumericVector& ridge,
                               const pgsbayes::Workers& workers) {
  const Envelope whole = as_envelope(envelope);
  return {subset(whole, pgsbayes::as_offsets(kept, whole.size())), z.begin(), ridge.begin(),
          workers};
}

}  // namespace

// [[Rcpp::export(rng = false)]]
double cpp_exact_evidence(const Rcpp::List& envelope, const Rcpp::IntegerVector& kept,
                          const Rcpp::NumericVector& z, const Rcpp::NumericVector& ridge,
                          const Rcpp::List& workers) {
  return solve(envelope, kept, z, ridge, pgsbayes::as_workers(workers)).log_evidence();
}

// With no more variants than draws, the "draws" are the columns of a root of the covariance, which
// give each person's SD without Monte Carlo error.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_exact_posterior(const Rcpp::List& envelope, const Rcpp::IntegerVector& kept,
                               const Rcpp::NumericVector& z, const Rcpp::NumericVector& ridge,
                               const Rcpp::NumericVector& scale, int draws, double seed,
                               const Rcpp::List& workers) {
  const pgsbayes::Workers threads = pgsbayes::as_workers(workers);
  const pgsbayes::ExactPosterior posterior = solve(envelope, kept, z, ridge, threads);
  const auto size = static_cast<int>(z.size());
  Rcpp::RawMatrix stored(draws * static_cast<int>(pgsbayes::kDrawBytes), size);
  pgsbayes::Random random(static_cast<std::uint32_t>(seed), 0);
  std::vector<double> draw(size);
  for (int k = 0; k < draws; ++k) {
    for (int j = 0; j < size; ++j)
      draw[j] = size > draws ? random.normal() : (k == j ? std::sqrt(draws) : 0);
    posterior.correlate(draw.data());
    for (int j = 0; j < size; ++j)
      pgsbayes::store_draw(static_cast<float>(draw[j] * scale[j]),
                           &stored(k * pgsbayes::kDrawBytes, j));
    threads.poll(static_cast<double>(k) / draws);
  }
  return Rcpp::List::create(Rcpp::_["mean"] = posterior.mean(),
                            Rcpp::_["sd"] = posterior.sd(threads), Rcpp::_["draws"] = stored);
}
