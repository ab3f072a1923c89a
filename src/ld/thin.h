#pragma once

#include "ld/correlations.h"

namespace pgsbayes {

// The variants that stay, when each goes that has an r^2 over `limit` with a recent one that
// stayed.
Indexes thin_variants(const Correlations& ld, float limit, const Workers& workers);

}  // namespace pgsbayes
