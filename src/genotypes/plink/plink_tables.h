#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "genotypes/tables.h"

namespace pgsbayes {

// Reads a .fam or a .psam file.
PersonTable read_plink_people(const std::string& path);

// A table declares the alleles under its REF heading, unless INFO marks them as provisional.
enum class RefAlleles : std::uint8_t { kUnknown, kAsDeclared };

// Reads a .bim or a .pvar file, with a row for each ALT allele.
VariantTable read_plink_variants(const std::string& path, SiteIndex& sites,
                                 RefAlleles refs = RefAlleles::kUnknown);

}  // namespace pgsbayes
