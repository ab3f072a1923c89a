#pragma once

#include <cstddef>
#include <cstdint>

#include "genotypes/steps.h"

namespace pgsbayes {

// As pack_dosages().
void pack_steps(const Steps* steps, std::size_t people, unsigned per_copy, std::uint8_t* calls);

}  // namespace pgsbayes
