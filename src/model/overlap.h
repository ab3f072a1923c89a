#pragma once

#include <cstddef>
#include <vector>

#include "model/evidence.h"
#include "model/prior.h"

namespace pgsbayes {

// Each study's errors, as `slopes` on the earlier ones', which have `explained` that share of their
// variance. `precision` is a factor on the evidence's own.
struct StudyErrors {
  explicit StudyErrors(std::size_t studies) : explained(studies), precision(studies, 1) {}

  StudyMatrix slopes{};
  std::vector<float> explained, precision;
};

// Studies that share people share errors. This learns one study's slopes from its residuals.
class Overlap {
 public:
  explicit Overlap(std::size_t study) : study_(study) {}

  // Adds every `stride`th variant from the `first`.
  void add(const Region& region, const std::vector<std::vector<float>>& residuals,
           std::size_t first, std::size_t stride);
  // Gives what was added the share `gain` in the estimates, and writes those.
  void step(double gain, StudyErrors& errors);

 private:
  // Weighted sums of the products of the residuals, and of the study's own squares as far as each
  // earlier one has the variant.
  struct Sums {
    StudyMatrix products{};
    std::array<float, kMaxStudies> squares{};
    double weight = 0, independent = 0;
  };

  std::size_t study_;
  Sums added_, average_;
};

}  // namespace pgsbayes
