#pragma once

#include <string>
#include <vector>

#include "ld/correlations.h"
#include "ld/stored_band.h"

namespace pgsbayes {

// Makes a band anew at each load, with the values that it would have been stored with. One that is
// loaded whole again is written to `path`, a file that exists. Call this on the main thread.
StoredBand::Loader band_on_demand(Correlations::Restore restore, std::vector<double> map,
                                  std::string path);

}  // namespace pgsbayes
