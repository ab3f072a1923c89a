#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "genotypes/source.h"
#include "genotypes/vcf/vcf_record.h"

namespace pgsbayes {

// Where a variant's genotypes lie in a VCF or BCF file.
struct ListedRow {
  std::uint64_t place;   // of its record, for read_chunks_from()
  std::uint32_t bytes;   // of its record
  std::uint32_t allele;  // as RowDecoder counts them
};

// What a scan that decoded nothing found, in this process or in another.
struct VcfListing {
  VariantTable variants;
  std::vector<ListedRow> rows;
  std::optional<DosageField> field;
  bool has_dosages;
};

// A source that decodes a record each time that it is read, and so holds no genotypes.
SourcePtr open_listed_vcf(const std::string& path, VcfListing listing);

}  // namespace pgsbayes
