#pragma once

#include <cstddef>
#include <vector>

#include "model/one_variant.h"

namespace pgsbayes {

// Variants so alike that the likelihood of a prior can treat them as one, with their means. Since
// the means are kept, the error is of second order in the width of a cell.
struct Cells {
  std::vector<double> count, z2, log_se, log_het;
};

// Variants with |z| under `threshold` are left out. A cell is `width` wide in |z| and log_het.
Cells gather_cells(Numbers beta, Numbers se, Numbers het, std::size_t count, double threshold,
                   double width, double log_se_width);

}  // namespace pgsbayes
