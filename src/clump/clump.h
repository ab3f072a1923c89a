#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "ancestry/call_matrix.h"
#include "ld/band.h"

namespace pgsbayes {

// One chromosome's significant variants, in order of position.
struct ClumpJob {
  std::vector<double> positions;
  std::vector<std::uint32_t> strongest_first;
  double window = 0;  // the furthest that a lead variant reaches
  double r2 = 0;      // the least at which it takes a neighbour in
};

// Whether each variant leads a clump: no stronger lead within the window is in LD with it.
// As in PLINK, r2 is that of the likeliest haplotype frequencies, among people called at both.
std::vector<bool> lead_variants(const ClumpJob& job, const CallMatrix& calls);

// The same from stored correlations, where the variants are these `rows` of the band.
std::vector<bool> lead_variants(const ClumpJob& job, const Band& band,
                                const std::vector<std::uint32_t>& rows);

}  // namespace pgsbayes
