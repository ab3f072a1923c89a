#pragma once

#include <cstddef>
#include <vector>

#include "ld/panel.h"

namespace pgsbayes {

// How many variants to each side of each variant its LD deserves, from the decay that the panel
// shows there. It is wide in a region of long-range LD and narrow at a recombination hotspot, and
// needs no genetic map. 0 means that no LD reaches beyond a variant's immediate neighbours.
std::vector<double> measure_windows(const Panel& panel, const Workers& workers);

// The variants for each window's length of the whole chromosome.
double typical_window(const std::vector<double>& windows);

// Places the variants on a line where a window has length 1. A position is negative if unknown.
std::vector<double> window_map(const std::vector<double>& windows,
                               const std::vector<int>& positions);

}  // namespace pgsbayes
