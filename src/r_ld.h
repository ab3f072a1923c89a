#pragma once

#include <Rcpp.h>

#include "ld/band.h"
#include "ld/stored_band.h"

namespace pgsbayes {

// A band lives in R as a list of `first`, `end` and the raw `values`, or their `offset` in a
// `file`, or what it takes to make them: `restore` and `map`. The list must outlive the result.
StoredBand as_stored_band(const Rcpp::List& band);

}  // namespace pgsbayes
