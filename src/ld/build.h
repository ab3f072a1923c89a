#pragma once

#include <cstdint>
#include <vector>

#include "ld/band.h"
#include "ld/panel.h"

namespace pgsbayes {

// The share of a correlation that is kept at this distance on the map.
float taper_at(float distance);

// The rows reach as far on the map as the taper matters.
BandShape band_shape(const std::vector<double>& map);

// Writes the panel's correlations times Bohman's taper of their distance on the map. Of the tapers
// that keep a matrix positive semi-definite, it is the flattest near zero.
void fill_band(const Panel& panel, const std::vector<double>& map, const BandShape& shape,
               std::int16_t* values, const Workers& workers);

// The mean r^2, beyond chance, of variants half a window apart, which the taper mostly discards.
double tapered_r2(const Panel& panel, const std::vector<double>& map);

}  // namespace pgsbayes
