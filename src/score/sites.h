#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "genotypes/source.h"
#include "support/parallel.h"

namespace pgsbayes {

// A multiallelic site, whether it is one record or is split into several: the rows that share a
// position and an uncounted allele. It has no rows if they give somebody three alleles between
// them, since they are then separate calls and not parts of one.
struct SharedSite {
  std::size_t asked;  // its place among the variants that were asked about
  std::vector<std::uint32_t> rows;
};

std::vector<SharedSite> shared_sites(const GenotypeSource& source,
                                     const std::vector<std::uint32_t>& variants,
                                     const Workers& workers);

}  // namespace pgsbayes
