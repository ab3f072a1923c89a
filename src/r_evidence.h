#pragma once

#include <Rcpp.h>

#include "model/partners.h"

namespace pgsbayes {

// From a block, as block_columns() makes it in R.
inline NullCovariance as_null_covariance(const Rcpp::List& block) {
  return {block["noise"], block["shortfall"], block["shared"], block["people"]};
}

}  // namespace pgsbayes
