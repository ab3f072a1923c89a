#include "genotypes/wanted.h"

#include <algorithm>

#include "genotypes/chromosomes.h"
#include "genotypes/lines.h"

namespace pgsbayes {

bool WantedSites::Positions::any_within(std::int64_t first, std::int64_t last) const {
  const auto next = std::lower_bound(sorted_.begin(), sorted_.end(), first);
  return next != sorted_.end() && *next <= last;
}

WantedSites::WantedSites(const std::vector<std::string_view>& chr,
                         const std::vector<std::int32_t>& pos,
                         const std::vector<std::string_view>& ids)
    : ids_(ids.begin(), ids.end()) {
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

bool WantedSites::has_id(std::string_view ids) const {
  if (ids_.empty()) return false;
  bool found = false;
  for_each_piece(ids, ';', [&](std::string_view id) { found = found || ids_.count(id) > 0; });
  return found || (ids.find(';') != std::string_view::npos && ids_.count(ids) > 0);
}

}  // namespace pgsbayes
