#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "score/dosage_kernel.h"

namespace pgsbayes {

// Adds rows to columns that have values only for missing genotypes. It holds only scratch space.
class MissingSweep {
 public:
  void add(const std::vector<DosageRow>& rows, const std::vector<SweptColumn>& columns,
           std::size_t people);

 private:
  // A bit for each of up to 16 rows, set where the person's genotype is missing.
  std::vector<std::uint16_t> patterns_;
};

}  // namespace pgsbayes
