#include "ld/joined_bands.h"

#include <algorithm>

namespace pgsbayes {

JoinedBands::JoinedBands(std::vector<LoadedBand> bands)
    : bands_(std::make_shared<const std::vector<LoadedBand>>(std::move(bands))) {
  for (const LoadedBand& loaded : *bands_) {
    const auto before = static_cast<std::uint32_t>(rows_.size());
    for (std::uint32_t j = 0; j < loaded.band().size(); ++j)
      rows_.push_back({&loaded.band(), j, before + loaded.band().shape.first[j]});
  }
}

void JoinedBands::tile(std::size_t row, std::size_t column, Tile& out) const {
  out.fill(0);
  for (std::size_t j = row * kTileSide; j < std::min(size(), (row + 1) * kTileSide); ++j) {
    const Row& one = rows_[j];
    for (std::size_t k = column * kTileSide; k < std::min(size(), (column + 1) * kTileSide); ++k) {
      if (rows_[k].band == one.band)
        out[j % kTileSide * kTileSide + k % kTileSide] = one.band->at(one.index, rows_[k].index);
    }
  }
}

std::unique_ptr<Correlations> JoinedBands::subset(const Indexes& variants) const {
  std::vector<Row> rows = pick(rows_, variants);
  for (Row& row : rows) row.first_known = 0;
  return std::make_unique<JoinedBands>(JoinedBands(bands_, std::move(rows)));
}

std::size_t JoinedBands::first_known(std::size_t variant) const {
  return rows_[variant].first_known;
}

}  // namespace pgsbayes
