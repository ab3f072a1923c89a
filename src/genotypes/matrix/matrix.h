#pragma once

#include <variant>
#include <vector>

#include "genotypes/source.h"

namespace pgsbayes {

// One variant's dosages, in memory that outlives the source. The lowest int is a missing value.
using DosageColumn = std::variant<const double*, const int*>;

// Its readers refuse any value outside 0 to 2.
SourcePtr open_matrix(std::vector<DosageColumn> columns, VariantTable variants, PersonTable people);

}  // namespace pgsbayes
