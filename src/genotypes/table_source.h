#pragma once

#include "genotypes/source.h"

namespace pgsbayes {

// Sources that hold no genotypes: variants with no people, or people with no variants.
SourcePtr open_table(VariantTable variants);
SourcePtr open_table(PersonTable people);

}  // namespace pgsbayes
