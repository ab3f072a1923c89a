#include "genotypes/vcf_rows.h"

#include <vector>

#include "genotypes/chromosomes.h"
#include "genotypes/lines.h"

namespace pgsbayes {

RowDecoder::RowDecoder(const VcfHeader& header, std::optional<DosageField> field)
    : parser_(make_parser(header)), people_(header.people.size()), field_(field) {}

const VcfSite* RowDecoder::read_site(std::string_view record) {
  const VcfSite* const site = parser_->read_site(record);
  if (site != nullptr && site->chr != chr_) {
    chr_ = site->chr;
    const std::string key = chromosome_key(chr_);
    may_be_haploid_ = key == "X" || key == "Y" || key == "MT";
  }
  return site;
}

DosageField RowDecoder::field() {
  for (const DosageField field : {DosageField::kDS, DosageField::kGP, DosageField::kGT}) {
    const bool allowed = !field_ || field == field_ || field == DosageField::kGT;
    if (allowed && parser_->has(field)) return field;
  }
  refuse_field(field_ ? "the chosen field is absent" : "it has no GT, DS or GP field");
}

const DecodedRow& RowDecoder::read_row(std::uint32_t allele) {
  allele == 0 ? read_reference_row() : parser_->read_row({allele, field(), may_be_haploid_}, row_);
  return row_;
}

void RowDecoder::read_reference_row() {
  parser_->read_row({1, DosageField::kGT, may_be_haploid_}, row_);
  const std::vector<bool> unsupported = parser_->unsupported_calls();
  for (std::size_t i = 0; i < people_; ++i) {
    if (unsupported[i] && row_.is_packed) set_call(row_.calls.data(), i, kMissing);
    if (unsupported[i] && !row_.is_packed) row_.dosages[i] = kNoDosage;
  }
}

Malformed at_site(std::string_view chr, std::int32_t pos, const Malformed& problem) {
  return Malformed{"at " + excerpt(std::string(chr) + ":" + std::to_string(pos)) + ", " +
                   problem.what()};
}

Error unreadable_vcf(const std::string& path, const Malformed& problem) {
  return Error{"'" + path + "' is truncated or malformed: " + problem.what() + "."};
}

}  // namespace pgsbayes
