#pragma once

#include <string>
#include <string_view>

// Every spelling of a chromosome that the package knows. Each function goes a step further.
namespace pgsbayes {

// Drops "chr", "Chrom_", "chromosome " and the like.
std::string_view without_chr_prefix(std::string_view chr);

// As a table shows it: chr01 and 1.0 are 1, and x is X.
std::string chromosome_label(std::string_view chr);

// One name in any species: XY and PAR1 are X, and M is MT. Empty for 0, a dot and NA.
std::string chromosome_name(std::string_view chr);

// Takes 23 to 26 as PLINK's codes for human X, Y, XY and MT.
std::string chromosome_key(std::string_view chr);

// Whether some people have one copy: the key is X, Y or MT.
bool may_be_haploid(std::string_view chr);

// Whether the name sets apart the ends of a human X, of which males have two copies.
bool is_pseudoautosomal(std::string_view chr);

}  // namespace pgsbayes
