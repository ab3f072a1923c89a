#pragma once

#include <cstddef>
#include <vector>

#include "ancestry/call_matrix.h"

namespace pgsbayes {

struct PrincipalAxes {
  Columns vectors;             // orthonormal, a row for each person
  std::vector<double> values;  // in descending order
};

// The leading eigenvectors of X'X, by the block Lanczos method. It stops when they have converged
// or after `max_steps` products, and gives fewer than `count` if X has lower rank.
PrincipalAxes principal_axes(CallMatrix& calls, std::size_t count, std::size_t max_steps,
                             const Workers& workers);

}  // namespace pgsbayes
