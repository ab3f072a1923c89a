#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "genotypes/tables.h"

namespace pgsbayes {

// Reads a .fam or a .psam file.
PersonTable read_plink_people(const std::string& path);

// Reads a .bim or a .pvar file, with a row for each ALT allele. It vouches for no REF allele.
// `provisional` gains a flag for each site, set where INFO has PR.
VariantTable read_plink_variants(const std::string& path, SiteIndex& sites,
                                 std::vector<bool>& provisional);

// The same for a file with no genotypes. It vouches for those under a REF heading that lack PR.
VariantTable read_plink_sites(const std::string& path);

}  // namespace pgsbayes
