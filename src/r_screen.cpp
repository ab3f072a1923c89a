#include <algorithm>
#include <vector>

#include "model/screen.h"
#include "r_evidence.h"
#include "r_glue.h"
#include "r_ld.h"

namespace {

// Gives `work`'s result for each block, a list with a `band` and the fields of Estimates.
template <typename Result, typename Work>
std::vector<Result> for_each_block(const Rcpp::List& blocks, const Rcpp::List& workers,
                                   std::size_t reach, const Work& work) {
  std::vector<pgsbayes::StoredBand> bands;
  std::vector<pgsbayes::Estimates> estimates;
  for (const Rcpp::List block : blocks) {
    bands.push_back(pgsbayes::as_stored_band(block["band"]));
    estimates.push_back({block["z"], block["doubt"], pgsbayes::as_null_covariance(block)});
  }
  std::vector<Result> results(bands.size());
  pgsbayes::parallel_for(bands.size(), pgsbayes::as_workers(workers),
                         [&](std::size_t b, std::size_t /*worker*/) {
                           const auto loaded = bands[b].load(reach);
                           results[b] = work(loaded.band(), estimates[b]);
                         });
  return results;
}

pgsbayes::States as_states(const Rcpp::NumericVector& shares) {
  return {shares[0], shares[1], shares[2]};
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_sample_contrasts(const Rcpp::List& blocks, int stride, const Rcpp::List& workers) {
  using Sample = std::vector<pgsbayes::ContrastTerms>;
  const auto samples = for_each_block<Sample>(
      blocks, workers, 2 * pgsbayes::kReach, [&](const auto& band, const auto& data) {
        return pgsbayes::sample_contrasts(band, data, stride);
      });
  int count = 0, at = 0;
  for (const Sample& sample : samples) count += static_cast<int>(sample.size());
  Rcpp::NumericVector z(count), value(count), self(count);
  Rcpp::NumericMatrix terms(count, pgsbayes::kTerms);
  for (const Sample& sample : samples) {
    for (const pgsbayes::ContrastTerms& one : sample) {
      z[at] = one.z;
      value[at] = one.value;
      self[at] = one.self;
      for (int k = 0; k < pgsbayes::kTerms; ++k) terms(at, k) = one.terms[k];
      ++at;
    }
  }
  Rcpp::colnames(terms) =
      Rcpp::CharacterVector{"scale", "unshared", "panel", "misfit", "signal", "leak", "doubt"};
  using Rcpp::_;
  return Rcpp::List::create(_["z"] = z, _["value"] = value, _["self"] = self, _["terms"] = terms);
}

// A row for each state and a column for each contrast.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_infer_states(const Rcpp::List& contrasts,
                                     const Rcpp::NumericVector& variance,
                                     const Rcpp::NumericVector& shares) {
  const Rcpp::NumericVector z = contrasts["z"], value = contrasts["value"],
                            self = contrasts["self"];
  Rcpp::NumericMatrix states(3, static_cast<int>(z.size()));
  const pgsbayes::States prior = as_states(shares);
  for (int i = 0; i < states.ncol(); ++i) {
    const pgsbayes::States one = pgsbayes::infer_state(z[i], value[i], self[i], variance[i], prior);
    std::copy(one.begin(), one.end(), &states(0, i));
  }
  return states;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_screen(const Rcpp::List& blocks, const Rcpp::List& errors,
                      const Rcpp::List& workers) {
  const pgsbayes::Errors given{errors["scale"], errors["signal"], errors["leak"], errors["doubt"],
                               as_states(errors["shares"])};
  const auto screened = for_each_block<pgsbayes::Screened>(
      blocks, workers, pgsbayes::kWholeBand,
      [&](const auto& band, const auto& data) { return pgsbayes::screen(band, data, given); });
  using Rcpp::_;
  Rcpp::List results(blocks.size());
  for (R_xlen_t b = 0; b < results.size(); ++b) {
    results[b] =
        Rcpp::List::create(_["bad"] = screened[b].bad, _["excess"] = screened[b].excess,
                           _["signal"] = screened[b].signal, _["ld_score"] = screened[b].ld_score,
                           _["total_signal"] = screened[b].total_signal);
  }
  return results;
}
