#include "ld/build.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "ld/taper.h"
#include "support/cpu.h"
#include "support/unset_array.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace pgsbayes {
namespace {

// Beyond this distance the taper is under 0.004, and its products are not worth their memory.
constexpr double kReach = 0.9;

// Places wrap around, which their differences within a band survive.
constexpr float kPlacesPerWindow = 1 << 20;

constexpr std::size_t kSlabValues = std::size_t{1} << 24U;

using Places = std::array<std::uint32_t, kTileSide * kTileSide>;  // of each entry's row, or column
using Values = std::array<std::int16_t, kTileSide * kTileSide>;

struct TaperJob {
  const Tile& correlations;
  const Places &rows, &columns;
  float one;
};

PGSBAYES_INLINE void taper(const TaperJob& job, Values& out) {
  const float* __restrict r = job.correlations.data();
  const std::uint32_t* __restrict rows = job.rows.data();
  const std::uint32_t* __restrict columns = job.columns.data();
  std::int16_t* __restrict values = out.data();
  const float one = job.one;
  for (std::size_t at = 0; at < out.size(); ++at) {
    const float bounded = (std::abs(r[at] + 1) - std::abs(r[at] - 1)) / 2;
    const auto gap = static_cast<float>(static_cast<std::int32_t>(rows[at] - columns[at]));
    const float value = bounded * bohman(std::abs(gap) / kPlacesPerWindow);
    // The offset makes truncation round. Neither it nor the bound needs a branch.
    values[at] =
        static_cast<std::int16_t>(static_cast<std::int32_t>(value * one + 65536.5F) - 65536);
  }
}

PGSBAYES_AVX2 void taper_avx2(const TaperJob& job, Values& out) { taper(job, out); }
PGSBAYES_AVX512 void taper_avx512(const TaperJob& job, Values& out) { taper(job, out); }

void taper_widest(const TaperJob& job, Values& out) {
  if (simd() == Simd::kAvx512) return taper_avx512(job, out);
  if (simd() == Simd::kAvx2) return taper_avx2(job, out);
  taper(job, out);
}

void transpose(Values& values) {
#ifdef __SSE2__
  // Three rounds of interleaving the first half with the second.
  using Row = long long __attribute__((vector_size(16)));
  std::array<Row, kTileSide> rows, next;
  std::memcpy(rows.data(), values.data(), sizeof rows);
#pragma GCC unroll 3
  for (int round = 0; round < 3; ++round, rows = next) {
#pragma GCC unroll 4
    for (std::size_t j = 0; j < kTileSide / 2; ++j) {
      next[2 * j] = _mm_unpacklo_epi16(rows[j], rows[j + kTileSide / 2]);
      next[2 * j + 1] = _mm_unpackhi_epi16(rows[j], rows[j + kTileSide / 2]);
    }
  }
  std::memcpy(values.data(), rows.data(), sizeof rows);
#else
  for (std::size_t j = 0; j < kTileSide; ++j) {
    for (std::size_t k = 0; k < j; ++k)
      std::swap(values[j * kTileSide + k], values[k * kTileSide + j]);
  }
#endif
}

// Each step of rows has the same columns, and the shape is symmetric.
BandShape band_shape(const Correlations& ld, const std::vector<double>& map, std::size_t reach) {
  Indexes first(map.size()), end(map.size());
  for (std::size_t top = 0; top < map.size(); top += kBandStep) {
    const auto near = static_cast<std::size_t>(
        std::upper_bound(map.begin(), map.end(), map[top] - kReach) - map.begin());
    std::fill_n(
        &first[top], std::min(kBandStep, map.size() - top),
        std::max({near, ld.first_known(top), top - std::min(top, reach)}) / kBandStep * kBandStep);
  }
  for (std::uint32_t j = 0, k = 0; j < map.size(); ++j) {
    while (k < map.size() && first[k] <= j) ++k;
    end[j] = k;
  }
  return {first, end};
}

}  // namespace

BandBuilder::BandBuilder(const Correlations& ld, const std::vector<double>& map, float shrink,
                         std::size_t reach)
    : ld_(ld), shape_(band_shape(ld, map, reach)), places_(shape_.padded_size()), shrink_(shrink) {
  for (std::size_t j = 0; j < map.size(); ++j)
    places_[j] = static_cast<std::uint32_t>(std::llround(map[j] * kPlacesPerWindow));
}

// The bounds of runs of rows, about equal in size, that a thread fills on its own.
std::vector<std::size_t> BandBuilder::slabs(std::size_t threads) const {
  const std::size_t total = shape_.offset.back();
  const std::size_t count = threads * ceil_div(total, threads * kSlabValues);
  std::vector<std::size_t> bounds{0};
  for (std::size_t top = kBandStep; top < shape_.size(); top += kBandStep) {
    if (shape_.offset[top] >= bounds.size() * (total / count + 1)) bounds.push_back(top);
  }
  bounds.push_back(shape_.size());
  return bounds;
}

// A correlation whose two places are both in the slab is computed once.
void BandBuilder::fill_slab(std::size_t top, std::size_t bottom, std::int16_t* values) const {
  const auto put = [&](const Values& tile, std::size_t row, std::size_t column) {
    const std::size_t length = shape_.end[row] - shape_.first[row];
    std::int16_t* out =
        values + (shape_.offset[row] - shape_.offset[top]) + (column - shape_.first[row]);
    for (std::size_t j = 0; j < std::min(kTileSide, bottom - row); ++j)
      std::memcpy(out + j * length, &tile[j * kTileSide], kTileSide * sizeof(std::int16_t));
  };
  // A strip's rows take turns at each tile of columns, which then stays in cache.
  constexpr std::size_t kStrip = 2 * kBandStep;
  alignas(64) Tile r;
  alignas(64) Values tile;
  alignas(64) std::array<Places, kStrip / kTileSide> row_places{};
  alignas(64) Places column_places;
  for (std::size_t strip = top; strip < bottom; strip += kStrip) {
    const std::size_t last = std::min(bottom, strip + kStrip) - 1;
    for (std::size_t j = 0; j <= last - strip; ++j)
      std::fill_n(&row_places[j / kTileSide][j % kTileSide * kTileSide], kTileSide,
                  places_[strip + j]);
    for (std::size_t column = shape_.first[strip]; column < shape_.end[last]; column += kTileSide) {
      for (std::size_t j = 0; j < kTileSide; ++j)
        std::copy_n(&places_[column], kTileSide, &column_places[j * kTileSide]);
      for (std::size_t row = strip; row <= last; row += kTileSide) {
        const bool mirrored = column >= top && column < bottom && column != row;
        if (column < shape_.first[row] || column >= shape_.end[row] || (mirrored && column < row))
          continue;
        if (column < ld_.size()) {
          ld_.tile(row / kTileSide, column / kTileSide, r);
        } else {
          r.fill(0);
        }
        taper_widest({r, row_places[(row - strip) / kTileSide], column_places, shrink_ * kBandOne},
                     tile);
        for (std::size_t j = 0; j < kTileSide && column == row; ++j)
          tile[j * (kTileSide + 1)] = row + j < bottom ? to_band_value(1) : std::int16_t{0};
        put(tile, row, column);
        if (!mirrored) continue;
        transpose(tile);
        put(tile, column, row);
      }
    }
  }
}

void BandBuilder::fill(std::int16_t* values, const Workers& workers) const {
  const std::vector<std::size_t> bounds = slabs(workers.threads);
  parallel_for(bounds.size() - 1, workers, [&](std::size_t slab, std::size_t /*worker*/) {
    fill_slab(bounds[slab], bounds[slab + 1], values + shape_.offset[bounds[slab]]);
  });
}

void BandBuilder::write(const std::string& path, std::uint64_t offset,
                        const Workers& workers) const {
  const std::vector<std::size_t> bounds = slabs(workers.threads);
  std::size_t largest = 0;
  for (std::size_t slab = 0; slab + 1 < bounds.size(); ++slab)
    largest = std::max(largest, shape_.offset[bounds[slab + 1]] - shape_.offset[bounds[slab]]);
  // The file gets its full length first.
  write_bytes(path, offset + shape_.offset.back() * sizeof(std::int16_t) - 1, "", 1);
  const auto buffers = unset_array<std::int16_t>(workers.threads * largest);
  parallel_for(bounds.size() - 1, workers, [&](std::size_t slab, std::size_t worker) {
    const std::size_t first = shape_.offset[bounds[slab]], end = shape_.offset[bounds[slab + 1]];
    std::int16_t* values = buffers.get() + worker * largest;
    const std::size_t start = offset + first * sizeof *values,
                      bytes = (end - first) * sizeof *values;
    if (workers.threads > 1) claim_pages(path, start, bytes);
    fill_slab(bounds[slab], bounds[slab + 1], values);
    write_bytes(path, start, values, bytes);
  });
}

}  // namespace pgsbayes
