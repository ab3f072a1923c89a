#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "genotypes/tables.h"

namespace pgsbayes {

// Numbers sites alike across tables that spell their chromosomes differently. Keys ascend along a
// chromosome. A variant with no place is keyed by its ID.
class SiteKeys {
 public:
  // The key of each variant of `table`.
  std::vector<std::uint64_t> of(const VariantTable& table);
  // The key at which a chromosome starts.
  std::uint64_t chromosome(const std::string& name);

 private:
  std::map<std::string, std::uint64_t> chromosomes_;
};

// How a record relates to another variant at its site.
enum class Kinship : std::uint8_t {
  kSame,      // it counts the variant's counted allele
  kReversed,  // it counts what is not that allele
  kOther,     // it is about other alleles, so whoever is called in it has none of that one
  kConflict,  // it has another reference allele
};

Kinship kinship(const Variant& record, const Variant& variant);

// Whether the alleles are letters whose order means nothing, as an array's are.
inline bool is_unordered(const Variant& variant) {
  return !variant.other_is_ref && variant.counted.size() <= 1 && variant.other.size() <= 1;
}

}  // namespace pgsbayes
