#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "score/kernel.h"

namespace pgsbayes {

// How a column's value runs between the dosages 0, 1 and 2. The last is 0 but for a missing call.
enum class Shape : std::uint8_t { kStraight, kBent, kSquare, kOnlyMissing };

// What a column adds up for each person, where d is the dosage less its centre.
enum class Sum : std::uint8_t {
  kScore,     // weight x d
  kVariance,  // post_sd^2 x d^2 (but not with draws), and the expected error of missing calls
  kSlack,     // see LostTerms
  kSpread,
  kDraws,   // each draw x d, a column for each
  kMissed,  // if_missing, over the missing calls
};

struct Column {
  Sum sum;
  Shape shape;
};

// One set of weights, as arrays over the rows of its table. Those that it lacks are null, and give
// no columns. `post_sd` needs `weight`, and `draws` needs `post_sd`.
struct WeightSet {
  const double* weight = nullptr;
  const double* by_dosage = nullptr;  // three values a row, for weights that are not additive
  const double* post_sd = nullptr;
  const std::uint8_t* draws = nullptr;  // draw_count draws for each fitted variant
  const int* draw_index = nullptr;      // each row's variant in `draws`, from 1
  std::size_t draw_count = 0;
  const double* if_missing = nullptr;

  std::vector<Column> columns() const;
};

// What scoring knows of one row once its genotypes are read.
struct RowContext {
  std::size_t row;
  double freq;   // of the effect allele; NaN when there is none
  bool swapped;  // the source counts the other allele
  bool center;
  bool any_missing;
};

// Writes the row's values in each of the set's columns, `stride` apart, and returns their end.
CallValues* write_values(const WeightSet& set, const RowContext& context, CallValues* out,
                         std::size_t stride);

// What an unknown genotype adds to a score's variance. Its own term, dosage^2 x posterior
// variance, is unknown too: `slack` is how far that can exceed its mean, and `spread` its variance.
struct LostTerms {
  double expected, slack, spread;
};

// `filled` says whether the score holds the variant's mean contribution in its place.
LostTerms lost_terms(double weight, double post_sd, double freq, bool center, bool filled);

}  // namespace pgsbayes
