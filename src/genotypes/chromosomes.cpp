#include "genotypes/chromosomes.h"

namespace pgsbayes {

std::string_view without_chr_prefix(std::string_view chr) {
  const std::string_view prefix = chr.substr(0, 3);
  const bool prefixed = chr.size() > 3 && (prefix == "chr" || prefix == "Chr" || prefix == "CHR");
  return prefixed ? chr.substr(3) : chr;
}

std::string chromosome_key(std::string_view chr) {
  chr = without_chr_prefix(chr);
  while (chr.size() > 1 && chr[0] == '0') chr.remove_prefix(1);
  std::string key(chr);
  for (char& c : key) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  if (key == "23" || key == "25" || key == "XY" || key == "PAR1" || key == "PAR2") return "X";
  if (key == "24") return "Y";
  return key == "26" || key == "M" ? "MT" : key;
}

}  // namespace pgsbayes
