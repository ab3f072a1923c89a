#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "genotypes/source.h"

namespace pgsbayes {

// All that some people's files say: their records, and their gVCF blocks with each one's last
// position.
struct SiteEvidence {
  SourcePtr records, blocks;  // `blocks` may be null
  std::vector<std::int32_t> block_ends;
  bool absent_is_reference = false;
  double records_seen = 0;  // wanted or not
};

// The genotypes that evidence implies at any variants. A record of the variant itself counts
// first, then one of other alleles at its site, then a block, and then the absence of all these.
class Implication {
 public:
  enum class Basis : std::uint8_t { kNone, kAbsence, kBlock, kRecord };

  // Where there is no basis, it reads missing calls.
  class Reader : public GenotypeReader {
   public:
    using GenotypeReader::GenotypeReader;
    // That of the variant that was read last.
    virtual Basis basis() const = 0;
  };

  // `variants` must outlive this.
  Implication(SiteEvidence evidence, const VariantTable& variants);

  Basis basis(std::size_t variant) const;
  std::unique_ptr<Reader> reader() const;
  const SiteEvidence& evidence() const { return evidence_; }

 private:
  class SupportReader;
  struct Support;
  struct Span {
    std::uint64_t first, last, reach;  // `reach` is the furthest `last` up to here
    std::uint32_t row;
  };

  void find(std::size_t variant, Support& support) const;

  SiteEvidence evidence_;
  const VariantTable& variants_;
  std::vector<std::uint64_t> keys_;
  std::vector<std::pair<std::uint64_t, std::uint32_t>> records_;  // keys and rows, ascending
  std::vector<std::uint32_t> first_records_;                      // each variant's place in those
  std::vector<Span> spans_;                                       // ascending
  std::vector<bool> is_sequenced_;                                // by chromosome of `variants_`
};

// A source of those `variants` that the evidence says something about.
SourcePtr implied_source(SiteEvidence evidence, const VariantTable& variants);

}  // namespace pgsbayes
