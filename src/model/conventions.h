#pragma once

namespace pgsbayes {

// As in R/fit_conventions.R.
constexpr float kClearZ = 3, kClearFactor = 1.25F;

}  // namespace pgsbayes
