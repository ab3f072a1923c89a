#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "genotypes/decoded.h"
#include "genotypes/vcf/vcf_index.h"
#include "genotypes/vcf/vcf_listed.h"
#include "genotypes/wanted.h"
#include "support/parallel.h"

namespace pgsbayes {

struct VcfOptions {
  std::optional<DosageField> field;     // else the first that each record has
  const WantedSites* wanted = nullptr;  // else every site
  std::string index;                    // empty to read the whole file
  Piece piece;                          // of what the index points to
};

struct VcfScan {
  SourcePtr variants;
  std::vector<ListedRow> listed;  // for each variant, if none was decoded
  // A gVCF's reference blocks, whose genotypes are 0 or missing, and the last position of each.
  SourcePtr blocks;
  std::vector<std::int32_t> block_ends;

  // These are about all records that were read, wanted or not.
  std::uint64_t variants_seen = 0;
  bool has_blocks = false;
  std::string example_id;

  std::array<bool, kDosageFields.size()> fields_used{};  // by DosageField
};

// Reads a VCF or a BCF once, and decodes the wanted sites into `store`. With no store it only lists
// them, and its sources have no people.
VcfScan scan_vcf(const std::string& path, const VcfOptions& options,
                 const std::shared_ptr<ByteStore>& store, const Workers& workers);

// What the first records of a file of one person or a few show.
struct VcfPreview {
  static constexpr std::size_t kSites = 200;
  VariantTable first_sites;
  // As sequencing leaves it, with no record of the sites where all have the reference genotype.
  bool lists_only_differences = false;
};

VcfPreview preview_vcf(const std::string& path);

}  // namespace pgsbayes
