#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "ld/band.h"

namespace pgsbayes {

// A variant is compared with this many others, those in the strongest LD with it.
constexpr std::size_t kPartners = 7;

// The best estimate of the z that a variant would have had in the full sample, as a weighted sum
// over itself and its partners. `self` is the weight that its own effect has in that sum.
struct Blend {
  std::array<std::uint32_t, kPartners + 1> variant{};
  std::array<float, kPartners + 1> weight{};
  float self = 1;

  float of(const float* values) const {
    float sum = 0;
    for (std::size_t i = 0; i <= kPartners; ++i) sum += weight[i] * values[variant[i]];
    return sum;
  }
};

// Compares z values with their partners'.
class Consistency {
 public:
  // z is NaN for variants that are not in play. `noise` is the variance that a z has beyond 1
  // because its sample is smaller, and `slack` that by which it may stray from what the LD implies.
  Consistency(const Band& band, std::vector<float> z, std::vector<float> noise,
              std::vector<float> slack);

  // For a sample of variants: the squared error of the prediction, the variance it should have with
  // no effects, and the sum of the variant's squared correlations.
  struct Residuals {
    std::vector<double> squared, expected, ld_score;
  };
  Residuals sample_residuals(std::size_t stride) const;

  // The variants whose z no plausible effect could explain, as when a sign is wrong.
  std::vector<bool> contradictions(double panel_people);

  Blend blend(std::size_t j) const;

 private:
  // The Cholesky factor of the covariance of the partners' z and, last, the variant's own.
  struct Neighbourhood {
    std::size_t partners = 0;
    std::array<std::size_t, kPartners + 1> variant{};
    std::array<std::array<double, kPartners + 1>, kPartners + 1> factor{};
  };
  struct Prediction {
    double z, variance, largest;
  };
  Neighbourhood choose_partners(std::size_t j) const;
  Neighbourhood neighbourhood(std::size_t j) const;
  Prediction predict(std::size_t j) const;
  double peak_near(std::size_t j) const;
  double surprise(std::size_t j, double panel_people) const;

  const Band& band_;
  std::vector<float> z_, noise_, slack_;
  std::vector<float> peaks_;         // the largest |z| in each step of the band
  std::vector<std::int16_t> worth_;  // as a partner, in the units of the band; 0 if not in play
};

}  // namespace pgsbayes
