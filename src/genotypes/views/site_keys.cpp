#include "genotypes/views/site_keys.h"

#include <algorithm>
#include <functional>

#include "genotypes/chromosomes.h"
#include "genotypes/position_key.h"
#include "genotypes/variant_names.h"

namespace pgsbayes {
namespace {

constexpr std::uint64_t kUnplaced = std::uint64_t{1} << 63, kCodedIndel = std::uint64_t{1} << 62;

bool same_letters(std::string_view a, std::string_view b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](char x, char y) { return (x | ' ') == (y | ' '); });
}

// The base of the other allele at the variant's key.
std::string_view first_base(const Variant& variant) {
  const auto skipped =
      static_cast<std::size_t>(trimmed_position(0, variant.counted, variant.other));
  return variant.other.substr(std::min(skipped, variant.other.size()), 1);
}

}  // namespace

std::uint64_t SiteKeys::chromosome(const std::string& name) {
  const std::uint64_t next = position_key(static_cast<std::int64_t>(chromosomes_.size()), 0);
  return chromosomes_.try_emplace(chromosome_key(name), next).first->second;
}

std::vector<std::uint64_t> SiteKeys::of(const VariantTable& table) {
  std::vector<std::uint64_t> starts, keys(table.size());
  for (const std::string& name : table.chr_names()) starts.push_back(chromosome(name));
  for (std::size_t row = 0; row < table.size(); ++row) {
    const std::string_view other = table.other(row);
    keys[row] = table.pos(row) <= 0
                    ? kUnplaced | std::hash<std::string_view>()(table.id(row))
                    : starts[table.chr_index(row)] +
                          trimmed_position(table.pos(row), table.counted(row), other);
    // An array may have a probe for an indel and one for a SNP at one position.
    if (other == "I" || other == "D") keys[row] |= kCodedIndel;
  }
  return keys;
}

Kinship kinship(const Variant& record, const Variant& variant) {
  if (!variant.counted.empty() && !record.counted.empty()) {
    const TrimmedAlleles ours(record.counted, record.other), theirs(variant.counted, variant.other);
    if (same_letters(ours.first, theirs.first) && same_letters(ours.second, theirs.second)) {
      return Kinship::kSame;
    }
  }
  const bool are_letters = std::max({record.counted.size(), record.other.size(),
                                     variant.counted.size(), variant.other.size()}) <= 1;
  if (are_letters && (is_unordered(record) || is_unordered(variant))) {
    if (variant.counted.empty()) return Kinship::kOther;
    if (same_letters(record.counted, variant.counted)) return Kinship::kSame;
    return same_letters(record.other, variant.counted) ? Kinship::kReversed : Kinship::kOther;
  }
  const bool agree = record.other.empty() || same_letters(first_base(record), first_base(variant));
  return agree ? Kinship::kOther : Kinship::kConflict;
}

}  // namespace pgsbayes
