#include "genotypes/wanted.h"

#include <algorithm>

#include "genotypes/chromosomes.h"
#include "genotypes/variant_names.h"
#include "support/search.h"

namespace pgsbayes {

bool WantedSites::Positions::any_within(std::int64_t first, std::int64_t last,
                                        std::size_t& near) const {
  const auto from = sorted_.begin() + static_cast<std::ptrdiff_t>(std::min(near, sorted_.size()));
  const auto next = lower_bound_near(sorted_.begin(), from, sorted_.end(), first);
  near = next - sorted_.begin();
  return next != sorted_.end() && *next <= last;
}

WantedSites::WantedSites(const std::vector<std::string_view>& chr,
                         const std::vector<std::int32_t>& pos,
                         const std::vector<std::string_view>& ids)
    : ids_(ids.begin(), ids.end()) {
  for (const std::string_view cell : ids) {
    for_each_alias(cell, [&](std::string_view id) { ids_.insert(id); });
  }
  Positions* current = nullptr;
  for (std::size_t k = 0; k < pos.size(); ++k) {
    if (k == 0 || chr[k] != chr[k - 1]) current = &positions_[chromosome_key(chr[k])];
    current->sorted_.push_back(pos[k]);
  }
  for (auto& [key, positions] : positions_) {
    std::sort(positions.sorted_.begin(), positions.sorted_.end());
  }
}

const WantedSites::Positions& WantedSites::on(std::string_view chr) const {
  const auto found = positions_.find(chromosome_key(chr));
  return found == positions_.end() ? none_ : found->second;
}

bool WantedSites::has_id(std::string_view cell) const {
  if (ids_.empty()) return false;
  bool found = ids_.count(cell) > 0;
  for_each_alias(cell, [&](std::string_view id) { found = found || ids_.count(id) > 0; });
  return found;
}

}  // namespace pgsbayes
