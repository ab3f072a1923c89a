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

// Running totals, over blocks, of the mean r^2 between a block and the one `lag` later. A pair in
// strong LD marks a haplotype, such as an inversion, along which the taper's errors add up. So it
// counts once for each pair of blocks between the two.
std::vector<double> lagged_r2(const Correlations& sample, std::size_t lag) {
  const auto pairs = static_cast<float>(lag * lag);
  std::vector<double> totals(1);
  Tile tile;
  for (std::size_t block = 0; block + lag < sample.tiles(); ++block) {
    sample.tile(block, block + lag, tile);
    double sum = 0;
    for (const float r : tile) sum += r * r * (r * r > kStrong ? pairs : 1);
    totals.push_back(totals.back() + sum / static_cast<double>(tile.size()));
  }
  return totals;
}

using ByLag = std::array<double, kLags.size()>;

// A window, and the squared error that it makes for each unit of r^2 at each lag.
struct Candidate {
  double window;
  ByLag error;
};

std::vector<Candidate> candidates() {
  std::vector<Candidate> all;
  for (std::size_t window = kNarrowest; window <= kLags.back() * kBlock; window += kBlock) {
    Candidate next{static_cast<double>(window), {}};
    for (std::size_t k = 0; k < kLags.size(); ++k) {
      // The trapezium rule: a lag stands for those halfway to its neighbours.
      const std::size_t span =
          kLags[std::min(k + 1, kLags.size() - 1)] - (k > 0 ? kLags[k - 1] : 0);
      const double lost =
          1 - bohman(static_cast<float>(kLags[k] * kBlock) / static_cast<float>(window));
      next.error[k] = lost * lost * static_cast<double>(span * kBlock) / 2;
    }
    all.push_back(next);
  }
  return all;
}

// The window that gives a row the least squared error, from the LD that it tapers away and the
// noise that it lets in, plus the price of its places.
double best_window(const std::vector<Candidate>& choices, const ByLag& r2, double noise) {
  const double price = kPrice + kBohmanSquares * noise;
  double best = 0, least = std::numeric_limits<double>::infinity();
  for (const auto& [window, error] : choices) {
    const double cost = std::inner_product(r2.begin(), r2.end(), error.begin(), price * window);
    if (cost >= least) continue;
    least = cost;
    best = window;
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
  std::vector<std::vector<double>> totals(kLags.size());
  parallel_for(kLags.size(), workers, [&](std::size_t k, std::size_t /*worker*/) {
    totals[k] = lagged_r2(*sample, kLags[k]);
  });

  const std::vector<Candidate> choices = candidates();
  std::vector<double> windows;
  for (std::size_t block = 0; block < sample->tiles(); ++block) {
    ByLag r2{};
    for (std::size_t k = 0; k < kLags.size(); ++k) {
      // The pairs at this lag that span the block or the next one to either side.
      const std::size_t from = block - std::min(block, kLags[k] + 1),
                        to = std::min(block + 2, totals[k].size() - 1);
      if (to <= from) break;
      r2[k] = (totals[k][to] - totals[k][from]) / static_cast<double>(to - from) - noise;
    }
    windows.insert(windows.end(), kBlock, best_window(choices, r2, noise));
  }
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
