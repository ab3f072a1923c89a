#pragma once

#include <cstddef>
#include <vector>

#include "ld/correlations.h"

namespace pgsbayes {

// How many variants to each side of each variant its LD deserves, from the decay that is seen
// there. That is many in a region of long-range LD, and needs no genetic map. `sd` says which
// variants are common, and `noise` is the variance of a correlation of zero.
std::vector<double> measure_windows(const Correlations& ld, const std::vector<float>& sd,
                                    double noise, const Workers& workers);

// The variants for each window's length of the whole chromosome.
double typical_window(const std::vector<double>& windows);

// Places the variants on a line where a window has length 1. A position is negative if unknown.
// Where a matrix was cut off, the window ends before the cut, which keeps the tapered matrix
// positive semi-definite.
std::vector<double> window_map(const Correlations& ld, const std::vector<double>& windows,
                               const std::vector<int>& positions);

}  // namespace pgsbayes
