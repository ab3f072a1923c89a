#pragma once

#include <cstddef>
#include <cstdint>

#include "genotypes/calls.h"

namespace pgsbayes {

// Most files hold a dosage as a whole number of small steps. Kept so, it is exact in a quarter of
// the bytes of a double. A copy of the allele takes from half of kMostStepsPerCopy to all of it.
using Steps = std::uint16_t;
constexpr unsigned kMostStepsPerCopy = 16384;
constexpr Steps kMissingSteps = 0xFFFF;

// With kMostStepsPerCopy.
void unpack_calls(const std::uint8_t* calls, std::size_t people, Steps* steps);

void unpack_steps(const Steps* steps, std::size_t people, unsigned per_copy, double* dosages);

DosageMoments step_moments(const Steps* steps, std::size_t people, unsigned per_copy);

}  // namespace pgsbayes
