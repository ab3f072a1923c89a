#include <Rcpp.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "r_glue.h"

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

// A hash of the values in plain vectors of numbers, flags or text.
// [[Rcpp::export(rng = false)]]
std::string cpp_fingerprint(const Rcpp::List& vectors) {
  std::uint64_t print = 0;
  const auto add = [&print](std::string_view bytes) {
    print = (print ^ std::hash<std::string_view>()(bytes)) * 0x9e3779b97f4a7c15U;
    print ^= print >> 32;
  };
  for (SEXP x : vectors) {
    add(Rf_type2char(TYPEOF(x)));
    if (TYPEOF(x) == STRSXP) {
      const SEXP* strings = STRING_PTR_RO(x);
      for (R_xlen_t i = 0, count = Rf_xlength(x); i < count; ++i) {
        add(strings[i] == NA_STRING ? std::string_view("\0", 1) : pgsbayes::text_of(strings[i]));
      }
    } else if (TYPEOF(x) == REALSXP || TYPEOF(x) == INTSXP || TYPEOF(x) == LGLSXP) {
      const std::size_t width = TYPEOF(x) == REALSXP ? sizeof(double) : sizeof(int);
      add({static_cast<const char*>(DATAPTR_RO(x)), width * Rf_xlength(x)});
    }
  }
  return std::to_string(print);
}

// A vector that is never written to, so that it takes no memory but R's count of it.
// [[Rcpp::export(rng = false)]]
SEXP cpp_untouched_bytes(double bytes) {
  return Rf_allocVector(RAWSXP, static_cast<R_xlen_t>(bytes));
}
