#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "ld/band.h"
#include "model/lanes.h"

namespace pgsbayes {

// A variant is compared with this many others, those that tell most about it.
constexpr std::size_t kPartners = kLanes - 1;

// Strong LD, and so partners, lie within this many variants to each side.
constexpr std::size_t kReach = 12 * kBandStep;

struct Stretch {
  std::size_t first, end;
};

// A weighted sum over a variant, which comes first, and its partners.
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
};

// Predicts each z from its partners' by kriging.
class Partners {
 public:
  Partners(const Band& band, NullCovariance covariance);

  // A variant's z less its prediction.
  struct Contrast : Combination {
    float variance = 1;
    float self = 1;  // the weight that the variant's own effect has in it
  };
  Contrast contrast(std::size_t j) const;

  // The best estimate of the z that a variant would have had with no shortfall and only the noise
  // `ridge`, and the weight `self` that its own effect has in it.
  Combination blend(std::size_t j, float ridge, float& self) const;

  bool observed(std::size_t j) const { return worth_[j] > 0; }
  float noise(std::size_t j) const { return covariance_.noise[j]; }
  float shortfall(std::size_t j) const { return covariance_.shortfall[j]; }
  void set_noise(std::size_t j, float noise);

  // The sum, over the nearby variants, of the squared weights that their effects have in `sum`.
  float ld_score(const Combination& sum) const;
  // The same over all variants, for a variant's own z.
  float ld_score(std::size_t j) const;

 private:
  struct Choice {
    std::size_t count = 0;
    std::array<std::uint32_t, kBandStep> variant{};  // the best first
  };
  Choice choose(std::size_t j) const;
  float covariance(std::size_t j, std::size_t k) const;
  void solve(const Choice& partners, std::array<float, kPartners>& first,
             std::array<float, kPartners>& second) const;

  const Band& band_;
  NullCovariance covariance_;
  std::vector<std::int16_t> worth_;  // 1 / the SD of z, in the units of the band
};

}  // namespace pgsbayes
