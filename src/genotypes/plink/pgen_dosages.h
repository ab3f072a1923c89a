#pragma once

#include <cstddef>
#include <cstdint>

#include "genotypes/io/bytes.h"
#include "genotypes/steps.h"

namespace pgsbayes {

// A .pgen file's dosages are Steps as they stand.
inline void check_dosage(Steps steps) {
  if (steps > 2 * kMostStepsPerCopy && steps != kMissingSteps) {
    throw Malformed("a dosage is out of range");
  }
}

// Reads one of `values` for each person.
void copy_dosages(ByteCursor values, std::size_t people, Steps* steps);

// Reads one for each person whose bit is set in `present`, and leaves the others.
void spread_dosages(const std::uint8_t* present, ByteCursor values, std::size_t people,
                    Steps* steps);

}  // namespace pgsbayes
