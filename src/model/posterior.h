#pragma once

#include <cstddef>
#include <vector>

#include "model/chain.h"
#include "model/joint.h"

namespace pgsbayes {

constexpr std::size_t kChains = 2;

// Runs a region's `chains`, which are burnt in, until their scores agree, and writes the posterior.
// Gives the variances of each study.
std::vector<Variances> sample_region(const Target& target, Chain* chains,
                                     const SamplerOptions& options, const PosteriorArrays& out);

}  // namespace pgsbayes
