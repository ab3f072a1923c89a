#include "r_glue.h"
#include "score/sexes.h"
#include "score/sites.h"
#include "support/error.h"

using namespace pgsbayes;

// Pairs each multiallelic one of `rows`, by its place among them, with each `row` of its site.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_shared_sites(SEXP source, const Rcpp::IntegerVector& rows,
                            const Rcpp::List& workers) {
  const GenotypeSource& genotypes = *as_source(source);
  std::vector<int> asked, members;
  for (const SharedSite& site : shared_sites(
           genotypes, as_offsets(rows, genotypes.variants().size()), as_workers(workers))) {
    for (const std::uint32_t row : site.rows) {
      asked.push_back(static_cast<int>(site.asked + 1));
      members.push_back(static_cast<int>(row + 1));
    }
  }
  return Rcpp::List::create(Rcpp::_["asked"] = asked, Rcpp::_["row"] = members);
}

// Each variant's place among cpp_source_chromosomes(), or NA for NA.
// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector cpp_chromosome_indexes(SEXP source, const Rcpp::IntegerVector& rows) {
  const VariantTable& table = as_source(source)->variants();
  Rcpp::IntegerVector indexes(rows.size(), NA_INTEGER);
  for (R_xlen_t k = 0; k < rows.size(); ++k) {
    if (rows[k] < 1 || static_cast<std::size_t>(rows[k]) > table.size()) continue;
    indexes[k] = static_cast<int>(table.chr_index(rows[k] - 1) + 1);
  }
  return indexes;
}

// A row for each variant, with the numbers of SexTally in order.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_tally_sexes(SEXP source, const Rcpp::IntegerVector& rows,
                                    const Rcpp::LogicalVector& is_male, const Rcpp::List& workers) {
  const GenotypeSource& genotypes = *as_source(source);
  const std::vector<std::uint8_t> males(is_male.begin(), is_male.end());
  if (males.size() != genotypes.people().size()) throw Error("The genotypes changed while in use.");
  const std::vector<SexTally> tallies = tally_sexes(
      genotypes, as_offsets(rows, genotypes.variants().size()), males, as_workers(workers));
  Rcpp::NumericMatrix numbers(static_cast<int>(tallies.size()), 8);
  for (int k = 0; k < numbers.nrow(); ++k) {
    const auto& [all, male, haploid, diploid] = tallies[k];
    int column = 0;
    for (const double number : {all.called, all.sum, all.sum_squares, male.called, male.sum,
                                male.sum_squares, haploid, diploid}) {
      numbers(k, column++) = number;
    }
  }
  return numbers;
}

// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector cpp_sex_signs(SEXP source, const Rcpp::IntegerVector& rows) {
  const GenotypeSource& genotypes = *as_source(source);
  const std::vector<std::uint8_t> signs =
      sex_signs(genotypes, as_offsets(rows, genotypes.variants().size()));
  return {signs.begin(), signs.end()};
}
