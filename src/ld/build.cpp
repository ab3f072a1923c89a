#include "ld/build.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "support/cpu.h"

namespace pgsbayes {
namespace {

// Beyond this distance the taper is under 0.004, and its products are not worth their memory.
constexpr double kReach = 0.9;

// (1 - d) cos(pi d) + sin(pi d) / pi up to d = 1, as its series in x = pi (1 - d).
PGSBAYES_INLINE float bohman(float distance) {
  const float left = 1 - distance, x = (left + std::abs(left)) * 1.57079633F, s = x * x;
  const float tail =
      1 / 45360.0F - s * (1 / 3991680.0F - s * (1 / 518918400.0F -
                                                s * (1 / 93405312000.0F - s / 22230464256000.0F)));
  return 0.318309886F * x * s * (1 / 3.0F - s * (1 / 30.0F - s * (1 / 840.0F - s * tail)));
}

PGSBAYES_INLINE void taper(const float* __restrict correlations, const float* __restrict map,
                           float origin, std::size_t count, std::int16_t* __restrict out) {
  for (std::size_t k = 0; k < count; k += kBandStep) {
    for (std::size_t i = 0; i < kBandStep; ++i) {
      const float bounded =
          (std::abs(correlations[k + i] + 1) - std::abs(correlations[k + i] - 1)) / 2;
      const float value = bounded * bohman(std::abs(map[k + i] - origin));
      // The offset makes truncation round. Neither it nor the bound needs a branch.
      out[k + i] = static_cast<std::int16_t>(
          static_cast<std::int32_t>(value * (kBandOne - 1) + 65536.5F) - 65536);
    }
  }
}

PGSBAYES_AVX2 void taper_avx2(const float* correlations, const float* map, float origin,
                              std::size_t count, std::int16_t* out) {
  taper(correlations, map, origin, count, out);
}

}  // namespace

float taper_at(float distance) { return bohman(distance); }

BandShape band_shape(const std::vector<double>& map) {
  std::vector<std::uint32_t> first(map.size()), end(map.size());
  for (std::size_t j = 0; j < map.size(); ++j) {
    first[j] = static_cast<std::uint32_t>(
        std::upper_bound(map.begin(), map.end(), map[j] - kReach) - map.begin());
    end[j] = static_cast<std::uint32_t>(std::lower_bound(map.begin(), map.end(), map[j] + kReach) -
                                        map.begin());
  }
  return {first, end};
}

void fill_band(const Panel& panel, const std::vector<double>& map, const BandShape& shape,
               std::int16_t* values, const Workers& workers) {
  // A task's rows take turns over short runs of columns, which then stay in cache.
  constexpr std::size_t kTaskRows = 64, kRun = 2 * kBandStep;
  parallel_for(
      ceil_div(shape.size(), kTaskRows), workers, [&](std::size_t task, std::size_t /*worker*/) {
        const std::size_t top = task * kTaskRows, bottom = std::min(shape.size(), top + kTaskRows);
        for (std::size_t run = shape.first[top]; run < shape.end[bottom - 1]; run += kRun) {
          std::array<float, kRun> places{}, correlations{};
          for (std::size_t i = 0; i < kRun; ++i)
            places[i] = static_cast<float>(map[std::min(run + i, map.size() - 1)] - map[top]);
          for (std::size_t j = top; j < bottom; ++j) {
            const std::size_t from = std::max<std::size_t>(run, shape.first[j]),
                              to = std::min<std::size_t>(run + kRun, shape.end[j]);
            if (from >= to) continue;
            const std::size_t tiles =
                std::min(to / kPanelLanes, panel.tiles()) - from / kPanelLanes;
            std::fill(correlations.begin() + tiles * kPanelLanes, correlations.end(), 0);
            panel.correlate(panel, j, from / kPanelLanes, tiles, correlations.data());
            std::int16_t* out = values + shape.offset[j] + (from - shape.first[j]);
            const auto origin = static_cast<float>(map[j] - map[top]);
            if (simd() == Simd::kPortable) {
              taper(correlations.data(), &places[from - run], origin, to - from, out);
            } else {
              taper_avx2(correlations.data(), &places[from - run], origin, to - from, out);
            }
          }
        }
        for (std::size_t j = top; j < bottom; ++j)
          values[shape.offset[j] + (j - shape.first[j])] = to_band_value(1);
      });
}

double tapered_r2(const Panel& panel, const std::vector<double>& map) {
  constexpr std::size_t kStride = 3;
  double sum = 0, pairs = 0;
  std::array<float, kPanelLanes> correlations{};
  for (std::size_t j = 0; j < map.size(); j += kStride) {
    const auto far = static_cast<std::size_t>(
        std::lower_bound(map.begin(), map.end(), map[j] + 0.5) - map.begin());
    if (far + 2 * kPanelLanes > map.size()) break;
    panel.correlate(panel, j, ceil_div(far, kPanelLanes), 1, correlations.data());
    for (const double r : correlations) sum += r * r;
    pairs += kPanelLanes;
  }
  return pairs == 0 ? 0 : sum / pairs - 1 / static_cast<double>(panel.people() - panel.axes() - 1);
}

}  // namespace pgsbayes
