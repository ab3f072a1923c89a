#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

// The ways in which files spell one variant's ID and alleles.
namespace pgsbayes {

// Calls `use` on each ID that `cell` holds beside the whole: the members of a list such as rs1;rs2
// or rs1,rs2, and the rsID that leads rs1:1000:A:G.
template <typename Use>
void for_each_alias(std::string_view cell, Use use) {
  const auto is_separator = [](char c) { return c == ';' || c == ',' || c == '|' || c == ' '; };
  const bool leads_with_rsid = cell.substr(0, 2) == "rs";
  const auto divides = [&](char c) { return is_separator(c) || (c == ':' && leads_with_rsid); };
  if (std::none_of(cell.begin(), cell.end(), divides)) return;
  bool has_digit = false, has_colon = false;
  for (std::size_t begin = 0, k = 0; k <= cell.size(); ++k) {
    if (k < cell.size() && !is_separator(cell[k])) {
      if (cell[k] == ':' && leads_with_rsid && begin == 0 && !has_colon) use(cell.substr(0, k));
      has_colon = has_colon || cell[k] == ':';
      has_digit = has_digit || (cell[k] >= '0' && cell[k] <= '9');
      continue;
    }
    // The G of 1:1000:A:C,G is an allele, but only IDs have semicolons between them.
    if (k > begin && k - begin < cell.size() &&
        (has_digit || cell.find(';') != std::string_view::npos)) {
      use(cell.substr(begin, k - begin));
    }
    begin = k + 1;
    has_digit = false;
  }
}

// Two alleles without the bases that they share at either end, so that ATT/AT, AT/A and T/- agree.
struct TrimmedAlleles {
  TrimmedAlleles(std::string_view one, std::string_view another) : first(one), second(another) {
    if (first == "-") first = {};
    if (second == "-") second = {};
    while (!first.empty() && !second.empty() && first.back() == second.back()) {
      first.remove_suffix(1);
      second.remove_suffix(1);
    }
    for (; !first.empty() && !second.empty() && first[0] == second[0]; ++skipped) {
      first.remove_prefix(1);
      second.remove_prefix(1);
    }
  }

  std::string_view first, second;
  std::uint32_t skipped = 0;  // bases at the start
};

// A site that is joined with a longer one pads its alleles, so that CAT/CGT is A/G one base on.
inline std::int64_t trimmed_position(std::int32_t pos, std::string_view a, std::string_view b) {
  if (pos < 0 || a.size() < 2 || a.size() != b.size()) return pos;
  return std::int64_t{pos} + TrimmedAlleles(a, b).skipped;
}

}  // namespace pgsbayes
