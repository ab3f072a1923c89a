#pragma once

#include <vector>

#include "model/cells.h"

namespace pgsbayes {

struct ShareFit {
  std::vector<double> share;
  double log_likelihood;
};

// The shares of normals with SDs sd * het^(alpha / 2) that make the cells most likely, given that
// only |z| above `threshold` was kept. Each share has a pseudo-count, which keeps it above zero.
ShareFit fit_shares(const Cells& cells, const std::vector<double>& sd,
                    const std::vector<double>& pseudo_count, double alpha, double threshold);

}  // namespace pgsbayes
