#pragma once

#include <string>
#include <string_view>

namespace pgsbayes {

std::string_view without_chr_prefix(std::string_view chr);

// One spelling for each chromosome: chr1, 01 and 1 agree, as do X, 23, XY and PAR1.
std::string chromosome_key(std::string_view chr);

}  // namespace pgsbayes
