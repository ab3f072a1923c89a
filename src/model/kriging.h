#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "ld/band.h"
#include "model/lanes.h"

namespace pgsbayes {

// Strong LD, and so partners, lie within this many variants to each side.
constexpr std::size_t kReach = 12 * kBandStep;

// So small a share of a variance is not worth the time that it takes.
constexpr float kNegligible = 0.02F;

struct Stretch {
  std::size_t first, end;
};
constexpr Stretch kAnywhere{0, SIZE_MAX};

// A weighted sum over a few variants.
struct Combination {
  std::array<std::uint32_t, kLanes> variant{};
  std::array<float, kLanes> weight{};

  PGSBAYES_INLINE float of(const float* values) const {
    const Floats picked{values[variant[0]], values[variant[1]], values[variant[2]],
                        values[variant[3]], values[variant[4]], values[variant[5]],
                        values[variant[6]], values[variant[7]]};
    Floats weights;
    load(weight.data(), weights);
    return total(picked * weights);
  }
};

// The covariance of one block's z values where there are no effects, in units of their scale:
// R + diag(noise), and the `shortfall` of variants that were measured in fewer people, of which the
// share `shared` is correlated as R is, because neighbours lack the same people.
struct NullCovariance {
  std::vector<float> noise;  // infinite for a variant that has no z
  std::vector<float> shortfall;
  float shared = 0;
  float people = 0;  // in whom R was measured

  // The largest r^2 that chance gives among the variants nearby.
  float by_chance() const { return 2 * std::log(2.0F * kReach) / people; }
};

// The variants within kReach of variant j, as far as its row goes.
Stretch nearby(const BandShape& shape, std::size_t j);

// A variant's z as it was `observed`, or else as it would have been with only the noise `ridge`.
struct Kriged {
  std::size_t variant;
  Stretch candidates;  // which must include it
  bool observed;
  float ridge;
};

// Writes the best linear prediction of the target from a few of the z values nearby, and returns
// the variance that is left. An observed target keeps the first place for itself. `null` must be
// padded to the band's step.
float krige(const Band& band, const NullCovariance& null, Kriged target, Combination& out);

}  // namespace pgsbayes
