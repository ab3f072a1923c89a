#include "ld/window.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#include "ld/taper.h"

namespace pgsbayes {
namespace {

// Each block is represented by one tile of its commoner variants.
constexpr std::array<std::size_t, 16> kLags{1,  2,  3,  4,  6,  8,   11,  16,
                                            23, 32, 45, 64, 90, 128, 181, 256};

// The r^2 that pays for a place in the band.
constexpr double kPrice = 3e-4;

Indexes representatives(const std::vector<float>& sd) {
  constexpr std::size_t kChoice = kBlock / kTileSide;
  Indexes chosen;
  for (std::size_t first = 0; first < sd.size() / kBlock * kBlock; first += kChoice) {
    const float* best = std::max_element(&sd[first], &sd[first] + kChoice);
    chosen.push_back(static_cast<std::uint32_t>(best - sd.data()));
  }
  return chosen;
}

// The mean r^2 between each block and the one `lag` later. A pair in strong LD marks a haplotype,
// such as an inversion, along which the taper's errors add up. So it counts once for each pair of
// blocks between the two.
std::vector<double> lagged_r2(const Correlations& sample, std::size_t lag) {
  const auto pairs = static_cast<float>(lag * lag);
  std::vector<double> means;
  Tile tile;
  for (std::size_t block = 0; block + lag < sample.tiles(); ++block) {
    sample.tile(block, block + lag, tile);
    double sum = 0;
    for (const float r : tile) sum += r * r * (r * r > kStrong ? pairs : 1);
    means.push_back(sum / static_cast<double>(tile.size()));
  }
  return means;
}

// The window that gives a block's rows the least squared error, from the LD that it tapers away and
// the noise that it lets in, plus the price of its places.
double best_window(const std::vector<std::vector<double>>& r2, std::size_t block, double noise) {
  std::array<double, kLags.size()> at_stake{};
  for (std::size_t k = 0; k < kLags.size(); ++k) {
    // The pairs at this lag that span the block or the next one to either side.
    const std::size_t from = block - std::min(block, kLags[k] + 1),
                      to = std::min(block + 2, r2[k].size());
    if (to <= from) break;
    const double sum = std::accumulate(r2[k].data() + from, r2[k].data() + to, 0.0);
    // The trapezium rule: a lag stands for those halfway to its neighbours.
    const std::size_t span = kLags[std::min(k + 1, kLags.size() - 1)] - (k > 0 ? kLags[k - 1] : 0);
    at_stake[k] = (sum / static_cast<double>(to - from) - noise) * static_cast<double>(span) / 2;
  }
  double best = 0, least = std::numeric_limits<double>::infinity();
  for (std::size_t blocks = kNarrowest / kBlock; blocks <= kLags.back();
       blocks += blocks / 16 + 1) {
    double cost = (kPrice + kBohmanSquares * noise) * static_cast<double>(blocks);
    for (std::size_t k = 0; k < kLags.size(); ++k) {
      const double lost = 1 - bohman(static_cast<float>(kLags[k]) / static_cast<float>(blocks));
      cost += at_stake[k] * lost * lost;
    }
    if (cost >= least) continue;
    least = cost;
    best = static_cast<double>(blocks * kBlock);
  }
  return best;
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

std::vector<double> measure_windows(const Correlations& ld, const std::vector<float>& sd,
                                    double noise, const Workers& workers) {
  const std::unique_ptr<Correlations> sample = ld.subset(representatives(sd));
  std::vector<std::vector<double>> r2(kLags.size());
  parallel_for(kLags.size(), workers, [&](std::size_t k, std::size_t /*worker*/) {
    r2[k] = lagged_r2(*sample, kLags[k]);
  });
  std::vector<double> windows;
  for (std::size_t block = 0; block < sample->tiles(); ++block)
    windows.insert(windows.end(), kBlock, best_window(r2, block, noise));
  windows.resize(ld.size(), windows.empty() ? kNarrowest : windows.back());
  return windows;
}

std::vector<double> window_map(const Correlations& ld, const std::vector<double>& windows,
                               const std::vector<double>& positions) {
  std::vector<double> steps(positions.size());
  for (std::size_t j = 1; j < steps.size(); ++j) {
    // Distance limits a window only where no LD asks for more.
    const double gap = windows[j] == kNarrowest ? positions[j] - positions[j - 1] : 0;
    steps[j] = std::fmin(std::fmax(gap, 1 / windows[j]), 1);
  }
  respect_cuts(ld, steps);
  std::partial_sum(steps.begin(), steps.end(), steps.begin());
  return steps;
}

double tapered_r2(const Correlations& ld, const std::vector<double>& map, double noise) {
  double sum = 0, pairs = 0;
  Tile tile;
  for (std::size_t row = 0; row + 1 < ld.tiles(); ++row) {
    const double middle = map[row * kTileSide + kTileSide / 2];
    const auto far = static_cast<std::size_t>(
        std::lower_bound(map.begin(), map.end(), middle + 0.5) - map.begin());
    if (far + 2 * kTileSide > map.size()) break;
    if (ld.first_known(far) > row * kTileSide) continue;
    ld.tile(row, ceil_div(far, kTileSide), tile);
    for (const double r : tile) sum += r * r;
    pairs += static_cast<double>(tile.size());
  }
  return pairs == 0 ? 0 : sum / pairs - noise;
}

}  // namespace pgsbayes
