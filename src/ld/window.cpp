#include "ld/window.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace pgsbayes {
namespace {

// The decay is measured between blocks, each represented by one tile of its commoner variants.
constexpr std::size_t kBlock = 32;
constexpr std::array<std::size_t, 16> kLags{1,  2,  3,  4,  6,  8,   11,  16,
                                            23, 32, 45, 64, 90, 128, 181, 256};

// LD is followed down to this mean r^2, and the window is this many times a lag with perfect LD.
constexpr double kFaintest = 0.005, kWindowPerLag = 17;

// The bounds of a window, in variants. Where LD is short all along the chromosome, a wide window
// would hold only noise.
constexpr double kNarrowest = 400, kNarrowestIfShort = 120, kWidest = 10000;

Indexes representatives(const std::vector<float>& sd) {
  constexpr std::size_t kChoice = kBlock / kTileSide;
  Indexes chosen;
  for (std::size_t first = 0; first < sd.size() / kBlock * kBlock; first += kChoice) {
    const float* best = std::max_element(&sd[first], &sd[first] + kChoice);
    chosen.push_back(static_cast<std::uint32_t>(best - sd.data()));
  }
  return chosen;
}

// Running totals, over blocks, of the mean r^2 and r^4 between a block and the one `lag` later.
struct Powers {
  double r2 = 0, r4 = 0;
};

std::vector<Powers> lagged_powers(const Correlations& sample, std::size_t lag) {
  constexpr double kPairs = kTileSide * kTileSide;
  std::vector<Powers> totals(1);
  Tile tile;
  for (std::size_t block = 0; block + lag < sample.tiles(); ++block) {
    sample.tile(block, block + lag, tile);
    Powers sum;
    for (const double r : tile) sum = {sum.r2 + r * r, sum.r4 + r * r * r * r};
    totals.push_back({totals.back().r2 + sum.r2 / kPairs, totals.back().r4 + sum.r4 / kPairs});
  }
  return totals;
}

// Lengthens the steps between variants until no window passes a place where the matrix was cut off.
// A block's own start is no such place.
void respect_cuts(const Correlations& ld, std::vector<double>& steps) {
  std::size_t block_start = 0, last_cut = 0;
  for (std::size_t j = 0; j < ld.size(); ++j) {
    const std::size_t first = ld.first_known(j);
    if (first == j) block_start = j;
    // A rounded matrix may have a few zeros in its corner by chance.
    if (first < block_start + kTileSide || first == last_cut) continue;
    last_cut = first;
    const double least = 1 / static_cast<double>(j - first + 1);
    for (std::size_t k = first; k <= j; ++k) steps[k] = std::max(steps[k], least);
  }
}

}  // namespace

Windows measure_windows(const Correlations& ld, const std::vector<float>& sd, double noise,
                        const Workers& workers) {
  const std::unique_ptr<Correlations> sample = ld.subset(representatives(sd));
  std::vector<std::vector<Powers>> totals(kLags.size());
  parallel_for(kLags.size(), workers, [&](std::size_t k, std::size_t /*worker*/) {
    totals[k] = lagged_powers(*sample, kLags[k]);
  });

  const double faintest = std::max(kFaintest, 1.5 * noise);
  std::vector<double> windows(ld.size());
  for (std::size_t block = 0; block < sample->tiles(); ++block) {
    double window = 0;
    for (std::size_t k = 0; k < kLags.size(); ++k) {
      // The pairs at this lag that span the block.
      const std::size_t from = block - std::min(block, kLags[k]),
                        to = std::min(block + 1, totals[k].size() - 1);
      if (to < from + std::min<std::size_t>(kLags[k], 4)) break;
      const Powers sum{totals[k][to].r2 - totals[k][from].r2,
                       totals[k][to].r4 - totals[k][from].r4};
      if (sum.r2 / static_cast<double>(to - from) - noise < faintest) continue;
      // The taper's error goes as r (lag / window)^2. This keeps it level for the pairs that are in
      // LD, however few they are. Noise alone would give them an r^2 of 3 / people.
      const double r2 = std::max(sum.r4 / sum.r2 - 3 * noise, faintest);
      window = std::max(
          window, kWindowPerLag * static_cast<double>(kLags[k] * kBlock) * std::pow(r2, 0.25));
    }
    std::fill(windows.begin() + static_cast<std::ptrdiff_t>(block * kBlock),
              block + 1 < sample->tiles()
                  ? windows.begin() + static_cast<std::ptrdiff_t>((block + 1) * kBlock)
                  : windows.end(),
              window);
  }
  const double next_block =
      totals[0].back().r2 / static_cast<double>(std::max<std::size_t>(totals[0].size(), 2) - 1) -
      noise;
  const bool is_short = totals[0].size() > 2 && next_block < kFaintest;
  return {windows, is_short ? kNarrowestIfShort : kNarrowest};
}

double typical_window(const Windows& windows) {
  double length = 0;
  for (const double window : windows.measured) length += 1 / std::max(window, windows.narrowest);
  return static_cast<double>(windows.measured.size()) / length;
}

std::vector<double> window_map(const Correlations& ld, const Windows& windows,
                               const std::vector<int>& positions) {
  constexpr double kLongestBases = 1e7;  // for a window where no LD was measured
  std::vector<double> steps(positions.size());
  for (std::size_t j = 1; j < steps.size(); ++j) {
    const double window = windows.measured[j];
    const bool by_distance = window == 0 && std::min(positions[j - 1], positions[j]) >= 0;
    const double gap = by_distance ? positions[j] - positions[j - 1] : 0;
    steps[j] =
        std::clamp(gap / kLongestBases, 1 / std::clamp(window, windows.narrowest, kWidest), 1.0);
  }
  respect_cuts(ld, steps);
  std::partial_sum(steps.begin(), steps.end(), steps.begin());
  return steps;
}

}  // namespace pgsbayes
