#pragma once

#include <Rcpp.h>

#include "ld/band.h"
#include "ld/stored_band.h"

namespace pgsbayes {

// A band lives in R as a list of `first`, `end` and either the raw `values` or their `offset` in a
// `file`. The list must outlive the result.
StoredBand as_stored_band(const Rcpp::List& band);

}  // namespace pgsbayes
