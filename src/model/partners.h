#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "ld/band.h"
#include "model/kriging.h"

namespace pgsbayes {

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
  float own_weight(std::size_t j, const Combination& sum) const;

  const Band& band_;
  // These are padded to the band's step.
  NullCovariance covariance_;
  std::vector<std::int16_t> observed_;  // all bits, or none
};

}  // namespace pgsbayes
