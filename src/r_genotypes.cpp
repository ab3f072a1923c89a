#include <algorithm>
#include <cctype>
#include <string>
#include <utility>

#include "genotypes/bed.h"
#include "genotypes/bgen.h"
#include "genotypes/chromosomes.h"
#include "genotypes/derived.h"
#include "genotypes/haploid.h"
#include "genotypes/joined.h"
#include "genotypes/matrix.h"
#include "genotypes/pgen.h"
#include "genotypes/plink_tables.h"
#include "genotypes/vcf.h"
#include "r_glue.h"
#include "r_lazy_text.h"
#include "support/error.h"

using namespace pgsbayes;

namespace {

// R has made the text UTF-8.
std::string_view text_at(SEXP strings, R_xlen_t i) { return text_of(STRING_ELT(strings, i)); }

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

std::string with_upper_bases(std::string_view allele) {
  std::string upper(allele);
  if (allele.find_first_not_of("ACGTNacgtn") == std::string_view::npos) {
    for (char& base : upper) base = static_cast<char>(std::toupper(base));
  }
  return upper;
}

// Takes the result of typed_variants() in R, in which a column may be null.
VariantTable as_variant_table(const Rcpp::List& table) {
  const auto texts = [&](const char* name) {
    SEXP column = table[name];
    return Rf_isNull(column) ? nullptr : STRING_PTR_RO(column);
  };
  const auto at = [](const SEXP* column, int k) {
    return column == nullptr ? std::string_view() : text_of(column[k]);
  };
  const SEXP *id = texts("id"), *chr = texts("chr"), *counted = texts("effect_allele"),
             *other = texts("other_allele");
  SEXP pos = table["pos"], cm = table["cm"], is_ref = table["other_is_ref"];
  VariantTable variants;
  for (int k = 0, count = table["count"]; k < count; ++k) {
    variants.push_back({at(chr, k), pos == R_NilValue ? -1 : std::max(INTEGER_ELT(pos, k), -1),
                        at(id, k), at(counted, k), at(other, k),
                        cm == R_NilValue ? 0 : REAL_ELT(cm, k),
                        is_ref != R_NilValue && LOGICAL_ELT(is_ref, k) == 1});
    if (k == 1000) variants.reserve_times(count / 900.0);
  }
  return variants;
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

std::vector<std::string_view> as_views(const Rcpp::CharacterVector& strings) {
  std::vector<std::string_view> views(strings.size());
  for (R_xlen_t k = 0; k < strings.size(); ++k) views[k] = text_at(strings, k);
  return views;
}

std::optional<DosageField> as_field(int field) {
  if (field == NA_INTEGER) return std::nullopt;
  return static_cast<DosageField>(field);
}

Rcpp::List wrap_scan(const VcfScan& scan) {
  using Rcpp::_;
  const Rcpp::RObject variants = wrap_source(scan.variants), blocks = wrap_source(scan.blocks);
  const auto* const listed = reinterpret_cast<const Rbyte*>(scan.listed.data());
  return Rcpp::List::create(
      _["listed"] = Rcpp::RawVector(listed, listed + scan.listed.size() * sizeof(ListedRow)),
      _["source"] = variants, _["blocks"] = blocks, _["block_ends"] = scan.block_ends,
      _["variants_seen"] = static_cast<double>(scan.variants_seen),
      _["has_blocks"] = scan.has_blocks,
      _["example_id"] = text_column(1, [&](R_xlen_t) { return std::string_view(scan.example_id); }),
      _["fields_used"] = Rcpp::LogicalVector(scan.fields_used.begin(), scan.fields_used.end()));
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

// [[Rcpp::export(rng = false)]]
bool cpp_is_vcf(const std::string& path) { return is_vcf(path); }

// A source with the people and no variants.
// [[Rcpp::export(rng = false)]]
SEXP cpp_vcf_people(const std::string& path) {
  return wrap_source(open_matrix({}, {}, read_vcf_header(path).people));
}

// [[Rcpp::export(rng = false)]]
bool cpp_lists_only_differences(const std::string& path) {
  return lists_only_differences(path, read_vcf_header(path));
}

// [[Rcpp::export(rng = false)]]
bool cpp_is_seekable(const std::string& path) { return is_seekable(path); }

// `files` is the result of vcf_pieces() in R, `field` a DosageField or NA, and `wanted` NULL or the
// result of wanted_sites(). All files share the `memory` of one `store`, or with none are only
// listed.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_scan_vcfs(const Rcpp::List& files, int field, SEXP wanted, SEXP store,
                         const Rcpp::List& workers) {
  VcfOptions options;
  options.field = as_field(field);
  std::optional<WantedSites> sites;
  if (!Rf_isNull(wanted)) {
    const Rcpp::List lists(wanted);
    options.wanted =
        &sites.emplace(as_views(lists["chr"]), Rcpp::as<std::vector<std::int32_t>>(lists["pos"]),
                       as_views(lists["id"]));
  }
  std::shared_ptr<ByteStore> bytes;
  if (!Rf_isNull(store)) {
    const Rcpp::List settings(store);
    const double memory = std::min(Rcpp::as<double>(settings["memory"]), 0x1p62);
    bytes = std::make_shared<ByteStore>(settings["path"], static_cast<std::uint64_t>(memory));
  }
  const std::vector<std::string> paths = files["path"], indexes = files["index"];
  const std::vector<std::size_t> piece = files["piece"], pieces = files["pieces"];
  const Workers overall = as_workers(workers);
  std::vector<VcfScan> scans;
  for (std::size_t k = 0; k < paths.size(); ++k) {
    options.index = indexes[k];
    options.piece = {piece[k] - 1, pieces[k]};
    const auto poll = [&](double done) {
      overall.poll((static_cast<double>(k) + done) / static_cast<double>(paths.size()));
    };
    scans.push_back(scan_vcf(paths[k], options, bytes, {overall.threads, poll}));
  }
  return value_column<Rcpp::List>(scans.size(), [&](R_xlen_t k) { return wrap_scan(scans[k]); });
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_open_listed_vcf(const std::string& path, const Rcpp::List& variants,
                         const Rcpp::CharacterVector& chromosomes, const Rcpp::RawVector& listed,
                         int field, bool has_dosages) {
  VcfListing listing{as_variant_table(variants), {}, as_field(field), has_dosages};
  for (const std::string_view chr : as_views(chromosomes)) listing.variants.add_chromosome(chr);
  listing.rows.resize(listing.variants.size());
  if (listing.rows.size() * sizeof(ListedRow) != static_cast<std::size_t>(listed.size())) {
    throw Error("The list of the records of '" + path + "' is damaged.");
  }
  std::copy(listed.begin(), listed.end(), reinterpret_cast<Rbyte*>(listing.rows.data()));
  return wrap_source(open_listed_vcf(path, std::move(listing)));
}

// A source with no people, from a .pvar file or a VCF of sites.
// [[Rcpp::export(rng = false)]]
SEXP cpp_open_sites(const std::string& path) {
  SiteIndex sites;
  return wrap_source(open_table(read_plink_variants(path, sites, RefAlleles::kAsDeclared)));
}

// Each of `rows` goes into the variant that `into` names, as Derivation describes.
// [[Rcpp::export(rng = false)]]
SEXP cpp_derive_source(SEXP source, const Rcpp::IntegerVector& rows,
                       const Rcpp::IntegerVector& into, const Rcpp::LogicalVector& sums,
                       const Rcpp::List& variants) {
  const SourcePtr& base = as_source(source);
  VariantTable table = as_variant_table(variants);
  const std::vector<std::uint32_t> from = as_offsets(rows, base->variants().size());
  const std::vector<std::uint32_t> to = as_offsets(into, table.size());
  std::vector<Derivation> derivations(table.size());
  for (std::size_t k = 0; k < from.size(); ++k) {
    derivations[to.at(k)].rows.push_back(from[k]);
    derivations[to[k]].sums = sums.at(k) == TRUE;
  }
  SEXP pointer = wrap_source(derive_source(base, std::move(derivations), std::move(table)));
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
  if (SEXP lazy = try_lazy_text(text); lazy != R_NilValue) return lazy;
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

// People by rows. With `as_calls`, the dosages are what the packed calls hold.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_read_dosages(SEXP source, const Rcpp::IntegerVector& rows, bool as_calls) {
  const GenotypeSource& genotypes = *as_source(source);
  const std::vector<std::uint32_t> offsets = as_offsets(rows, genotypes.variants().size());
  const std::size_t people = genotypes.people().size(), bytes = packed_bytes(people);
  Rcpp::NumericMatrix dosages(static_cast<int>(people), static_cast<int>(offsets.size()));
  const std::unique_ptr<GenotypeReader> reader = genotypes.reader();
  std::vector<std::uint8_t> calls(as_calls ? offsets.size() * bytes : 0);
  if (as_calls) reader->read_calls(offsets.data(), offsets.size(), calls.data());
  for (std::size_t k = 0; k < offsets.size(); ++k) {
    double* const column = dosages.begin() + k * people;
    as_calls ? unpack_calls(&calls[k * bytes], people, column)
             : reader->read_dosages(offsets[k], column);
  }
  return dosages;
}
