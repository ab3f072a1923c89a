#pragma once

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "ld/correlations.h"
#include "ld/stored_band.h"

namespace pgsbayes {

// Bands as the blocks on the diagonal of one matrix.
class JoinedBands : public Correlations {
 public:
  explicit JoinedBands(std::vector<LoadedBand> bands);

  std::size_t size() const override { return rows_.size(); }
  void tile(std::size_t row, std::size_t column, Tile& out) const override;
  std::unique_ptr<Correlations> subset(const Indexes& variants) const override;
  std::size_t first_known(std::size_t variant) const override;

 private:
  struct Row {
    const Band* band;
    std::uint32_t index, first_known;
  };
  using Bands = std::shared_ptr<const std::vector<LoadedBand>>;
  JoinedBands(Bands bands, std::vector<Row> rows)
      : bands_(std::move(bands)), rows_(std::move(rows)) {}

  Bands bands_;
  std::vector<Row> rows_;
};

}  // namespace pgsbayes
