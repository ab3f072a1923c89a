#pragma once

#include <cstdint>
#include <vector>

#include "genotypes/source.h"

namespace pgsbayes {

// `base`, in which the people marked in `is_haploid` have dosages from 0 to 1 at the variants
// `rows`, with those dosages on the diploid scale.
SourcePtr mark_haploid(SourcePtr base, const std::vector<std::uint32_t>& rows,
                       std::vector<std::uint8_t> is_haploid);

}  // namespace pgsbayes
