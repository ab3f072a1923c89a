#pragma once

#include <vector>

#include "model/cells.h"
#include "model/learning.h"

namespace pgsbayes {

// The prior of independent variants, given that only |z| above `threshold` was kept: the log odds
// of normals with the variances size * het^alpha, and then alpha.
std::vector<double> learn_from_cells(const Cells& cells, const std::vector<double>& sizes,
                                     double threshold, const Hyperprior& hyperprior);

}  // namespace pgsbayes
