#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "ld/correlations.h"

namespace pgsbayes {

// Some variants of a correlation matrix that is recorded as a lower triangle. A `Row` has its
// `index` in the matrix, and gives its entries at(column) from its `first` column to that.
template <typename Row>
class MatrixCorrelations : public Correlations {
 public:
  explicit MatrixCorrelations(std::vector<Row> rows)
      : rows_(std::move(rows)),
        ascending_(std::is_sorted(rows_.begin(), rows_.end(), is_earlier)) {}

  std::size_t size() const override { return rows_.size(); }

  void tile(std::size_t row, std::size_t column, Tile& out) const override {
    out.fill(0);
    for (std::size_t j = row * kTileSide; j < std::min(size(), (row + 1) * kTileSide); ++j) {
      for (std::size_t k = column * kTileSide; k < std::min(size(), (column + 1) * kTileSide);
           ++k) {
        const auto [earlier, later] = std::minmax(rows_[j], rows_[k], is_earlier);
        if (earlier.index >= later.first)
          out[j % kTileSide * kTileSide + k % kTileSide] = later.at(earlier.index);
      }
    }
  }

  std::unique_ptr<Correlations> subset(const Indexes& variants) const override {
    return std::make_unique<MatrixCorrelations>(pick(rows_, variants));
  }

  void keep(const Indexes& variants) override { rows_ = pick(rows_, variants); }

  std::size_t first_known(std::size_t variant) const override {
    if (!ascending_) return 0;
    const auto is_before = [&](const Row& row) { return row.index < rows_[variant].first; };
    return std::partition_point(rows_.begin(), rows_.end(), is_before) - rows_.begin();
  }

 private:
  static bool is_earlier(const Row& one, const Row& other) { return one.index < other.index; }

  std::vector<Row> rows_;
  bool ascending_;
};

// A row of numbers of which `one` is a correlation of 1. It does not own them.
template <typename Value, int one>
struct MatrixRow {
  std::uint32_t index, first;
  const Value* values;

  float at(std::uint32_t column) const { return static_cast<float>(values[column - first]) / one; }
};

}  // namespace pgsbayes
