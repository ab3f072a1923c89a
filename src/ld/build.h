#pragma once

#include <cstdint>
#include <vector>

#include "ld/band.h"
#include "ld/panel.h"

namespace pgsbayes {

// The rows reach to a distance of 1 on the map.
BandShape band_shape(const std::vector<double>& map);

// Writes the panel's correlations times (1 - d)^3 (1 + 3d), d being their distance on the map. That
// taper is a positive definite function, so the band stays positive semi-definite.
void fill_band(const Panel& panel, const std::vector<double>& map, const BandShape& shape,
               std::int16_t* values, const Workers& workers);

// Keeps about `share` of the variants, by leaving out those in the strongest LD with one that is
// kept. A `favoured` variant goes only if it is nearly a duplicate.
std::vector<std::uint32_t> thin_variants(const Panel& panel, double share,
                                         const std::vector<bool>& favoured);

}  // namespace pgsbayes
