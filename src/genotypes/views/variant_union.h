#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "genotypes/tables.h"
#include "genotypes/views/site_keys.h"

namespace pgsbayes {

// Every variant of many people's files, once. Letters that different people have at one site
// become its alleles.
class VariantUnion {
 public:
  void add(const VariantTable& table);
  // In order along each chromosome.
  VariantTable table() const;

 private:
  struct Alleles {
    std::int32_t pos;
    std::string counted, other;
    bool other_is_ref;
  };
  struct Site {
    std::string chr, ids;
    std::vector<Alleles> variants;
  };

  static Variant variant_of(const Site& site, const Alleles& alleles);
  static void add_letter(Site& site, std::int32_t pos, std::string_view letter);
  static void add_alleles(Site& site, const Variant& variant);

  SiteKeys keys_;
  std::unordered_map<std::uint64_t, Site> sites_;
  VariantTable chromosomes_;
};

}  // namespace pgsbayes
