#pragma once

#include <string>
#include <vector>

#include "genotypes/io/chunks.h"
#include "genotypes/vcf/vcf_header.h"
#include "genotypes/wanted.h"

namespace pgsbayes {

// One of `count` runs of records that together hold each once.
struct Piece {
  std::size_t index = 0, count = 1;
};

// The parts of a bgzip file that can hold wanted positions, in order, from its .tbi or .csi index.
// Throws Malformed if the index is corrupt, or does not end where the file does.
std::vector<BgzfRange> indexed_ranges(const std::string& path, const std::string& index,
                                      const VcfHeader& header, const WantedSites& wanted,
                                      Piece piece);

}  // namespace pgsbayes
