#include <algorithm>

#include "model/cells.h"
#include "model/mixture_shares.h"
#include "model/one_variant.h"
#include "r_glue.h"
#include "support/pages.h"

namespace {

pgsbayes::Numbers as_numbers(const Rcpp::NumericVector& x) {
  return {x.begin(), static_cast<std::size_t>(x.size())};
}

// Allocates the columns in `table`, and gives their addresses.
pgsbayes::PosteriorColumns add_columns(Rcpp::List& table, R_xlen_t rows) {
  const auto add = [&](const char* name) {
    table[name] = Rcpp::NumericVector(Rcpp::no_init(rows));
    pgsbayes::prefer_huge_pages(REAL(table[name]), rows * sizeof(double));
    return REAL(table[name]);
  };
  return {add("kappa"), add("weight"), add("post_sd"),
          add("lower"), add("upper"),  add("prob_positive")};
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_normal_posterior(const Rcpp::NumericVector& beta, const Rcpp::NumericVector& se,
                                const Rcpp::NumericVector& tau, double rows, double reach,
                                const Rcpp::List& workers) {
  Rcpp::List table;
  pgsbayes::normal_posterior(
      as_numbers(beta), as_numbers(se), as_numbers(tau), static_cast<std::size_t>(rows), reach,
      add_columns(table, static_cast<R_xlen_t>(rows)), pgsbayes::as_workers(workers));
  return table;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_mixture_posterior(const Rcpp::NumericVector& beta, const Rcpp::NumericVector& se,
                                 const Rcpp::NumericVector& scale, const std::vector<double>& share,
                                 const std::vector<double>& sd, double reach,
                                 const Rcpp::List& workers) {
  Rcpp::List table;
  Rcpp::NumericVector inclusion = Rcpp::no_init(beta.size());
  pgsbayes::mixture_posterior(as_numbers(beta), as_numbers(se), as_numbers(scale), beta.size(),
                              {share, sd}, reach, add_columns(table, beta.size()),
                              inclusion.begin(), pgsbayes::as_workers(workers));
  table["inclusion"] = inclusion;
  return table;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_gather_cells(const Rcpp::NumericVector& beta, const Rcpp::NumericVector& se,
                            const Rcpp::NumericVector& het, double threshold, double width,
                            double log_se_width) {
  const pgsbayes::Cells cells =
      pgsbayes::gather_cells(as_numbers(beta), as_numbers(se), as_numbers(het), beta.size(),
                             threshold, width, log_se_width);
  return Rcpp::List::create(Rcpp::_["count"] = cells.count, Rcpp::_["z2"] = cells.z2,
                            Rcpp::_["log_se"] = cells.log_se, Rcpp::_["log_het"] = cells.log_het);
}

// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_learn_from_cells(const Rcpp::List& cells, const std::vector<double>& sizes,
                                         double threshold, const Rcpp::List& prior) {
  return pgsbayes::learn_from_cells(
      {cells["count"], cells["z2"], cells["log_se"], cells["log_het"]}, sizes, threshold,
      {prior["mean"], prior["sd"], prior["pseudo_count"]});
}
