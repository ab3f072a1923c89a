#pragma once

#include <vector>

#include "ld/correlations.h"

namespace pgsbayes {

// Keeps about `share` of the variants, by leaving out those in the strongest LD with one that is
// kept. A `favoured` variant goes only if it is nearly a duplicate.
Indexes thin_variants(const Correlations& ld, double share, const std::vector<bool>& favoured,
                      const Workers& workers);

}  // namespace pgsbayes
