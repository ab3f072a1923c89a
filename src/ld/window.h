#pragma once

#include <cstddef>
#include <vector>

#include "ld/panel.h"

namespace pgsbayes {

// How many variants to each side of each variant its LD deserves, from the decay that the panel
// shows there. That is many in a region of long-range LD and few at a recombination hotspot, and
// needs no genetic map.
struct Windows {
  std::vector<double> measured;  // 0 where no LD reaches beyond the immediate neighbours
  double narrowest;
};

Windows measure_windows(const Panel& panel, const Workers& workers);

// The variants for each window's length of the whole chromosome.
double typical_window(const Windows& windows);

// Places the variants on a line where a window has length 1. A position is negative if unknown.
std::vector<double> window_map(const Windows& windows, const std::vector<int>& positions);

}  // namespace pgsbayes
