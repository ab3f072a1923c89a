#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "genotypes/tables.h"

namespace pgsbayes {

// Reads a .fam or a .psam file.
PersonTable read_plink_people(const std::string& path);

// Reads a .bim or a .pvar file, with a row for each ALT allele. No row vouches for its REF allele:
// only the .pgen file knows which are provisional.
VariantTable read_plink_variants(const std::string& path, SiteIndex& sites);

}  // namespace pgsbayes
