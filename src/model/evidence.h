#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "ld/band.h"
#include "ld/stored_band.h"
#include "model/partners.h"

namespace pgsbayes {

// What one GWAS says of one block, by the rows of its band: z ~ N(Ru, R / precision), with a ridge
// on R. A z with noise beyond the ridge is replaced by a blend of its own and its partners'.
struct Evidence {
  // What the screen found. The covariance has the whole noise of each z, the ridge included.
  struct Noise {
    NullCovariance covariance;
    std::vector<float> ridge, precision, ld_score;
  };

  Evidence(StoredBand band, std::vector<float> z, Noise found)
      : band(std::move(band)), found(std::move(found)), z(std::move(z)) {
    this->z.resize(this->band.shape().padded_size());
  }

  StoredBand band;
  Noise found;  // until prepare() has made the rest from it
  // These are padded to the band's step.
  std::vector<float> z;
  std::vector<float> self;      // the weight of a variant's own effect in its blend
  std::vector<float> gain;      // what gives its blended residual a variance of 1
  std::vector<float> slope;     // the mean of that residual for each unit of its own effect
  std::vector<float> mismatch;  // the variance by which a cohort may differ from R at this variant
  std::vector<std::int32_t> blend_of;  // -1 for none
  std::vector<Combination> blends;
  // For add_squares(): a sample of contrasts, each of variance 1; the weight of each squared
  // residual; and the sum that those should give.
  std::vector<Combination> contrasts;
  std::vector<float> per_square;
  double independent = 0;

  // Only these `rows` are made, and every `stride`th has a contrast.
  void prepare(const Band& loaded, const std::vector<std::int32_t>& rows, std::size_t stride);

  // Sums of squared residuals over their variances, and what they should be. A plain residual
  // counts for one over its LD score, as its neighbours say much the same.
  struct Squares {
    double found = 0, expected = 0;
  };
  void add_squares(const std::vector<float>& residuals, Squares& plain, Squares& contrasted) const;

  PGSBAYES_INLINE float blended(std::size_t row, const float* values) const {
    return blend_of[row] < 0 ? values[row] : blends[blend_of[row]].of(values);
  }
};

// The variants of one chromosome in all studies. With one study they are its band's rows.
struct Region {
  struct Study {
    Study(Evidence given, std::vector<std::int32_t> rows, std::vector<float> units);

    Evidence evidence;
    std::vector<std::int32_t> row;      // of each variant in the band, or -1
    std::vector<float> unit;            // u for an effect of 1
    std::vector<std::int32_t> variant;  // of each row, or -1
  };
  std::vector<Study> studies;
  // These, and each study's `row` and `unit`, are padded to whole lanes.
  std::vector<std::int32_t> index;  // of each variant among all that are fitted, or -1
  std::vector<float> log_het;       // centred

  std::size_t size() const { return index.size(); }

  // Study t's `unit` of variant j, for the allele that study s counts.
  PGSBAYES_INLINE float unit(std::size_t s, std::size_t j, std::size_t t) const {
    return s == t ? studies[s].unit[j] : std::copysign(studies[t].unit[j], studies[s].unit[j]);
  }

  // The share of what study s knows of variant j that study t knows too.
  PGSBAYES_INLINE float known(std::size_t s, std::size_t j, std::size_t t) const {
    const float own = studies[s].evidence.self[studies[s].row[j]];
    const float theirs = studies[t].row[j] < 0 ? 0 : studies[t].evidence.self[studies[t].row[j]];
    return theirs < own ? theirs / own : 1;
  }

  // Study s's blend for variant j, but of study t's `residuals`. Errors cancel between two studies
  // only if both are taken at the same variants.
  PGSBAYES_INLINE float borrowed(std::size_t s, std::size_t j, std::size_t t,
                                 const float* residuals) const {
    const auto theirs = [&](std::int32_t k) {
      if (k < 0 || studies[t].row[k] < 0) return 0.0F;
      const float value = studies[t].evidence.blended(studies[t].row[k], residuals);
      return studies[s].unit[k] * studies[t].unit[k] < 0 ? -value : value;
    };
    const Study& own = studies[s];
    const std::int32_t at = own.evidence.blend_of[own.row[j]];
    if (at < 0) return theirs(static_cast<std::int32_t>(j));
    const Combination& blend = own.evidence.blends[at];
    float sum = 0;
    for (std::size_t a = 0; a < kLanes; ++a)
      sum += blend.weight[a] * theirs(own.variant[blend.variant[a]]);
    return sum;
  }
};

}  // namespace pgsbayes
