#pragma once

#include <cstdint>
#include <vector>

#include "genotypes/source.h"

namespace pgsbayes {

// Each of `variants` is the sum of its rows of `base`, at most 2, and is missing for a person where
// any of them is.
SourcePtr derive_source(SourcePtr base, std::vector<std::vector<std::uint32_t>> rows,
                        VariantTable variants);

}  // namespace pgsbayes
