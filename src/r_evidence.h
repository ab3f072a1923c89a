#pragma once

#include <Rcpp.h>

#include "model/partners.h"

namespace pgsbayes {

// From the `noise`, `shortfall` and `shared` of a block, as block_columns() makes it in R.
inline NullCovariance as_null_covariance(const Rcpp::List& block) {
  return {block["noise"], block["shortfall"], block["shared"]};
}

}  // namespace pgsbayes
