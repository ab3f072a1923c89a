#include "genotypes/chromosomes.h"

#include <algorithm>
#include <initializer_list>

#include "genotypes/io/lines.h"

namespace pgsbayes {
namespace {

bool among(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

std::string_view without_padding(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
}

// Spreadsheets and NumPy write a whole number as 01, 1.0 or 1e+00.
std::string whole_number(std::string_view text) {
  std::string number(text);
  std::replace(number.begin(), number.end(), ',', '.');
  double value = 0;
  const bool whole =
      parse_number(number, value) && value >= 0 && value < 1e3 && value == static_cast<int>(value);
  return whole ? std::to_string(static_cast<int>(value)) : std::string(text);
}

// RefSeq's accessions of the human chromosomes, such as NC_000023.11. Empty for other text.
std::string refseq_chromosome(std::string_view text) {
  text = text.substr(0, text.find('.'));
  if (text == "NC_012920") return "MT";
  if (text.size() != 9 || text.substr(0, 7) != "NC_0000") return "";
  const std::string_view number = text.substr(7);
  if (number == "23") return "X";
  if (number == "24") return "Y";
  return number >= "01" && number <= "22" ? whole_number(number) : "";
}

}  // namespace

std::string_view without_chr_prefix(std::string_view chr) {
  if (chr.size() <= 3) return chr;
  const std::string start = upper_case(chr.substr(0, 10));
  for (const std::string_view prefix : {"CHROMOSOME", "CHROM", "CHR"}) {
    if (start.compare(0, prefix.size(), prefix) != 0 || chr.size() == prefix.size()) continue;
    chr.remove_prefix(prefix.size());
    return chr.substr(chr[0] == '_' || chr[0] == ' ' ? 1 : 0);
  }
  return chr;
}

std::string chromosome_label(std::string_view chr) {
  chr = without_chr_prefix(without_padding(chr));
  std::string capitals = upper_case(chr);
  if (std::string human = refseq_chromosome(capitals); !human.empty()) return human;
  return among(capitals, {"X", "Y", "XY", "M", "MT"}) ? capitals : whole_number(chr);
}

std::string chromosome_name(std::string_view chr) {
  std::string name = upper_case(chromosome_label(chr));
  if (among(name, {"0", ".", "NA"})) return "";
  name.erase(0, name.find_first_not_of('0'));
  if (name != "25" && is_pseudoautosomal(name)) return "X";
  return name == "M" ? "MT" : name;
}

std::string chromosome_key(std::string_view chr) {
  std::string name = chromosome_name(chr);
  if (name == "23" || name == "25") return "X";
  if (name == "24") return "Y";
  if (name == "26") return "MT";
  return name.empty() ? chromosome_label(chr) : name;
}

bool may_be_haploid(std::string_view chr) { return among(chromosome_key(chr), {"X", "Y", "MT"}); }

bool is_pseudoautosomal(std::string_view chr) {
  return among(upper_case(chromosome_label(chr)), {"XY", "PAR1", "PAR2", "25"});
}

}  // namespace pgsbayes
