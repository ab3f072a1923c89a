#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "model/evidence.h"
#include "model/lanes.h"

namespace pgsbayes {

constexpr std::size_t kMaxStudies = 8, kMaxPatterns = 2 * kMaxStudies;
using StudyMatrix = std::array<std::array<float, kMaxStudies>, kMaxStudies>;

// A byte for each annotation of each fitted variant. It owns none of them.
struct Annotations {
  std::size_t count = 0;
  const std::uint8_t* values = nullptr;
  const int* known = nullptr;
  std::vector<float> centre, step;  // a value stands for (byte - centre) * step

  const std::uint8_t* of(std::size_t variant) const {
    return count > 0 && known[variant] != 0 ? values + variant * count : nullptr;
  }
};

// A variant has no effect, or one of a `pattern` and a size. Its effects in the studies of that
// pattern are then N(0, size * het^alpha * LL'). The log odds of each pattern and size against no
// effect are its own intercept plus a linear function of the annotations.
struct PriorForm {
  std::size_t studies = 1;
  std::vector<unsigned> patterns;  // a bit for each study
  std::vector<float> sizes;        // at most kLanes
  bool point_mass = true;
  Annotations annotations;

  // The parameters are the intercepts, alpha, L by rows with its diagonal as logs, and the
  // coefficients of the annotations. These give their places.
  std::size_t intercept(std::size_t pattern) const { return pattern * sizes.size(); }
  std::size_t alpha() const { return intercept(patterns.size()); }
  std::size_t factor(std::size_t row) const { return alpha() + 1 + row * (row + 1) / 2; }
  std::size_t coefficients() const { return factor(studies); }
  std::size_t parameters() const { return coefficients() + annotations.count; }
};

// The prior at given parameters, as a sweep wants it.
struct Prior {
  Prior(const PriorForm& form, const std::vector<double>& parameters);

  const PriorForm* form;
  std::array<float, kLanes> sizes{};
  std::vector<std::array<float, kLanes>> odds;  // by pattern and size
  float total_odds = 0;
  std::vector<StudyMatrix> factors;  // by pattern, with zeros for the studies that it lacks
  float alpha;
  std::vector<float> per_byte;  // the log odds of each annotation
  float offset = 0;
};

// The factors by which each variant of a region departs from the typical prior.
struct VariantPriors {
  std::vector<float> odds, variance;
  double known_odds = 0, known = 0;  // the sum of the odds of annotated variants, and their count

  void update(const Prior& prior, const Region& region);
  void fill_unknown(const Prior& prior, const Region& region, float average);
};

}  // namespace pgsbayes
