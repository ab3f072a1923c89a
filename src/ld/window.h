#pragma once

#include <cstddef>
#include <vector>

#include "ld/correlations.h"

namespace pgsbayes {

// LD within a block is not measured, so the narrowest window spans several.
constexpr std::size_t kNarrowest = 4 * kBlock;

constexpr float kStrong = 0.5F;  // r^2

// How many variants to each side of each variant its LD deserves, from the decay that is seen
// there. That is many in a region of long-range LD, and needs no genetic map. `sd` says which
// variants are common, and `noise` is the variance of a correlation of zero.
std::vector<double> measure_windows(const Correlations& ld, const std::vector<float>& sd,
                                    double noise, const Workers& workers);

// Places the variants on a line where a window has length 1. `positions` are in units of the
// longest LD, or NaN. Where a matrix was cut off, the window ends before the cut, which keeps the
// tapered matrix positive semi-definite.
std::vector<double> window_map(const Correlations& ld, const std::vector<double>& windows,
                               const std::vector<double>& positions);

// The mean r^2, beyond the `noise`, of variants half a window apart, which the taper mostly
// discards.
double tapered_r2(const Correlations& ld, const std::vector<double>& map, double noise);

}  // namespace pgsbayes
