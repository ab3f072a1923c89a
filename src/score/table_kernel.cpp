#include <algorithm>
#include <cstring>

#include "genotypes/io/bytes.h"
#include "score/call_block.h"
#include "support/parallel.h"

namespace pgsbayes {
namespace {

constexpr std::size_t kStepVariants = 32, kQuads = kStepVariants / 4;
constexpr std::size_t kIndexBytes = kQuads * kTilePeople;  // of one tile in one step

// Writes the index of one step of variants, for some tiles.
PGSBAYES_INLINE void interleave(const CallBlock& block, std::size_t first, std::size_t from,
                                std::size_t tiles, std::uint8_t* index) {
  for (std::size_t quad = 0; quad < kQuads; ++quad) {
    for (std::size_t tile = 0; tile < tiles; ++tile) {
      const std::size_t offset = (from + tile) * kTileBytes;
      Tile a, b, c, d;
      std::memcpy(&a, block.row(first + 4 * quad) + offset, kTileBytes);
      std::memcpy(&b, block.row(first + 4 * quad + 1) + offset, kTileBytes);
      std::memcpy(&c, block.row(first + 4 * quad + 2) + offset, kTileBytes);
      std::memcpy(&d, block.row(first + 4 * quad + 3) + offset, kTileBytes);
      constexpr std::uint64_t kPairs = 0x33 * kEachByte, kNibbles = 0x0F * kEachByte;
      const Tile ab_even = (a & kPairs) | (b & kPairs) << 2,
                 ab_odd = (a >> 2 & kPairs) | (b & ~kPairs);
      const Tile cd_even = (c & kPairs) | (d & kPairs) << 2,
                 cd_odd = (c >> 2 & kPairs) | (d & ~kPairs);
      const Tile quarters[4] = {(ab_even & kNibbles) | (cd_even & kNibbles) << 4,
                                (ab_odd & kNibbles) | (cd_odd & kNibbles) << 4,
                                (ab_even >> 4 & kNibbles) | (cd_even & ~kNibbles),
                                (ab_odd >> 4 & kNibbles) | (cd_odd & ~kNibbles)};
      std::memcpy(index + tile * kIndexBytes + quad * kTilePeople, quarters, kTilePeople);
    }
  }
}

// `Row` holds one double for each of the columns that are stored side by side.
template <typename Row>
PGSBAYES_INLINE void fill_table(const CallBlock& block, std::size_t column, std::size_t first,
                                Row* table) {
  constexpr std::size_t kWidth = sizeof(Row) / sizeof(double);
  Row single[4][4], low[16];
  for (std::size_t c = 0; c < kWidth; ++c) {
    for (std::size_t k = 0; k < 4; ++k) {
      const CallValues values = block.at(column + c, first + k);
      for (std::size_t code = 0; code < 4; ++code) single[k][code][c] = values[code];
    }
  }
  for (std::size_t i = 0; i < 16; ++i) low[i] = single[0][i % 4] + single[1][i / 4];
  for (std::size_t i = 0; i < 16; ++i) {
    const Row high = single[2][i % 4] + single[3][i / 4];
#pragma GCC unroll 16
    for (std::size_t j = 0; j < 16; ++j) table[16 * i + j] = low[j] + high;
  }
}

// Tables a little longer than 256 rows put their commonest rows in different sets of the cache.
constexpr std::size_t kTableRows = 256 + 11;

// Loads are the limit, so one load brings the bytes of eight people.
template <typename Row>
PGSBAYES_INLINE void look_up(const Row* tables, const std::uint8_t* index, std::size_t tiles,
                             double* out) {
  constexpr std::size_t kWidth = sizeof(Row) / sizeof(double);
  for (std::size_t tile = 0; tile < tiles; ++tile, index += kIndexBytes) {
    for (std::size_t slot = 0; slot < kTilePeople; slot += 8, out += 8 * kWidth) {
      __builtin_prefetch(index + kIndexBytes + slot * kQuads);
      Row sums[8];
#pragma GCC unroll 8
      for (std::size_t k = 0; k < 8; ++k) std::memcpy(&sums[k], out + k * kWidth, sizeof(Row));
#pragma GCC unroll 8
      for (std::size_t quad = 0; quad < kQuads; ++quad) {
        const auto bytes = little_endian<std::uint64_t>(index + quad * kTilePeople + slot);
        const Row* const table = tables + quad * kTableRows;
#pragma GCC unroll 8
        for (std::size_t k = 0; k < 8; ++k) sums[k] += table[bytes >> 8 * k & 255];
      }
#pragma GCC unroll 8
      for (std::size_t k = 0; k < 8; ++k) std::memcpy(out + k * kWidth, &sums[k], sizeof(Row));
    }
  }
}

// Takes as many people at a time as leave their sums in the second-level cache.
template <typename Row>
PGSBAYES_INLINE void add_rows(const CallBlock& block, std::vector<std::uint8_t>& index,
                              double* sums) {
  constexpr std::size_t kWidth = sizeof(Row) / sizeof(double);
  constexpr std::size_t kMostTiles = (std::size_t{512} << 10) / (kTilePeople * sizeof(Row));
  const std::size_t span = ceil_div(block.tiles, ceil_div(block.tiles, kMostTiles));
  const std::size_t steps = ceil_div(block.count, kStepVariants);
  index.resize(std::max(index.size(), (steps * span + 1) * kIndexBytes));
  AlignedVector<Row> tables(kQuads * kTableRows);
  for (std::size_t from = 0; from < block.tiles; from += span) {
    const std::size_t tiles = std::min(span, block.tiles - from);
    for (std::size_t column = 0; column < block.columns; column += kWidth) {
      for (std::size_t step = 0; step < steps; ++step) {
        std::uint8_t* const bytes = index.data() + step * span * kIndexBytes;
        if (column == 0) interleave(block, step * kStepVariants, from, tiles, bytes);
        for (std::size_t quad = 0; quad < kQuads; ++quad)
          fill_table(block, column, step * kStepVariants + 4 * quad, &tables[quad * kTableRows]);
        look_up(tables.data(), bytes, tiles,
                sums + (column * block.tiles + from * kWidth) * kTilePeople);
      }
    }
  }
}

struct OneColumn {
  double value;
  double& operator[](std::size_t /*column*/) { return value; }
  OneColumn operator+(OneColumn other) const { return {value + other.value}; }
  void operator+=(OneColumn other) { value += other.value; }
};
using TwoColumns = double __attribute__((vector_size(16)));
using FourColumns = double __attribute__((vector_size(32)));
using EightColumns = double __attribute__((vector_size(64)));

void add_portable(const CallBlock& block, std::size_t width, std::vector<std::uint8_t>& index,
                  double* sums) {
  if (width == 1) return add_rows<OneColumn>(block, index, sums);
  add_rows<TwoColumns>(block, index, sums);
}

PGSBAYES_AVX2 void add_avx2(const CallBlock& block, std::size_t width,
                            std::vector<std::uint8_t>& index, double* sums) {
  if (width == 1) return add_rows<OneColumn>(block, index, sums);
  add_rows<FourColumns>(block, index, sums);
}

PGSBAYES_AVX512 void add_avx512(const CallBlock& block, std::vector<std::uint8_t>& index,
                                double* sums) {
  add_rows<EightColumns>(block, index, sums);
}

}  // namespace

void add_by_tables(const CallBlock& block, Simd path, std::size_t width,
                   std::vector<std::uint8_t>& index, double* sums) {
  if (path == Simd::kAvx512) return add_avx512(block, index, sums);
  (path == Simd::kAvx2 ? add_avx2 : add_portable)(block, width, index, sums);
}

}  // namespace pgsbayes
