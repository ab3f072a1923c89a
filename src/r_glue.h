#pragma once

#include <Rcpp.h>

#include <cstdint>
#include <string_view>
#include <vector>

#include "genotypes/source.h"
#include "support/pages.h"
#include "support/parallel.h"

namespace pgsbayes {

// Takes the result of workers() in R: its threads, its progress callback, and Ctrl-C.
Workers as_workers(const Rcpp::List& workers);

// Empty for NA.
inline std::string_view text_of(SEXP string) {
  return string == NA_STRING ? std::string_view() : std::string_view(CHAR(string), LENGTH(string));
}

// A vector that is yet to be filled.
template <typename Vector>
Vector large_vector(std::size_t size) {
  Vector vector = Rcpp::no_init(static_cast<R_xlen_t>(size));
  prefer_huge_pages(vector.begin(), size * sizeof(*vector.begin()));
  return vector;
}

// A source lives in R as an external pointer.
SEXP wrap_source(SourcePtr source);
const SourcePtr& as_source(SEXP pointer);

// Turns R's positions, from 1 to `size`, into offsets, and refuses any others.
std::vector<std::uint32_t> as_offsets(const Rcpp::IntegerVector& positions, std::size_t size);

}  // namespace pgsbayes
