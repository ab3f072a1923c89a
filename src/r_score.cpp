#include <cmath>

#include "model/draws.h"
#include "r_glue.h"
#include "score/score.h"
#include "support/error.h"

namespace {

using pgsbayes::ScoreGroup;
using pgsbayes::WeightSet;

// The list keeps the vector alive, so the pointer may be handed to the threads.
const double* optional_numbers(const Rcpp::List& list, const char* name) {
  SEXP numbers = list[name];
  return Rf_isNull(numbers) ? nullptr : REAL(numbers);
}

WeightSet as_weight_set(const Rcpp::List& list) {
  WeightSet set{optional_numbers(list, "weight"), optional_numbers(list, "by_dosage"),
                optional_numbers(list, "post_sd")};
  SEXP draws = list["draws"];
  if (!Rf_isNull(draws)) {
    set.draws = RAW(draws);
    set.draw_count = Rf_nrows(draws) / pgsbayes::kDrawBytes;
    set.draw_index = INTEGER(list["draw"]);
  }
  return set;
}

ScoreGroup as_group(const Rcpp::List& list, std::size_t source_variants) {
  ScoreGroup group;
  const Rcpp::IntegerVector variant = list["variant"];
  const Rcpp::LogicalVector swapped = list["swapped"];
  const auto rows = static_cast<std::uint32_t>(variant.size());
  group.matches.reserve(rows);
  for (std::uint32_t row = 0; row < rows; ++row) {
    if (variant[row] == NA_INTEGER) continue;
    const auto offset = static_cast<std::uint32_t>(variant[row] - 1);
    if (offset >= source_variants) throw pgsbayes::Error("The genotypes changed while in use.");
    group.matches.push_back({offset, row, swapped[row] == TRUE});
  }
  for (SEXP set : Rcpp::List(list["sets"])) group.sets.push_back(as_weight_set(set));
  group.given_freq = optional_numbers(list, "given_freq");
  group.own_freq = optional_numbers(list, "own_freq");
  return group;
}

Rcpp::List sums_by_set(const ScoreGroup& group, int people) {
  Rcpp::List sums(group.sets.size());
  std::size_t column = 0;
  for (R_xlen_t s = 0; s < sums.size(); ++s) {
    Rcpp::NumericMatrix columns =
        Rcpp::no_init(people, static_cast<int>(group.sets[s].shapes().size()));
    for (R_xlen_t c = 0; c < columns.ncol(); ++c)
      group.sums->copy_column(column++, columns.begin() + c * people);
    sums[s] = columns;
  }
  return sums;
}

}  // namespace

// For each group: `freq` and `variance` by row, `n_missing` by person, and a matrix of `sums` for
// each set, with the columns that WeightSet describes.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_sum_scores(SEXP source, const Rcpp::List& groups, bool center, double min_called,
                          const Rcpp::List& workers) {
  const pgsbayes::GenotypeSource& genotypes = *pgsbayes::as_source(source);
  const auto people = static_cast<int>(genotypes.people().size());
  std::vector<ScoreGroup> plan;
  Rcpp::List results(groups.size());
  for (R_xlen_t g = 0; g < groups.size(); ++g) {
    const Rcpp::List group = groups[g];
    Rcpp::NumericVector freq(Rf_xlength(group["variant"]), NA_REAL), variance(freq.size());
    plan.push_back(as_group(group, genotypes.variants().size()));
    plan.back().freq = freq.begin();
    plan.back().variance = variance.begin();
    results[g] = Rcpp::List::create(Rcpp::_["freq"] = freq, Rcpp::_["variance"] = variance,
                                    Rcpp::_["n_missing"] = Rcpp::IntegerVector(people),
                                    Rcpp::_["sums"] = R_NilValue);
  }
  pgsbayes::sum_scores(genotypes, plan, {center, min_called}, pgsbayes::as_workers(workers));
  for (R_xlen_t g = 0; g < groups.size(); ++g) {
    Rcpp::List result = results[g];
    plan[g].sums->copy_missing(INTEGER(result["n_missing"]));
    result["sums"] = sums_by_set(plan[g], people);
    plan[g].sums.reset();
  }
  return results;
}

// The totals of LostTerms over variants that the score leaves out.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_absent_terms(const Rcpp::NumericVector& weight,
                                     const Rcpp::NumericVector& post_sd,
                                     const Rcpp::NumericVector& freq, bool center) {
  Rcpp::NumericVector totals(3);
  for (R_xlen_t row = 0; row < weight.size(); ++row) {
    const pgsbayes::LostTerms lost =
        pgsbayes::lost_terms(weight[row], post_sd[row], freq[row], center, false);
    totals[0] += lost.expected;
    totals[1] += lost.slack;
    totals[2] += lost.spread;
  }
  return totals;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_moments(SEXP source, const Rcpp::IntegerVector& rows, const Rcpp::List& workers) {
  const pgsbayes::GenotypeSource& genotypes = *pgsbayes::as_source(source);
  const std::vector<pgsbayes::DosageMoments> moments =
      pgsbayes::read_moments(genotypes, pgsbayes::as_offsets(rows, genotypes.variants().size()),
                             pgsbayes::as_workers(workers));
  Rcpp::NumericVector called(rows.size()), freq(rows.size()), variance(rows.size());
  for (R_xlen_t k = 0; k < rows.size(); ++k) {
    called[k] = moments[k].called;
    freq[k] = moments[k].called > 0 ? moments[k].sum / (2 * moments[k].called) : NA_REAL;
    variance[k] = pgsbayes::dosage_variance(moments[k], genotypes.people().size());
  }
  return Rcpp::List::create(Rcpp::_["called"] = called, Rcpp::_["freq"] = freq,
                            Rcpp::_["variance"] = variance);
}
