#include "ld/thin.h"

#include <algorithm>

#include "ld/window.h"

namespace pgsbayes {

Indexes thin_variants(const Correlations& ld, float limit, const Workers& workers) {
  constexpr std::size_t kTaskTiles = 1024;
  std::vector<std::uint8_t> goes(ld.tiles() * kTileSide);
  parallel_for(ceil_div(ld.tiles(), kTaskTiles), workers, [&](std::size_t task, std::size_t) {
    const std::size_t top = task * kTaskTiles;
    Tile r;
    for (std::size_t row = top; row < std::min(ld.tiles(), top + kTaskTiles); ++row) {
      for (std::size_t column = row - std::min(row - top, kNarrowest / kTileSide); column <= row;
           ++column) {
        ld.tile(row, column, r);
        for (std::size_t at = 0; at < r.size(); ++at) {
          if (r[at] * r[at] <= limit) continue;
          const std::size_t j = row * kTileSide + at / kTileSide,
                            k = column * kTileSide + at % kTileSide;
          if (k < j && goes[k] == 0) goes[j] = 1;
        }
      }
    }
  });
  Indexes kept;
  for (std::uint32_t j = 0; j < ld.size(); ++j) {
    if (goes[j] == 0) kept.push_back(j);
  }
  return kept;
}

}  // namespace pgsbayes
