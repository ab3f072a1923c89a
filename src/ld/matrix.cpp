#include "ld/matrix.h"

#include <algorithm>
#include <utility>

#include "support/error.h"

namespace pgsbayes {

MatrixCorrelations::MatrixCorrelations(const Indexes& first, const double* values,
                                       std::size_t count) {
  std::size_t end = 0;
  for (std::uint32_t j = 0; j < first.size(); ++j) {
    end += j - first[j] + 1;
    if (first[j] > j || (j > 0 && first[j] < first[j - 1]) || end > count)
      throw Error("The LD reference is damaged.");
    rows_.push_back({j, first[j], values + end - 1});
  }
}

MatrixCorrelations::MatrixCorrelations(std::vector<Row> rows)
    : rows_(std::move(rows)),
      ascending_(std::is_sorted(rows_.begin(), rows_.end(),
                                [](const Row& a, const Row& b) { return a.index < b.index; })) {}

void MatrixCorrelations::tile(std::size_t row, std::size_t column, Tile& out) const {
  out.fill(0);
  for (std::size_t j = row * kTileSide; j < std::min(size(), (row + 1) * kTileSide); ++j) {
    for (std::size_t k = column * kTileSide; k < std::min(size(), (column + 1) * kTileSide); ++k) {
      const Row& later = rows_[j].index > rows_[k].index ? rows_[j] : rows_[k];
      const std::uint32_t earlier = std::min(rows_[j].index, rows_[k].index);
      if (earlier >= later.first) {
        out[j % kTileSide * kTileSide + k % kTileSide] =
            static_cast<float>(*(later.diagonal - (later.index - earlier)));
      }
    }
  }
}

std::unique_ptr<Correlations> MatrixCorrelations::subset(const Indexes& variants) const {
  return std::make_unique<MatrixCorrelations>(MatrixCorrelations(pick(rows_, variants)));
}

std::size_t MatrixCorrelations::first_known(std::size_t variant) const {
  if (!ascending_) return 0;
  const auto is_before = [&](const Row& row) { return row.index < rows_[variant].first; };
  return static_cast<std::size_t>(std::partition_point(rows_.begin(), rows_.end(), is_before) -
                                  rows_.begin());
}

}  // namespace pgsbayes
