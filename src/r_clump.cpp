#include <Rcpp.h>

#include <algorithm>

#include "clump/clump.h"
#include "r_glue.h"
#include "r_ld.h"

namespace {

// `chromosome` has its variants' `pos` in order, and their places from the `strongest` down.
pgsbayes::ClumpJob as_clump_job(const Rcpp::List& chromosome, double window, double r2) {
  constexpr double kLongest = 1e15;  // so that an endless window can still be exceeded
  std::vector<double> positions = chromosome["pos"];
  std::vector<std::uint32_t> order =
      pgsbayes::as_offsets(chromosome["strongest"], positions.size());
  return {std::move(positions), std::move(order), std::min(window, kLongest), r2};
}

}  // namespace

// For each of the `chromosomes`, which of its variants lead a clump. They are `rows` of the source.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_clump_genotypes(SEXP source, const Rcpp::IntegerVector& people,
                               const Rcpp::List& chromosomes, double window, double r2,
                               const Rcpp::List& workers) {
  const pgsbayes::GenotypeSource& genotypes = *pgsbayes::as_source(source);
  const std::vector<std::uint32_t> panel = pgsbayes::as_offsets(people, genotypes.people().size());
  std::vector<pgsbayes::ClumpJob> jobs;
  std::vector<std::vector<std::uint32_t>> rows;
  for (const Rcpp::List chromosome : chromosomes) {
    jobs.push_back(as_clump_job(chromosome, window, r2));
    rows.push_back(pgsbayes::as_offsets(chromosome["rows"], genotypes.variants().size()));
  }
  std::vector<std::vector<bool>> leads(jobs.size());
  pgsbayes::parallel_for(
      jobs.size(), pgsbayes::as_workers(workers), [&](std::size_t c, std::size_t /*worker*/) {
        const pgsbayes::CallMatrix calls(genotypes, panel, rows[c], pgsbayes::Workers{});
        leads[c] = pgsbayes::lead_variants(jobs[c], calls);
      });
  return Rcpp::wrap(leads);
}

// The same for one chromosome, whose variants are `rows` of the band.
// [[Rcpp::export(rng = false)]]
std::vector<bool> cpp_clump_band(const Rcpp::List& band, const Rcpp::List& chromosome,
                                 double window, double r2) {
  const pgsbayes::LoadedBand loaded = pgsbayes::as_stored_band(band).load();
  return pgsbayes::lead_variants(as_clump_job(chromosome, window, r2), loaded.band(),
                                 pgsbayes::as_offsets(chromosome["rows"], loaded.band().size()));
}
