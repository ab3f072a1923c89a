#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "genotypes/calls.h"
#include "score/terms.h"

namespace pgsbayes {

// Sets `moments` and returns true if every dosage is known and from 0 to 2.
bool complete_moments(const double* dosages, std::size_t people, DosageMoments& moments);

// Sets each missing dosage to 0 and lists its person.
DosageMoments take_missing(double* dosages, std::size_t people,
                           std::vector<std::uint32_t>& missing);

// What some variants add to one column: `constant`, and for each, slope x d + bend x curve(d). The
// curve is 0 at the dosages 0 and 1, and 1 at 2; `shape` gives it in between.
struct DosageColumnTerms {
  struct Term {
    const double* dosages;
    double slope, bend;
  };
  Shape shape = Shape::kStraight;
  double constant = 0;
  std::vector<Term> terms;
};

// Adds to the people-by-columns matrix `sums`.
void add_dosages(const std::vector<DosageColumnTerms>& columns, std::size_t people, double* sums);

}  // namespace pgsbayes
