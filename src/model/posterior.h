#pragma once

#include <cstddef>
#include <vector>

#include "model/chain.h"
#include "model/joint.h"

namespace pgsbayes {

constexpr std::size_t kChains = 2;

struct RegionSummary {
  std::vector<Variances> variances;  // for each study
  std::size_t sweeps = 0;
};

// Runs a region's `chains`, which are burnt in, until their scores agree, and writes the posterior.
RegionSummary sample_region(const Target& target, Chain* chains, const SamplerOptions& options,
                            const PosteriorArrays& out);

}  // namespace pgsbayes
