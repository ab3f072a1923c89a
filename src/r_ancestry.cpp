#include <memory>

#include "ancestry/call_matrix.h"
#include "ancestry/principal_axes.h"
#include "r_glue.h"
#include "support/error.h"

using namespace pgsbayes;

namespace {

CallMatrix& as_calls(SEXP pointer) { return *Rcpp::XPtr<CallMatrix>(pointer).checked_get(); }

Rcpp::NumericMatrix as_matrix(const Columns& values, std::size_t rows, std::size_t columns) {
  return {static_cast<int>(rows), static_cast<int>(columns), values.begin()};
}

void check_rows(const Rcpp::NumericMatrix& matrix, std::size_t rows) {
  if (static_cast<std::size_t>(matrix.nrow()) != rows) throw Error("The matrices do not conform.");
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_load_calls(SEXP source, const Rcpp::IntegerVector& people,
                          const Rcpp::IntegerVector& variants, const Rcpp::List& workers) {
  const GenotypeSource& genotypes = *as_source(source);
  auto calls = std::make_unique<CallMatrix>(
      genotypes, as_offsets(people, genotypes.people().size()),
      as_offsets(variants, genotypes.variants().size()), as_workers(workers));
  std::vector<double> called, sum, sum_squares;
  for (const DosageMoments& moments : calls->moments()) {
    called.push_back(moments.called);
    sum.push_back(moments.sum);
    sum_squares.push_back(moments.sum_squares);
  }
  return Rcpp::List::create(Rcpp::_["pointer"] = Rcpp::XPtr<CallMatrix>(calls.release()),
                            Rcpp::_["called"] = called, Rcpp::_["sum"] = sum,
                            Rcpp::_["sum_squares"] = sum_squares);
}

// R's collector cannot see the size of the calls, so they are freed on request.
// [[Rcpp::export(rng = false)]]
void cpp_free_calls(SEXP calls) { Rcpp::XPtr<CallMatrix>(calls).release(); }

// [[Rcpp::export(rng = false)]]
void cpp_standardize_calls(SEXP calls, const std::vector<double>& center,
                           const std::vector<double>& scale) {
  as_calls(calls).standardize(center, scale);
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_sum_by_person(SEXP calls, const Rcpp::NumericMatrix& loadings,
                                      const Rcpp::List& workers) {
  const CallMatrix& matrix = as_calls(calls);
  check_rows(loadings, matrix.variants());
  return as_matrix(matrix.sum_by_person(loadings.begin(), loadings.ncol(), as_workers(workers)),
                   matrix.people(), loadings.ncol());
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_sum_by_variant(SEXP calls, const Rcpp::NumericMatrix& axes,
                                       const Rcpp::List& workers) {
  CallMatrix& matrix = as_calls(calls);
  check_rows(axes, matrix.people());
  return as_matrix(matrix.sum_by_variant(axes.begin(), axes.ncol(), as_workers(workers)),
                   matrix.variants(), axes.ncol());
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_principal_axes(SEXP calls, int count, int max_steps, const Rcpp::List& workers) {
  CallMatrix& matrix = as_calls(calls);
  const PrincipalAxes axes = principal_axes(matrix, count, max_steps, as_workers(workers));
  return Rcpp::List::create(
      Rcpp::_["vectors"] = as_matrix(axes.vectors, matrix.people(), axes.values.size()),
      Rcpp::_["values"] = axes.values);
}
