#include <algorithm>
#include <cctype>
#include <string>
#include <utility>

#include "genotypes/bgen/bgen.h"
#include "genotypes/chromosomes.h"
#include "genotypes/matrix/matrix.h"
#include "genotypes/plink/bed.h"
#include "genotypes/plink/pgen.h"
#include "genotypes/plink/plink_tables.h"
#include "genotypes/table_source.h"
#include "genotypes/views/derived.h"
#include "genotypes/views/haploid.h"
#include "genotypes/views/joined.h"
#include "r_glue.h"
#include "r_variant_table.h"
#include "support/error.h"

using namespace pgsbayes;

namespace {

// R has made the text UTF-8.
std::string_view text_at(SEXP strings, R_xlen_t i) { return text_of(STRING_ELT(strings, i)); }

template <typename Get>
Rcpp::CharacterVector text_column(std::size_t size, Get get) {
  Rcpp::CharacterVector column(size);
  for (R_xlen_t k = 0; k < column.size(); ++k) SET_STRING_ELT(column, k, as_r_text(get(k)));
  return column;
}

template <typename Column, typename Get>
Column value_column(std::size_t size, Get get) {
  Column column(size);
  for (R_xlen_t k = 0; k < column.size(); ++k) column[k] = get(k);
  return column;
}

std::string with_upper_bases(std::string_view allele) {
  std::string upper(allele);
  if (allele.find_first_not_of("ACGTNacgtn") == std::string_view::npos) {
    for (char& base : upper) base = static_cast<char>(std::toupper(base));
  }
  return upper;
}

// A column may be null. People without IDs are numbered.
PersonTable as_person_table(const Rcpp::List& table) {
  SEXP family = table["family"], id = table["id"], sex = table["sex"];
  const auto at = [](SEXP column, int i) {
    return column == R_NilValue ? std::string_view() : text_at(column, i);
  };
  PersonTable people;
  for (int i = 0, count = table["count"]; i < count; ++i) {
    const std::string number = id == R_NilValue ? std::to_string(i + 1) : std::string();
    people.push_back(at(family, i), id == R_NilValue ? number : at(id, i), parse_sex(at(sex, i)));
  }
  return people;
}

DosageColumn column_at(SEXP values, std::size_t offset) {
  if (TYPEOF(values) == REALSXP) return REAL_RO(values) + offset;
  return (TYPEOF(values) == INTSXP ? INTEGER_RO(values) : LOGICAL_RO(values)) + offset;
}

// R may wrap a vector that it shares, and later swap the memory inside the wrapper for a copy. So
// a pointer lasts only while what is inside now is kept too.
void keep_contents(SEXP values, Rcpp::RObject& kept) {
  if (Rf_isVector(values) == FALSE) return;
  kept = Rf_cons(values, kept);
  if (ALTREP(values) != 0) keep_contents(R_altrep_data1(values), kept);
  for (R_xlen_t k = 0; TYPEOF(values) == VECSXP && k < Rf_xlength(values); ++k) {
    keep_contents(VECTOR_ELT(values, k), kept);
  }
}

}  // namespace

// [[Rcpp::export(rng = false)]]
SEXP cpp_open_bed(const std::string& bed, const std::string& bim, const std::string& fam) {
  return wrap_source(open_bed(bed, bim, fam));
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_open_pgen(const std::string& pgen, const std::string& pvar, const std::string& psam) {
  return wrap_source(open_pgen(pgen, pvar, psam));
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_open_bgen(const std::string& path, const std::string& sample, bool sample_overrides,
                   const Rcpp::List& workers) {
  return wrap_source(open_bgen(path, {sample, sample_overrides}, as_workers(workers)));
}

// A source with no people, from a .pvar file or a VCF of sites.
// [[Rcpp::export(rng = false)]]
SEXP cpp_open_sites(const std::string& path) {
  return wrap_source(open_table(read_plink_sites(path)));
}

// Each of `rows` is added into the variant that `into` names.
// [[Rcpp::export(rng = false)]]
SEXP cpp_derive_source(SEXP source, const Rcpp::IntegerVector& rows,
                       const Rcpp::IntegerVector& into, const Rcpp::List& variants) {
  const SourcePtr& base = as_source(source);
  VariantTable table = as_variant_table(variants);
  const std::vector<std::uint32_t> from = as_offsets(rows, base->variants().size());
  const std::vector<std::uint32_t> to = as_offsets(into, table.size());
  std::vector<std::vector<std::uint32_t>> summed(table.size());
  for (std::size_t k = 0; k < from.size(); ++k) summed[to.at(k)].push_back(from[k]);
  SEXP pointer = wrap_source(derive_source(base, std::move(summed), std::move(table)));
  R_SetExternalPtrProtected(pointer, source);
  return pointer;
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_mark_haploid(SEXP source, const Rcpp::IntegerVector& rows,
                      const Rcpp::LogicalVector& is_haploid) {
  const SourcePtr& base = as_source(source);
  SEXP pointer = wrap_source(mark_haploid(base, as_offsets(rows, base->variants().size()),
                                          {is_haploid.begin(), is_haploid.end()}));
  R_SetExternalPtrProtected(pointer, source);
  return pointer;
}

// [[Rcpp::export(rng = false)]]
Rcpp::CharacterVector cpp_chromosome_keys(const Rcpp::CharacterVector& names) {
  return text_column(names.size(), [&](R_xlen_t k) { return chromosome_key(text_at(names, k)); });
}

// `values` is a matrix or a list of columns. The pointer keeps it alive, so nothing is copied.
// [[Rcpp::export(rng = false)]]
SEXP cpp_open_matrix(SEXP values, const Rcpp::List& variants, const Rcpp::List& people) {
  VariantTable variant_table = as_variant_table(variants);
  PersonTable person_table = as_person_table(people);
  std::vector<DosageColumn> columns;
  columns.reserve(variant_table.size());
  for (std::size_t j = 0; j < variant_table.size(); ++j) {
    columns.push_back(TYPEOF(values) == VECSXP
                          ? column_at(VECTOR_ELT(values, static_cast<R_xlen_t>(j)), 0)
                          : column_at(values, j * person_table.size()));
  }
  Rcpp::RObject kept;
  keep_contents(values, kept);
  SEXP pointer = wrap_source(
      open_matrix(std::move(columns), std::move(variant_table), std::move(person_table)));
  R_SetExternalPtrProtected(pointer, kept);
  return pointer;
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_table_source(const Rcpp::List& variants) {
  return wrap_source(open_table(as_variant_table(variants)));
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_join_sources(const Rcpp::List& sources, const Rcpp::List& people) {
  std::vector<Part> parts;
  for (R_xlen_t k = 0; k < sources.size(); ++k) {
    const SourcePtr& source = as_source(sources[k]);
    parts.push_back({source, as_offsets(people[k], source->people().size())});
  }
  SEXP pointer = wrap_source(join_sources(std::move(parts)));
  R_SetExternalPtrProtected(pointer, sources);
  return pointer;
}

// saveRDS() leaves a null pointer behind.
// [[Rcpp::export(rng = false)]]
bool cpp_source_is_open(SEXP source) {
  return TYPEOF(source) == EXTPTRSXP && R_ExternalPtrAddr(source) != nullptr;
}

// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector cpp_source_dim(SEXP source) {
  const GenotypeSource& genotypes = *as_source(source);
  return {static_cast<int>(genotypes.people().size()),
          static_cast<int>(genotypes.variants().size())};
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_source_people(SEXP source, const std::string& column) {
  const PersonTable& people = as_source(source)->people();
  if (column == "sex") {
    return value_column<Rcpp::IntegerVector>(people.size(), [&](R_xlen_t i) {
      return people.sex[i] == Sex::kUnknown ? NA_INTEGER : static_cast<int>(people.sex[i]);
    });
  }
  const StringColumn& text = column == "family" ? people.family : people.id;
  return text_column(people.size(), [&](R_xlen_t i) { return text[i]; });
}

// [[Rcpp::export(rng = false)]]
bool cpp_source_has_ascii_ids(SEXP source) {
  const StringColumn& ids = as_source(source)->people().id;
  unsigned bits = 0;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    for (const char c : ids[i]) bits |= static_cast<unsigned char>(c);
  }
  return bits < 128;
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_source_variants(SEXP source, const Rcpp::IntegerVector& rows, const std::string& column) {
  const VariantTable& table = as_source(source)->variants();
  const std::vector<std::uint32_t> offsets = as_offsets(rows, table.size());
  const std::size_t size = offsets.size();
  const auto at = [&](R_xlen_t k) { return table[offsets[k]]; };
  if (column == "id") return text_column(size, [&](R_xlen_t k) { return at(k).id; });
  if (column == "chr") {
    return text_column(size, [&](R_xlen_t k) { return without_chr_prefix(at(k).chr); });
  }
  if (column == "effect_allele") {
    return text_column(size, [&](R_xlen_t k) { return with_upper_bases(at(k).counted); });
  }
  if (column == "other_allele") {
    return text_column(size, [&](R_xlen_t k) { return with_upper_bases(at(k).other); });
  }
  if (column == "pos") {
    return value_column<Rcpp::IntegerVector>(
        size, [&](R_xlen_t k) { return at(k).pos < 0 ? NA_INTEGER : at(k).pos; });
  }
  if (column == "cm") {
    return value_column<Rcpp::NumericVector>(size, [&](R_xlen_t k) { return at(k).cm; });
  }
  if (column == "other_is_ref") {
    return value_column<Rcpp::LogicalVector>(size, [&](R_xlen_t k) { return at(k).other_is_ref; });
  }
  throw Error("A variant table has no column '" + column + "'.");
}
