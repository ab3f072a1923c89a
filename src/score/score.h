#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "genotypes/source.h"
#include "score/block.h"
#include "score/terms.h"
#include "support/parallel.h"

namespace pgsbayes {

// A row of a weights table, and the variant of the source that it matched.
struct Match {
  std::uint32_t variant;
  std::uint32_t row;
  bool swapped;
};

// Sets of weights on one table of variants. They share a match and frequencies, and so each look
// at the genotypes.
struct ScoreGroup {
  std::vector<Match> matches;
  std::vector<WeightSet> sets;
  const double* given_freq = nullptr;  // by row, or null
  const double* own_freq = nullptr;
  bool center = false;

  // Results, by row.
  double* freq = nullptr;         // that was used
  double* cohort_freq = nullptr;  // among the people with a call
  double* called = nullptr;       // the number of those
  double* variance = nullptr;     // of the dosage among people
  std::vector<Column> columns;    // of all its sets
  std::unique_ptr<BlockSums> sums;
};

// Fills in the results of every group, reading each matched variant once. `min_called` people are
// needed to prefer the cohort's frequency.
void sum_scores(const GenotypeSource& source, std::vector<ScoreGroup>& groups, double min_called,
                const Workers& workers);

std::vector<DosageMoments> read_moments(const GenotypeSource& source,
                                        const std::vector<std::uint32_t>& variants,
                                        const Workers& workers);

// The sample variance, with missing genotypes counted as the mean.
double dosage_variance(const DosageMoments& moments, std::size_t people);

}  // namespace pgsbayes
