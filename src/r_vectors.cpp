#include <Rcpp.h>

#include <algorithm>
#include <cmath>

// range(), in one pass and with no copy. Any missing value makes both ends NA.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_range(const Rcpp::NumericVector& x) {
  double lowest = R_PosInf, highest = R_NegInf;
  for (const double value : x) {
    if (std::isnan(value)) return {NA_REAL, NA_REAL};
    lowest = std::min(lowest, value);
    highest = std::max(highest, value);
  }
  return {lowest, highest};
}
