#include "genotypes/views/variant_union.h"

#include <algorithm>

#include "genotypes/io/lines.h"

namespace pgsbayes {

Variant VariantUnion::variant_of(const Site& site, const Alleles& alleles) {
  return {site.chr, alleles.pos, site.ids, alleles.counted, alleles.other, 0, alleles.other_is_ref};
}

// The first letter seen at a site is the other allele of each later one.
void VariantUnion::add_letter(Site& site, std::int32_t pos, std::string_view letter) {
  const std::string name = upper_case(letter);
  Alleles* first = nullptr;
  for (Alleles& alleles : site.variants) {
    if (alleles.counted.size() > 1 || alleles.other.size() > 1) continue;
    if (name.empty() || alleles.counted == name || alleles.other == name) return;
    if (first == nullptr) first = &alleles;
  }
  if (first == nullptr) {
    site.variants.push_back({pos, "", name, false});
  } else if (first->other.empty()) {
    first->other = name;
  } else if (first->counted.empty()) {
    first->counted = name;
  } else {
    site.variants.push_back({pos, name, first->other, first->other_is_ref});
  }
}

void VariantUnion::add_alleles(Site& site, const Variant& variant) {
  const bool is_snp = variant.counted.size() == variant.other.size();
  for (Alleles& alleles : site.variants) {
    if (!variant.counted.empty() && alleles.counted == variant.counted &&
        alleles.other == variant.other)
      return;
    const Kinship kin = kinship(variant, variant_of(site, alleles));
    if (kin == Kinship::kSame || kin == Kinship::kReversed) return;
    if (kin == Kinship::kConflict) continue;
    // A record with no ALT allele gives way to a SNP.
    if (variant.counted.empty() &&
        (alleles.counted.empty() || alleles.counted.size() == alleles.other.size()))
      return;
    if (is_snp && alleles.counted.empty()) {
      alleles = {variant.pos, upper_case(variant.counted), upper_case(variant.other),
                 variant.other_is_ref};
      return;
    }
  }
  site.variants.push_back(
      {variant.pos, upper_case(variant.counted), upper_case(variant.other), variant.other_is_ref});
}

void VariantUnion::add(const VariantTable& table) {
  // Some callers give each record an ID of its own.
  constexpr std::size_t kLongestIds = 100;
  for (const std::string& chr : table.chr_names()) chromosomes_.add_chromosome(chr);
  const std::vector<std::uint64_t> keys = keys_.of(table);
  // Nearly every look-up misses the cache. In a loop of their own, many are under way at once.
  constexpr std::size_t kAhead = 16;
  std::vector<Site*> sites(keys.size());
  for (std::size_t row = 0; row < keys.size(); ++row) sites[row] = &sites_[keys[row]];
  for (std::size_t row = 0; row < table.size(); ++row) {
    if (row + kAhead < sites.size()) {
      __builtin_prefetch(&sites[row + kAhead]->ids);
      __builtin_prefetch(sites[row + kAhead / 2]->variants.data());
    }
    const Variant variant = table[row];
    Site& site = *sites[row];
    if (site.variants.empty()) site.chr = variant.chr;
    if (!variant.id.empty() && site.ids != variant.id && site.ids.size() < kLongestIds &&
        position_in(site.ids, ';', variant.id) == std::string_view::npos) {
      site.ids.append(site.ids.empty() ? "" : ";").append(variant.id);
    }
    if (is_unordered(variant)) {
      add_letter(site, variant.pos, variant.other);
      add_letter(site, variant.pos, variant.counted);
    } else {
      add_alleles(site, variant);
    }
  }
}

VariantTable VariantUnion::table() const {
  std::vector<std::uint64_t> keys;
  keys.reserve(sites_.size());
  for (const auto& [key, site] : sites_) keys.push_back(key);
  std::sort(keys.begin(), keys.end());
  VariantTable table = chromosomes_;
  for (const std::uint64_t key : keys) {
    const Site& site = sites_.at(key);
    for (const Alleles& alleles : site.variants) table.push_back(variant_of(site, alleles));
  }
  return table;
}

}  // namespace pgsbayes
