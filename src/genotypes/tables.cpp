#include "genotypes/tables.h"

#include <algorithm>

namespace pgsbayes {

void VariantTable::push_back(const Variant& variant) {
  if (!chr_.empty() && chr_names_[chr_.back()] == variant.chr) {
    chr_.push_back(chr_.back());
  } else {
    const auto known = std::find(chr_names_.begin(), chr_names_.end(), variant.chr);
    chr_.push_back(static_cast<std::uint32_t>(known - chr_names_.begin()));
    if (known == chr_names_.end()) chr_names_.emplace_back(variant.chr);
  }
  pos_.push_back(variant.pos);
  id_.push_back(variant.id);
  counted_.push_back(variant.counted);
  other_.push_back(variant.other);
  cm_.push_back(variant.cm);
  other_is_ref_.push_back(variant.other_is_ref);
}

}  // namespace pgsbayes
