#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "genotypes/calls.h"
#include "score/terms.h"

namespace pgsbayes {

// Sets `moments` and returns true if every dosage is known and from 0 to 2.
bool complete_moments(const double* dosages, std::size_t people, DosageMoments& moments);

// The moments of the known dosages. Lists the people whose dosage is missing.
DosageMoments list_missing(const double* dosages, std::size_t people,
                           std::vector<std::uint32_t>& missing);

// 0 at the dosages 0 and 1, and 1 at 2. A straight column has no use for it.
inline double curve(Shape shape, double dosage) {
  if (shape == Shape::kSquare) return dosage * (dosage - 1) / 2;
  return shape == Shape::kBent && dosage > 1 ? dosage - 1 : 0;
}

// What some variants add to one column: `constant`, and for each, slope x d + bend x curve(d).
struct DosageColumnTerms {
  Shape shape = Shape::kStraight;
  double constant = 0;
  std::vector<double> slopes, bends;
  double* sums = nullptr;  // one for each person
};

// `dosages` has those of each of the columns' variants. The columns may be put in another order.
void add_dosages(const std::vector<const double*>& dosages,
                 std::vector<const DosageColumnTerms*>& columns, std::size_t people);

}  // namespace pgsbayes
