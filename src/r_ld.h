#pragma once

#include <Rcpp.h>

#include "ld/band.h"
#include "ld/stored_band.h"

namespace pgsbayes {

// A band lives in R as a list of `first`, `end` and the raw `values`, which it then points into.
Band as_band(const Rcpp::List& band);

// The same for a band whose values may instead be at `offset` in a `file`. The list must outlive
// it.
StoredBand as_stored_band(const Rcpp::List& band);

// Allocates such a list, and sets `values` to the start of its unwritten values.
Rcpp::List new_band(const BandShape& shape, std::int16_t*& values);

}  // namespace pgsbayes
