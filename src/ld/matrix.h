#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "ld/correlations.h"

namespace pgsbayes {

// Some variants of a correlation matrix that is held as its lower triangle: row j has the columns
// first[j] to j. It does not own the values.
class MatrixCorrelations : public Correlations {
 public:
  MatrixCorrelations(const Indexes& first, const double* values, std::size_t count);

  std::size_t size() const override { return rows_.size(); }
  void tile(std::size_t row, std::size_t column, Tile& out) const override;
  std::unique_ptr<Correlations> subset(const Indexes& variants) const override;
  std::size_t first_known(std::size_t variant) const override;

 private:
  struct Row {
    std::uint32_t index, first;
    const double* diagonal;
  };
  explicit MatrixCorrelations(std::vector<Row> rows);

  std::vector<Row> rows_;
  bool ascending_ = true;
};

}  // namespace pgsbayes
