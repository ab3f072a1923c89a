#pragma once

#include <cstdint>
#include <vector>

#include "genotypes/source.h"
#include "support/parallel.h"

namespace pgsbayes {

// One variant's genotypes among everyone and among males.
struct SexTally {
  DosageMoments all, males;
  // Called males to whom the file gives a ploidy of one, and of more.
  double haploid_males = 0, diploid_males = 0;
};

std::vector<SexTally> tally_sexes(const GenotypeSource& source,
                                  const std::vector<std::uint32_t>& variants,
                                  const std::vector<std::uint8_t>& is_male, const Workers& workers);

// What each person shows at any of some variants.
enum SexSign : std::uint8_t {
  kCalled = 1,
  kHaploid = 2,
  kHeterozygous = 4,
  kAboveOne = 8,
  kNoPloidy = 16
};

std::vector<std::uint8_t> sex_signs(const GenotypeSource& source,
                                    const std::vector<std::uint32_t>& variants);

}  // namespace pgsbayes
