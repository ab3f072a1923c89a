#include "genotypes/vcf/vcf_rows.h"

#include <algorithm>
#include <limits>

#include "genotypes/chromosomes.h"
#include "genotypes/io/lines.h"

namespace pgsbayes {

RowDecoder::RowDecoder(const VcfHeader& header, std::optional<DosageField> field)
    : parser_(make_parser(header)), people_(header.people.size()), field_(field) {}

const VcfSite* RowDecoder::read_site(std::string_view record) {
  site_ = parser_->read_site(record);
  if (site_ != nullptr && site_->chr != chr_) {
    chr_ = site_->chr;
    may_be_haploid_ = may_be_haploid(chr_);
  }
  return site_;
}

DosageField RowDecoder::field() {
  for (const DosageField field : {DosageField::kDS, DosageField::kHDS, DosageField::kGP,
                                  DosageField::kAP, DosageField::kGT}) {
    const bool allowed = !field_ || field == field_ || field == DosageField::kGT;
    if (allowed && parser_->has(field)) return field;
  }
  refuse_field(field_ ? "the chosen field is absent" : "it has no GT, DS, HDS, GP or AP1 field");
}

const DecodedRow& RowDecoder::read_row(std::uint32_t allele) {
  parser_->read_row(
      {std::max(allele, 1U), allele == 0 ? DosageField::kGT : field(), may_be_haploid_}, row_);
  const bool has_counts = parser_->has(CountField::kGQ) || parser_->has(CountField::kDP) ||
                          parser_->has(CountField::kAD) || parser_->has(CountField::kPL);
  if (!has_counts || is_imputed()) return row_;
  for (std::size_t i = 0; i < people_; ++i) {
    if (lacks_support(i)) set_missing(i);
  }
  return row_;
}

// An imputed genotype needs no reads of its own.
bool RowDecoder::is_imputed() {
  return has(DosageField::kDS) || has(DosageField::kHDS) || has(DosageField::kAP) ||
         (has(DosageField::kGP) && !parser_->has(CountField::kGQ));
}

// Callers write a call where they have no reads, and 0/0 where they have no confidence in any.
bool RowDecoder::lacks_support(std::size_t person) {
  const std::int64_t quality = parser_->count(CountField::kGQ, person);
  if (quality > 0) return false;
  const bool has_no_copy =
      row_.is_packed ? call_at(row_.calls.data(), person) == kZero : row_.dosages[person] == 0;
  if (quality == 0 && has_no_copy) return true;
  const std::int64_t reads =
      std::max(parser_->count(CountField::kDP, person), parser_->count(CountField::kAD, person));
  if (reads != kNoCount) return reads == 0;
  // With no reads, all genotypes are equally likely. A site with no ALT has only one.
  return !site_->is_reference() && parser_->count(CountField::kPL, person) == 0;
}

void RowDecoder::set_missing(std::size_t person) {
  if (row_.is_packed) return set_call(row_.calls.data(), person, kMissing);
  row_.dosages[person] = kNoDosage;
}

std::int32_t RowDecoder::block_end(std::size_t person) {
  const std::int64_t length = parser_->count(CountField::kLEN, person);
  if (length == kNoCount) return site_->end;
  return static_cast<std::int32_t>(
      std::min<std::int64_t>(site_->pos + length - 1, std::numeric_limits<std::int32_t>::max()));
}

const std::vector<std::int32_t>& RowDecoder::block_ends() {
  ends_.clear();
  for (std::size_t i = 0; i < (parser_->has(CountField::kLEN) ? people_ : 1); ++i) {
    if (const std::int32_t end = block_end(i); end >= std::max(site_->pos, 0)) ends_.push_back(end);
  }
  std::sort(ends_.begin(), ends_.end());
  ends_.erase(std::unique(ends_.begin(), ends_.end()), ends_.end());
  return ends_;
}

const DecodedRow& RowDecoder::read_block(std::int32_t end) {
  read_row(0);
  for (std::size_t i = 0; i < people_ && parser_->has(CountField::kLEN); ++i) {
    if (block_end(i) != end) set_missing(i);
  }
  return row_;
}

Malformed at_site(std::string_view chr, std::int32_t pos, const Malformed& problem) {
  return Malformed{"at " + excerpt(std::string(chr) + ":" + std::to_string(pos)) + ", " +
                   problem.what()};
}

Error unreadable_vcf(const std::string& path, const Malformed& problem) {
  return Error{"'" + path + "' is truncated or malformed: " + problem.what() + "."};
}

}  // namespace pgsbayes
