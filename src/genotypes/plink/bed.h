#pragma once

#include <string>

#include "genotypes/source.h"

namespace pgsbayes {

SourcePtr open_bed(const std::string& bed, const std::string& bim, const std::string& fam);

}  // namespace pgsbayes
