#include "ld/thin.h"

#include <algorithm>
#include <numeric>

namespace pgsbayes {
namespace {

// Thinning starts with near-duplicates, and doubles their 1 - r^2 until it thins enough.
constexpr float kDuplicate = 0.98F, kLeastTag = 0.7F;
constexpr std::size_t kStretch = 1024 * kTileSide, kRecentTiles = 24;

// Each stretch is a task, in which a variant stays unless a recent one that stayed stands for it.
Indexes prune(const Correlations& ld, float limit, const std::vector<bool>& favoured,
              const Workers& workers) {
  std::vector<std::uint8_t> stays(ld.tiles() * kTileSide, 1);
  parallel_for(
      ceil_div(ld.size(), kStretch), workers, [&](std::size_t task, std::size_t /*worker*/) {
        const std::size_t top = task * kStretch / kTileSide;
        Tile r;
        for (std::size_t row = top; row < std::min(ld.tiles(), top + kStretch / kTileSide); ++row) {
          for (std::size_t column = row - std::min(row - top, kRecentTiles); column <= row;
               ++column) {
            ld.tile(row, column, r);
            for (std::size_t at = 0; at < r.size(); ++at) {
              if (r[at] * r[at] <= limit) continue;
              const std::size_t j = row * kTileSide + at / kTileSide,
                                k = column * kTileSide + at % kTileSide;
              if (k < j && stays[k] != 0 && (!favoured[j] || r[at] * r[at] > kDuplicate))
                stays[j] = 0;
            }
          }
        }
      });
  Indexes kept;
  for (std::uint32_t j = 0; j < ld.size(); ++j) {
    if (stays[j] != 0) kept.push_back(j);
  }
  return kept;
}

// The second pass, among those that are left, reaches further.
Indexes prune_twice(const Correlations& ld, float limit, const std::vector<bool>& favoured,
                    const Workers& workers) {
  const Indexes left = prune(ld, limit, favoured, workers);
  return pick(left, prune(*ld.subset(left), limit, pick(favoured, left), workers));
}

}  // namespace

Indexes thin_variants(const Correlations& ld, double share, const std::vector<bool>& favoured,
                      const Workers& workers) {
  Indexes middle(std::min(ld.size(), kStretch));
  std::iota(middle.begin(), middle.end(), (ld.size() - middle.size()) / 2);
  const std::unique_ptr<Correlations> trial = ld.subset(middle);
  const std::vector<bool> spared = pick(favoured, middle);
  const auto wanted = static_cast<std::size_t>(share * static_cast<double>(middle.size()));
  float limit = kDuplicate;
  while (limit > kLeastTag && prune_twice(*trial, limit, spared, workers).size() > wanted)
    limit = std::max(2 * limit - 1, kLeastTag);
  return prune_twice(ld, limit, favoured, workers);
}

}  // namespace pgsbayes
