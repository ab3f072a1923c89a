#include <algorithm>
#include <string>
#include <utility>

#include "genotypes/consumer/consumer.h"
#include "genotypes/table_source.h"
#include "genotypes/vcf/vcf.h"
#include "genotypes/views/implied.h"
#include "genotypes/views/stacked.h"
#include "genotypes/views/variant_union.h"
#include "r_glue.h"
#include "r_variant_table.h"
#include "support/error.h"
#include "support/read_ahead.h"

// Files that are scanned for the variants of a job: VCF, BCF and consumer downloads.

using namespace pgsbayes;

namespace {

std::vector<std::string_view> as_views(const Rcpp::CharacterVector& strings) {
  std::vector<std::string_view> views(strings.size());
  for (R_xlen_t k = 0; k < strings.size(); ++k) views[k] = text_of(STRING_ELT(strings, k));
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
      _["example_id"] = Rcpp::CharacterVector(Rf_ScalarString(as_r_text(scan.example_id))),
      _["fields_used"] = Rcpp::LogicalVector(scan.fields_used.begin(), scan.fields_used.end()));
}

const WantedSites* as_wanted(SEXP wanted) {
  return Rf_isNull(wanted) ? nullptr : Rcpp::XPtr<WantedSites>(wanted).checked_get();
}

// Takes the result of new_site_evidence() in R.
SiteEvidence as_evidence(const Rcpp::List& evidence) {
  SEXP blocks = evidence["blocks"];
  return {as_source(evidence["records"]), Rf_isNull(blocks) ? nullptr : as_source(blocks),
          evidence["block_ends"], evidence["absent_is_reference"], evidence["records_seen"]};
}

// R does not see how large a source is, and would keep those of a thousand people.
SiteEvidence take_evidence(const Rcpp::Function& evidence_of, std::size_t person) {
  const Rcpp::List list = evidence_of(static_cast<int>(person + 1));
  SiteEvidence evidence = as_evidence(list);
  for (const char* name : {"records", "blocks"}) {
    if (SEXP pointer = list[name]; !Rf_isNull(pointer)) Rcpp::XPtr<SourcePtr>(pointer).release();
  }
  return evidence;
}

}  // namespace

// `sites` is the result of wanted_sites() in R.
// [[Rcpp::export(rng = false)]]
SEXP cpp_wanted_sites(const Rcpp::List& sites) {
  return Rcpp::XPtr<WantedSites>(
      new WantedSites(as_views(sites["chr"]), sites["pos"], as_views(sites["id"])), true,
      R_NilValue, sites);
}

// [[Rcpp::export(rng = false)]]
bool cpp_is_vcf(const std::string& path) { return is_vcf(path); }

// A source with the people and no variants.
// [[Rcpp::export(rng = false)]]
SEXP cpp_vcf_people(const std::string& path) {
  return wrap_source(open_table(read_vcf_header(path).people));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_preview_vcf(const std::string& path) {
  VcfPreview preview = preview_vcf(path);
  const Rcpp::RObject sites = wrap_source(open_table(std::move(preview.first_sites)));
  return Rcpp::List::create(Rcpp::_["first_sites"] = sites,
                            Rcpp::_["only_differences"] = preview.lists_only_differences);
}

// [[Rcpp::export(rng = false)]]
bool cpp_is_seekable(const std::string& path) { return is_seekable(path); }

// `files` is the result of vcf_pieces() in R, `field` a DosageField or NA, and `wanted` NULL or the
// result of cpp_wanted_sites(). All files share the `memory` of one `store`, or with none are only
// listed.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_scan_vcfs(const Rcpp::List& files, int field, SEXP wanted, SEXP store,
                         const Rcpp::List& workers) {
  VcfOptions options;
  options.field = as_field(field);
  options.wanted = as_wanted(wanted);
  std::shared_ptr<ByteStore> bytes;
  if (!Rf_isNull(store)) {
    const Rcpp::List settings(store);
    const double memory = std::min(Rcpp::as<double>(settings["memory"]), 0x1p62);
    bytes = std::make_shared<ByteStore>(settings["path"], static_cast<std::uint64_t>(memory));
  }
  const std::vector<std::string> paths = files["path"], indexes = files["index"];
  const std::vector<std::size_t> piece = files["piece"], pieces = files["pieces"];
  const Workers overall = as_workers(workers);
  Rcpp::List scans(paths.size());
  for (std::size_t k = 0; k < paths.size(); ++k) {
    options.index = indexes[k];
    options.piece = {piece[k] - 1, pieces[k]};
    const auto poll = [&](double done) {
      overall.poll((static_cast<double>(k) + done) / static_cast<double>(paths.size()));
    };
    scans[static_cast<R_xlen_t>(k)] =
        wrap_scan(scan_vcf(paths[k], options, bytes, {overall.threads, poll}));
  }
  return scans;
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

// [[Rcpp::export(rng = false)]]
bool cpp_is_consumer_file(const std::string& path) { return is_consumer_file(path); }

// [[Rcpp::export(rng = false)]]
SEXP cpp_open_consumer_file(const std::string& path, const std::string& person, SEXP wanted) {
  return wrap_source(open_consumer_file(path, person, as_wanted(wanted)));
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_imply_sites(const Rcpp::List& evidence, const Rcpp::List& variants) {
  return wrap_source(implied_source(as_evidence(evidence), as_variant_table(variants)));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_unite_variants(int people, const Rcpp::Function& evidence_of,
                              const Rcpp::List& workers) {
  VariantUnion all;
  bool has_dosages = false;
  read_ahead(
      people, as_workers(workers),
      [&](std::size_t person) { return take_evidence(evidence_of, person).records; },
      [&](std::size_t /*person*/, const SourcePtr& records) {
        all.add(records->variants());
        has_dosages = has_dosages || records->has_dosages();
      });
  const Rcpp::RObject source = wrap_source(open_table(all.table()));
  return Rcpp::List::create(Rcpp::_["source"] = source, Rcpp::_["has_dosages"] = has_dosages);
}

// `people` is a source of them alone.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_stack_people(SEXP people, const Rcpp::List& variants, bool has_dosages,
                            const Rcpp::Function& evidence_of, const Rcpp::List& workers) {
  const Stack stack = stack_people(
      as_source(people)->people(), as_variant_table(variants), has_dosages,
      [&](std::size_t person) { return take_evidence(evidence_of, person); }, as_workers(workers));
  const Rcpp::RObject source = wrap_source(stack.source);
  return Rcpp::List::create(Rcpp::_["source"] = source, Rcpp::_["listed"] = stack.listed,
                            Rcpp::_["unknown"] = stack.unknown);
}
