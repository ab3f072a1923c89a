#include <algorithm>
#include <array>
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
  set.if_missing = optional_numbers(list, "if_missing");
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
  group.center = list["center"];
  return group;
}

// In the order of pgsbayes::Sum.
constexpr std::array kSumNames{"score", "variance", "slack", "spread", "draws", "missed"};

// Each kind of sum under its name: a vector, or for the draws a matrix.
Rcpp::List sums_of_set(const WeightSet& set, const pgsbayes::BlockSums& sums, std::size_t& column,
                       int people) {
  const std::vector<pgsbayes::Column> columns = set.columns();
  Rcpp::List named;
  for (std::size_t first = 0; first < columns.size();) {
    const pgsbayes::Sum sum = columns[first].sum;
    const bool is_draws = sum == pgsbayes::Sum::kDraws;
    const auto count = static_cast<R_xlen_t>(is_draws ? set.draw_count : 1);
    Rcpp::NumericVector values = Rcpp::no_init(people * count);
    for (R_xlen_t c = 0; c < count; ++c) sums.copy_column(column++, values.begin() + c * people);
    if (is_draws) values.attr("dim") = Rcpp::Dimension(people, count);
    named.push_back(values, kSumNames.at(static_cast<std::size_t>(sum)));
    first += count;
  }
  return named;
}

// Makes the group's results by row, and points it at them.
Rcpp::List row_results(ScoreGroup& group, R_xlen_t rows) {
  Rcpp::NumericVector freq(rows, NA_REAL), cohort_freq(rows, NA_REAL), called(rows, NA_REAL),
      variance(rows, NA_REAL);
  group.freq = freq.begin();
  group.cohort_freq = cohort_freq.begin();
  group.called = called.begin();
  group.variance = variance.begin();
  return Rcpp::List::create(Rcpp::_["freq"] = freq, Rcpp::_["cohort_freq"] = cohort_freq,
                            Rcpp::_["called"] = called, Rcpp::_["variance"] = variance);
}

}  // namespace

// For each group, the fields of new_tally().
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_sum_scores(SEXP source, const Rcpp::List& groups, double min_called,
                          const Rcpp::List& workers) {
  const pgsbayes::GenotypeSource& genotypes = *pgsbayes::as_source(source);
  const auto people = static_cast<int>(genotypes.people().size());
  std::vector<ScoreGroup> plan;
  Rcpp::List results(groups.size());
  for (R_xlen_t g = 0; g < groups.size(); ++g) {
    const Rcpp::List group = groups[g];
    plan.push_back(as_group(group, genotypes.variants().size()));
    const Rcpp::List rows = row_results(plan.back(), Rf_xlength(group["variant"]));
    results[g] = Rcpp::List::create(Rcpp::_["sums"] = Rcpp::List(plan.back().sets.size()),
                                    Rcpp::_["n_missing"] = Rcpp::IntegerVector(people),
                                    Rcpp::_["rows"] = rows);
  }
  pgsbayes::sum_scores(genotypes, plan, min_called, pgsbayes::as_workers(workers));
  for (R_xlen_t g = 0; g < groups.size(); ++g) {
    const Rcpp::List result = results[g];
    plan[g].sums->copy_missing(INTEGER(result["n_missing"]));
    Rcpp::List sums = result["sums"];
    std::size_t column = 0;
    for (R_xlen_t s = 0; s < sums.size(); ++s) {
      sums[s] = sums_of_set(plan[g].sets[s], *plan[g].sums, column, people);
    }
    plan[g].sums.reset();
  }
  return results;
}

// Totals over the rows that `rows` has a frequency for, in one pass and with no copies, as there
// may be hundreds of tables of millions of rows.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_row_totals(const Rcpp::NumericVector& weight, const Rcpp::NumericVector& marginal,
                          const Rcpp::List& rows) {
  const double *freq = optional_numbers(rows, "freq"),
               *variance = optional_numbers(rows, "variance");
  double origin = 0, center_variance = 0, cohort_variance = 0;
  for (R_xlen_t row = 0, size = weight.size(); row < size; ++row) {
    if (std::isnan(freq[row]) || std::isnan(marginal[row])) continue;
    origin += 2 * freq[row] * weight[row];
    center_variance += 2 * freq[row] * (1 - freq[row]) * weight[row] * marginal[row];
    cohort_variance += variance[row] * weight[row] * marginal[row];
  }
  return Rcpp::List::create(Rcpp::_["origin"] = origin,
                            Rcpp::_["center_variance"] = center_variance,
                            Rcpp::_["cohort_variance"] = cohort_variance);
}

// The share of a score's variance that lies above the share `light` at each row, in total.
// [[Rcpp::export(rng = false)]]
double cpp_share_above(const Rcpp::NumericVector& effect, const Rcpp::NumericVector& freq,
                       double light) {
  const double *effects = effect.begin(), *freqs = freq.begin();
  const auto total_above = [&, size = effect.size()](double least) {
    double total = 0;
    for (R_xlen_t row = 0; row < size; ++row) {
      const double excess = freqs[row] * (1 - freqs[row]) * effects[row] * effects[row] - least;
      total += std::max(0.0, excess);  // which passes over a NaN
    }
    return total;
  };
  const double all = total_above(0);
  return all > 0 ? total_above(light * all) / all : 0;
}

// A row's load is its share of the score's variance, all of which is `overlap`. Of the rows with
// missing calls, this samples about `size` in proportion to their load, so heavy ones always. A
// light one then stands for `step`; that is 0 if all are taken. The lots follow the `variant`, so
// that many scores read the same few.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_sample_loads(const Rcpp::NumericVector& effect, const Rcpp::List& rows,
                            const Rcpp::IntegerVector& variant, double people, double overlap,
                            double size) {
  const double *effects = effect.begin(), *freq = optional_numbers(rows, "freq"),
               *called = optional_numbers(rows, "called");
  const int* const variants = variant.begin();
  const auto variance_at = [&](int row) {
    return std::max(0.0, freq[row] * (1 - freq[row]) * effects[row] * effects[row]);  // 0 for NaN
  };
  const auto count = static_cast<int>(effect.size());
  double total = 0, incomplete = 0;
  for (int row = 0; row < count; ++row) {
    total += variance_at(row);
    incomplete += called[row] < people && variance_at(row) > 0 ? 1 : 0;
  }
  const double step = incomplete > 2 * size ? 1 / size : 0, scale = overlap / total;
  std::vector<int> chosen;
  std::vector<double> loads;
  for (int row = 0; row < count; ++row) {
    const double load = variance_at(row) * scale, turns = variants[row] * 0.618033988749895;
    const double lot = turns - static_cast<double>(static_cast<std::int64_t>(turns));
    if (!(load >= lot * step && load > 0 && called[row] < people)) continue;
    chosen.push_back(row + 1);
    loads.push_back(std::max(load, step));
  }
  return Rcpp::List::create(Rcpp::_["rows"] = chosen, Rcpp::_["loads"] = loads,
                            Rcpp::_["step"] = step);
}

// Two numbers that tell one score from another, whatever the order of its rows, and hardly change
// when its weights are rounded. The second follows which IDs are the heavy ones, or is NA.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_checksums(const Rcpp::NumericVector& weight, SEXP ids) {
  double sizes = 0, largest = 0;
  for (const double value : weight) {
    if (std::isnan(value)) continue;
    sizes += value + 3 * std::abs(value);
    largest = std::max(largest, std::abs(value));
  }
  double hashes = 0, squares = 0;
  for (R_xlen_t row = 0, size = Rf_isString(ids) ? weight.size() : 0; row < size; ++row) {
    const double excess = std::abs(weight[row]) - largest / 2;
    if (!(excess > 0) || STRING_ELT(ids, row) == NA_STRING) continue;
    std::uint64_t hash = 0;
    for (const char* c = CHAR(STRING_ELT(ids, row)); *c != 0; ++c) {
      hash = (hash ^ hash >> 29 ^ static_cast<unsigned char>(*c)) * 0x9E3779B97F4A7C15;
    }
    hashes += excess * (std::ldexp(static_cast<double>(hash >> 32), -31) - 1);
    squares += excess * excess;
  }
  return {sizes, squares > 0 ? hashes / std::sqrt(squares) : NA_REAL};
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

// From a matrix of people by draws, each person's mean square and each draw's mean, with no copy.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_draw_moments(const Rcpp::NumericMatrix& draws) {
  const int people = draws.nrow(), count = draws.ncol();
  Rcpp::NumericVector mean_squares(people), means(count);
  double* const squares = mean_squares.begin();
  const double share = 1.0 / count, *value = draws.begin();
  for (int k = 0; k < count; ++k) {
    double sum = 0;
    for (int i = 0; i < people; ++i, ++value) {
      sum += *value;
      squares[i] += *value * *value * share;
    }
    means[k] = sum / people;
  }
  return Rcpp::List::create(Rcpp::_["mean_squares"] = mean_squares, Rcpp::_["means"] = means);
}
