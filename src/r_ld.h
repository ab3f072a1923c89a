#pragma once

#include <Rcpp.h>

#include "ld/band.h"
#include "ld/consistency.h"

namespace pgsbayes {

// A band lives in R as a list of `first`, `end` and the raw `values`, which it then points into.
Band as_band(const Rcpp::List& band);

// Allocates such a list, and sets `values` to the start of its unwritten values.
Rcpp::List new_band(const BandShape& shape, std::int16_t*& values);

// From a segment's `z`, `noise` and `tolerance`.
Consistency as_consistency(const Band& band, const Rcpp::List& segment);

}  // namespace pgsbayes
