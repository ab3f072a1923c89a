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

// Predicts each z by kriging from its partners: the few variants that together tell most about it.
class Partners {
 public:
  Partners(const Band& band, NullCovariance covariance);

  // A variant's z, which comes first, less its prediction from the other `candidates`, which must
  // include it.
  struct Contrast : Combination {
    float variance = 1;
    float self = 1;  // the weight that the variant's own effect has in it
  };
  Contrast contrast(std::size_t j, Stretch candidates = kAnywhere) const;

  // The best estimate of the z that a variant would have had with no shortfall and only the noise
  // `ridge`, and the weight `self` that its own effect has in it.
  Combination blend(std::size_t j, float ridge, float& self) const;

  bool observed(std::size_t j) const { return observed_[j] != 0; }
  float noise(std::size_t j) const { return covariance_.noise[j]; }
  float shortfall(std::size_t j) const { return covariance_.shortfall[j]; }
  void set_noise(std::size_t j, float noise);

  // The sum, over the nearby variants, of the squared weights that their effects have in `sum`,
  // where those are beyond chance.
  float ld_score(const Contrast& sum) const;
  // The same over all variants, for a variant's own z.
  float ld_score(std::size_t j) const;

 private:
  class Kriging;
  float own_weight(std::size_t j, const Combination& sum) const;

  const Band& band_;
  // These are padded to the band's step.
  NullCovariance covariance_;
  std::vector<std::int16_t> observed_;  // all bits, or none
};

}  // namespace pgsbayes
