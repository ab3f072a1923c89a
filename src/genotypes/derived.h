#pragma once

#include <cstdint>
#include <vector>

#include "genotypes/source.h"

namespace pgsbayes {

// A variant made from rows of another source. It is missing for a person where any of them is.
struct Derivation {
  std::vector<std::uint32_t> rows;
  bool sums = false;  // its dosage is their sum, at most 2; otherwise it is 0
};

// `variants` has a row for each derivation.
SourcePtr derive_source(SourcePtr base, std::vector<Derivation> derivations, VariantTable variants);

}  // namespace pgsbayes
