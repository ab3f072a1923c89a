#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "genotypes/io/bytes.h"
#include "genotypes/vcf/vcf_record.h"

namespace pgsbayes {

// One thread's way from a record to the genotypes of its variants. It throws Malformed.
class RowDecoder {
 public:
  // Without a `field`, each record's first DosageField is read.
  RowDecoder(const VcfHeader& header, std::optional<DosageField> field);

  // A blank line gives null.
  const VcfSite* read_site(std::string_view record);

  // These are about the record that was read last.
  bool has(DosageField field) { return parser_->has(field); }
  DosageField field();
  // Allele 0 stands for any other than REF, in a record that has no ALT allele.
  const DecodedRow& read_row(std::uint32_t allele);
  // The last positions of the record's reference blocks. With LEN, people have their own.
  const std::vector<std::int32_t>& block_ends();
  // As read_row(0), but missing for those whose block has another end.
  const DecodedRow& read_block(std::int32_t end);

 private:
  bool is_imputed();
  bool lacks_support(std::size_t person);
  std::int32_t block_end(std::size_t person);
  void set_missing(std::size_t person);

  std::unique_ptr<RecordParser> parser_;
  std::size_t people_;
  std::optional<DosageField> field_;
  std::string chr_;
  bool may_be_haploid_ = false;
  const VcfSite* site_ = nullptr;
  DecodedRow row_;
  std::vector<std::int32_t> ends_;
};

// "at 1:1000, <problem>"
Malformed at_site(std::string_view chr, std::int32_t pos, const Malformed& problem);

Error unreadable_vcf(const std::string& path, const Malformed& problem);

}  // namespace pgsbayes
