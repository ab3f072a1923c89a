#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ld/correlations.h"
#include "ld/stored_band.h"

namespace pgsbayes {

// Makes the band of correlations times the taper of their distance on a map. A map of zeros gives
// the matrix as it is. Entries off the diagonal are also multiplied by `shrink`.
class BandBuilder {
 public:
  BandBuilder(const Correlations& ld, const std::vector<double>& map, float shrink,
              std::size_t reach = kWholeBand);

  const BandShape& shape() const { return shape_; }

  // The two give the same values, on any number of threads. The file must exist.
  void fill(std::int16_t* values, const Workers& workers) const;
  void write(const std::string& path, std::uint64_t offset, const Workers& workers) const;

 private:
  std::vector<std::size_t> slabs(std::size_t threads) const;
  void fill_slab(std::size_t top, std::size_t bottom, std::int16_t* values) const;

  const Correlations& ld_;
  BandShape shape_;
  Indexes places_;  // the map in fixed point, so that distances are exact
  float shrink_;
};

}  // namespace pgsbayes
