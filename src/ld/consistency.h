#pragma once

#include <cstddef>
#include <vector>

#include "ld/band.h"

namespace pgsbayes {

// Checks z values against the LD, by predicting each from its closest partners.
class Consistency {
 public:
  // z is NaN for variants that are not in play. `slack` is the variance by which each z may stray
  // from what the LD implies.
  Consistency(const Band& band, std::vector<float> z, std::vector<float> slack,
              double panel_people);

  // For a sample of variants: the squared error of the prediction, and the variance it should have.
  struct Residuals {
    std::vector<double> squared, expected;
  };
  Residuals sample_residuals(std::size_t stride) const;

  // The variants whose z no plausible effect could explain, as when a sign is wrong.
  std::vector<bool> contradictions();

 private:
  struct Prediction {
    double z, variance, largest;
    std::size_t closest;
  };
  Prediction predict(std::size_t j, std::size_t partners) const;
  double surprise(std::size_t j, const Prediction& prediction) const;

  const Band& band_;
  std::vector<float> z_, slack_;
  std::vector<std::int16_t> in_play_;  // all bits set or none, to mask a row of the band
  double panel_people_;
};

}  // namespace pgsbayes
