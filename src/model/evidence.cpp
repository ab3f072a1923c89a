#include "model/evidence.h"

#include <algorithm>
#include <cmath>

namespace pgsbayes {

void Evidence::prepare(const Band& loaded, const std::vector<std::int32_t>& rows,
                       std::size_t stride) {
  const auto [covariance, ridge, precision, ld_score] = std::move(found);
  const Partners partners(loaded, covariance);
  const std::size_t padded = z.size();
  self.assign(padded, 1);
  for (std::vector<float>* column : {&gain, &slope, &mismatch, &per_square})
    column->assign(padded, 0);
  blend_of.assign(padded, -1);
  for (const std::int32_t j : rows) {
    if (j < 0) continue;
    const float noise = covariance.noise[j] + covariance.shortfall[j];
    float diagonal = 1 + std::max(noise, ridge[j]);
    if (noise > ridge[j] + kNegligible) {
      blend_of[j] = static_cast<std::int32_t>(blends.size());
      blends.push_back(partners.blend(j, ridge[j], self[j]));
      self[j] = std::max(self[j], 0.0F);
      diagonal = self[j] + ridge[j];
    }
    gain[j] = std::sqrt(precision[j] / diagonal);
    slope[j] = diagonal;
    mismatch[j] = std::min(noise, 1.0F);
    if (std::isinf(noise)) continue;
    if (j % stride == 0) {
      // Partners that are chosen from many fit the panel better than they fit the GWAS.
      const std::size_t row = j, side = kLanes / 2;
      Partners::Contrast contrast = partners.contrast(j, {row - std::min(row, side), row + side});
      for (float& weight : contrast.weight) weight *= std::sqrt(precision[j] / contrast.variance);
      // Nearly perfect partners would show only the errors of the LD.
      if (contrast.self > 0.1F) contrasts.push_back(contrast);
    }
    const float weight = 1 / (ld_score[j] * (1 + noise) * (1 + noise));
    per_square[j] = weight * precision[j] / (1 + noise);
    independent += weight;
  }
}

void Evidence::add_squares(const std::vector<float>& residuals, Squares& plain,
                           Squares& contrasted) const {
  Floats squares{}, residual, weight;
  for (std::size_t j = 0; j < residuals.size(); j += kLanes) {
    load(&residuals[j], residual);
    load(&per_square[j], weight);
    squares += weight * residual * residual;
  }
  plain.found += total(squares);
  plain.expected += independent;
  for (const Combination& contrast : contrasts) {
    const float value = contrast.of(residuals.data());
    contrasted.found += value * value;
    contrasted.expected += 1;
  }
}

Region::Study::Study(Evidence given, std::vector<std::int32_t> rows, std::vector<float> units)
    : evidence(std::move(given)),
      row(std::move(rows)),
      unit(std::move(units)),
      variant(evidence.z.size(), -1) {
  for (std::size_t j = 0; j < row.size(); ++j) {
    if (row[j] >= 0) variant[row[j]] = static_cast<std::int32_t>(j);
  }
}

}  // namespace pgsbayes
