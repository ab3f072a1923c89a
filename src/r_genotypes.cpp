#include <algorithm>
#include <cctype>
#include <string>
#include <utility>

#include "genotypes/bed.h"
#include "genotypes/joined.h"
#include "genotypes/matrix.h"
#include "r_glue.h"
#include "support/error.h"

using namespace pgsbayes;

namespace {

// R has made the text UTF-8.
std::string_view text_at(SEXP strings, R_xlen_t i) {
  SEXP text = STRING_ELT(strings, i);
  return text == NA_STRING ? std::string_view() : std::string_view(CHAR(text), LENGTH(text));
}

// Unknown text is NA. R strings end at a zero byte, which only a corrupt file has.
SEXP as_r_text(std::string_view text) {
  text = text.substr(0, text.find('\0'));
  if (text.empty()) return NA_STRING;
  return Rf_mkCharLenCE(text.data(), static_cast<int>(text.size()), CE_UTF8);
}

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

std::string_view without_chr_prefix(std::string_view chr) {
  const std::string_view prefix = chr.substr(0, 3);
  const bool prefixed = chr.size() > 3 && (prefix == "chr" || prefix == "Chr" || prefix == "CHR");
  return prefixed ? chr.substr(3) : chr;
}

std::string with_upper_bases(std::string_view allele) {
  std::string upper(allele);
  if (allele.find_first_not_of("ACGTNacgtn") == std::string_view::npos) {
    for (char& base : upper) base = static_cast<char>(std::toupper(base));
  }
  return upper;
}

// Takes the result of typed_variants() in R.
VariantTable as_variant_table(const Rcpp::List& table) {
  const Rcpp::CharacterVector id = table["id"], chr = table["chr"];
  const Rcpp::CharacterVector counted = table["effect_allele"], other = table["other_allele"];
  const Rcpp::IntegerVector pos = table["pos"];
  const Rcpp::NumericVector cm = table["cm"];
  const Rcpp::LogicalVector other_is_ref = table["other_is_ref"];
  VariantTable variants;
  for (R_xlen_t k = 0; k < id.size(); ++k) {
    variants.push_back({text_at(chr, k), std::max(pos[k], -1), text_at(id, k), text_at(counted, k),
                        text_at(other, k), cm[k], other_is_ref[k] == 1});
  }
  return variants;
}

PersonTable as_person_table(const Rcpp::List& table) {
  const Rcpp::CharacterVector family = table["family"], id = table["id"], sex = table["sex"];
  PersonTable people;
  for (R_xlen_t i = 0; i < id.size(); ++i) {
    people.push_back(text_at(family, i), text_at(id, i), parse_sex(text_at(sex, i)));
  }
  return people;
}

DosageColumn column_at(SEXP values, std::size_t offset) {
  if (TYPEOF(values) == REALSXP) return REAL_RO(values) + offset;
  return (TYPEOF(values) == INTSXP ? INTEGER_RO(values) : LOGICAL_RO(values)) + offset;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
SEXP cpp_open_bed(const std::string& bed, const std::string& bim, const std::string& fam) {
  return wrap_source(open_bed(bed, bim, fam));
}

// `values` is a matrix or a list of columns. The pointer keeps it alive, so nothing is copied.
// [[Rcpp::export(rng = false)]]
SEXP cpp_open_matrix(SEXP values, const Rcpp::List& variants, const Rcpp::List& people) {
  VariantTable variant_table = as_variant_table(variants);
  PersonTable person_table = as_person_table(people);
  std::vector<DosageColumn> columns;
  for (std::size_t j = 0; j < variant_table.size(); ++j) {
    columns.push_back(TYPEOF(values) == VECSXP
                          ? column_at(VECTOR_ELT(values, static_cast<R_xlen_t>(j)), 0)
                          : column_at(values, j * person_table.size()));
  }
  SEXP pointer = wrap_source(
      open_matrix(std::move(columns), std::move(variant_table), std::move(person_table)));
  R_SetExternalPtrProtected(pointer, values);
  return pointer;
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_table_source(const Rcpp::List& variants) {
  VariantTable table = as_variant_table(variants);
  std::vector<DosageColumn> columns(table.size());
  return wrap_source(open_matrix(std::move(columns), std::move(table), {}));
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
