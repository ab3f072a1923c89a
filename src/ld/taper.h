#pragma once

#include <cmath>

#include "support/cpu.h"

namespace pgsbayes {

// Bohman's taper: of those that keep a matrix positive semi-definite, the flattest near zero. It is
// (1 - d) cos(pi d) + sin(pi d) / pi up to d = 1, here as its series in x = pi (1 - d).
PGSBAYES_INLINE float bohman(float distance) {
  const float left = 1 - distance, x = (left + std::abs(left)) * 1.57079633F, s = x * x;
  const float tail =
      1 / 45360.0F -
      s * (1 / 3991680.0F -
           s * (1 / 518918400.0F - s * (1 / 93405312000.0F - s * (1 / 22230464256000.0F))));
  return 0.318309886F * x * s * (1 / 3.0F - s * (1 / 30.0F - s * (1 / 840.0F - s * tail)));
}

// The integral of its square from 0 to 1, which is 1/6 + 5 / (4 pi^2).
constexpr double kBohmanSquares = 0.2933;

}  // namespace pgsbayes
