#pragma once

#include <string>

#include "genotypes/source.h"

namespace pgsbayes {

SourcePtr open_pgen(const std::string& pgen, const std::string& pvar, const std::string& psam);

}  // namespace pgsbayes
