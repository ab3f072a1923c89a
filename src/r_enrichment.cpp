#include <algorithm>

#include "support/armadillo.h"
// Armadillo's header must come first.
#include "r_glue.h"

// The sum of the outer products of each `stretch` of variants' gradient, in an intercept and the
// annotations' coefficients. `surplus` is each variant's posterior chance of an effect less its
// prior one.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_annotation_information(const Rcpp::List& annotations,
                                               const Rcpp::IntegerVector& genome_order,
                                               const Rcpp::NumericVector& surplus, int stretch) {
  const Rcpp::RawMatrix values = annotations["values"];
  const Rcpp::LogicalVector known = annotations["known"];
  const std::vector<double> centre = annotations["centre"], step = annotations["step"];
  const std::vector<std::uint32_t> order = pgsbayes::as_offsets(genome_order, surplus.size());
  arma::mat gradients(centre.size() + 1, pgsbayes::ceil_div(order.size(), stretch),
                      arma::fill::zeros);
  for (std::size_t i = 0; i < order.size(); ++i) {
    const std::uint32_t j = order[i];
    double* gradient = gradients.colptr(i / stretch);
    gradient[0] += surplus[j];
    if (known[j] == 0) continue;
    const std::uint8_t* bytes = values.begin() + j * centre.size();
    for (std::size_t a = 0; a < centre.size(); ++a)
      gradient[a + 1] += (bytes[a] - centre[a]) * step[a] * surplus[j];
  }
  const arma::mat information = gradients * gradients.t();
  const auto size = static_cast<int>(information.n_rows);
  return {size, size, information.begin()};
}
