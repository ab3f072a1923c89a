#include "score/kernel.h"

#include <algorithm>
#include <cstring>

#include "support/parallel.h"

#ifdef PGSBAYES_X86
#include <immintrin.h>
#endif

namespace pgsbayes {
namespace {

// A tile of calls. The compiler splits this into whatever vectors the target has.
using Tile = std::uint64_t __attribute__((vector_size(kTileBytes)));
constexpr std::uint64_t kEachByte = 0x0101010101010101;

// Where byte-wise code keeps a person: the four calls of a byte go to the tile's four quarters.
std::size_t quarter_slot(std::size_t person) {
  const std::size_t within = person % kTilePeople;
  return person - within + within % 4 * kTileBytes + within / 4;
}

struct Block {
  const std::uint8_t* const* rows;
  std::size_t count;
  const CallValues* values;
  std::size_t columns;
  std::size_t tiles;

  // Variants and columns past the end add nothing, which lets the kernels work in whole steps.
  const std::uint8_t* row(std::size_t k) const { return rows[std::min(k, count - 1)]; }
  CallValues at(std::size_t column, std::size_t k) const {
    return column < columns && k < count ? values[column * count + k] : CallValues{};
  }
  bool is_zero(std::size_t column) const {
    return std::all_of(values + column * count, values + (column + 1) * count,
                       [](const CallValues& v) { return v == CallValues{}; });
  }
};

// The table kernel. Four variants make one byte a person, which indexes their 256 possible sums.

constexpr std::size_t kStepVariants = 32;

PGSBAYES_INLINE void interleave(const Block& block, std::size_t first, std::uint8_t* index) {
  constexpr std::size_t kQuads = kStepVariants / 4;
  for (std::size_t quad = 0; quad < kQuads; ++quad) {
    for (std::size_t tile = 0; tile < block.tiles; ++tile) {
      Tile a, b, c, d;
      std::memcpy(&a, block.row(first + 4 * quad) + tile * kTileBytes, kTileBytes);
      std::memcpy(&b, block.row(first + 4 * quad + 1) + tile * kTileBytes, kTileBytes);
      std::memcpy(&c, block.row(first + 4 * quad + 2) + tile * kTileBytes, kTileBytes);
      std::memcpy(&d, block.row(first + 4 * quad + 3) + tile * kTileBytes, kTileBytes);
      constexpr std::uint64_t kPairs = 0x33 * kEachByte, kNibbles = 0x0F * kEachByte;
      const Tile ab_even = (a & kPairs) | (b & kPairs) << 2,
                 ab_odd = (a >> 2 & kPairs) | (b & ~kPairs);
      const Tile cd_even = (c & kPairs) | (d & kPairs) << 2,
                 cd_odd = (c >> 2 & kPairs) | (d & ~kPairs);
      const Tile quarters[4] = {(ab_even & kNibbles) | (cd_even & kNibbles) << 4,
                                (ab_odd & kNibbles) | (cd_odd & kNibbles) << 4,
                                (ab_even >> 4 & kNibbles) | (cd_even & ~kNibbles),
                                (ab_odd >> 4 & kNibbles) | (cd_odd & ~kNibbles)};
      std::memcpy(index + (tile * kQuads + quad) * kTilePeople, quarters, kTilePeople);
    }
  }
}

// `Row` holds one double for each of the columns that are stored side by side.
template <typename Row>
PGSBAYES_INLINE void fill_table(const Block& block, std::size_t column, std::size_t first,
                                Row* table) {
  constexpr std::size_t kWidth = sizeof(Row) / sizeof(double);
  Row single[4][4], low[16];
  for (std::size_t k = 0; k < 4; ++k) {
    for (std::size_t c = 0; c < kWidth; ++c) {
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

template <typename Row>
PGSBAYES_INLINE void add_by_tables(const Block& block, std::uint8_t* index, double* sums) {
  constexpr std::size_t kWidth = sizeof(Row) / sizeof(double), kQuads = kStepVariants / 4;
  constexpr std::size_t kTables = kWidth > 2 ? 4 : 8;  // as many as fit a 32 kB cache
  Row tables[kTables][256];
  for (std::size_t first = 0; first < block.count; first += kStepVariants) {
    interleave(block, first, index);
    for (std::size_t column = 0; column < block.columns; column += kWidth) {
      for (std::size_t quad = 0; quad < kQuads && first + 4 * quad < block.count; quad += kTables) {
        for (std::size_t t = 0; t < kTables; ++t) {
          fill_table(block, column, first + 4 * (quad + t), tables[t]);
        }
        double* out = sums + column * block.tiles * kTilePeople;
        for (std::size_t tile = 0; tile < block.tiles; ++tile) {
          const std::uint8_t* bytes = index + (tile * kQuads + quad) * kTilePeople;
          for (std::size_t slot = 0; slot < kTilePeople; ++slot, out += kWidth) {
            Row sum;
            std::memcpy(&sum, out, sizeof sum);
#pragma GCC unroll 8
            for (std::size_t t = 0; t < kTables; ++t)
              sum += tables[t][bytes[t * kTilePeople + slot]];
            std::memcpy(out, &sum, sizeof sum);
          }
        }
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

void add_portable(const Block& block, std::size_t width, std::uint8_t* index, double* sums) {
  if (width == 1) return add_by_tables<OneColumn>(block, index, sums);
  add_by_tables<TwoColumns>(block, index, sums);
}

PGSBAYES_AVX2 void add_avx2(const Block& block, std::size_t width, std::uint8_t* index,
                            double* sums) {
  if (width == 1) return add_by_tables<OneColumn>(block, index, sums);
  add_by_tables<FourColumns>(block, index, sums);
}

// The permute kernel. Two variants make one nibble a person, and their 16 possible sums fit two
// registers, so one instruction looks up eight people.

std::size_t nibble_slot(std::size_t person) {
  const std::size_t within = person % kTilePeople;
  return person - within + within % 2 * (kTilePeople / 2) + within % 32 / 2 * 8 + within / 32;
}

#ifdef PGSBAYES_X86
constexpr std::size_t kStepPairs = 64;

using PairTables = __m512d[2 * kStepPairs];

// Adds to the half tile at `offset` in each of `outs`. The columns share each shift of the nibbles,
// which competes with the look-ups for the same ports, and their sums fill the registers.
template <std::size_t kColumns>
PGSBAYES_AVX512 void add_half_tile(const Tile* nibbles, const PairTables* tables, std::size_t pairs,
                                   double* const* outs, std::size_t offset) {
  constexpr std::size_t kShifts = kColumns == 1 ? 16 : 8;
#pragma GCC unroll 2
  for (std::size_t first = 0; first < 16; first += kShifts, offset += 8 * kShifts) {
    __m512d sums[kColumns * kShifts];
#pragma GCC unroll 24
    for (std::size_t k = 0; k < kColumns * kShifts; ++k) {
      sums[k] = _mm512_loadu_pd(outs[k % kColumns] + offset + k / kColumns * 8);
    }
    for (std::size_t pair = 0; pair < pairs; ++pair) {
#pragma GCC unroll 24
      for (std::size_t k = 0; k < kColumns * kShifts; ++k) {
        const auto index = reinterpret_cast<__m512i>(nibbles[pair] >> 4 * (first + k / kColumns));
        const __m512d* table = tables[k % kColumns] + 2 * pair;
        sums[k] += _mm512_permutex2var_pd(table[0], index, table[1]);
      }
    }
#pragma GCC unroll 24
    for (std::size_t k = 0; k < kColumns * kShifts; ++k) {
      _mm512_storeu_pd(outs[k % kColumns] + offset + k / kColumns * 8, sums[k]);
    }
  }
}

PGSBAYES_AVX512 void add_avx512(const Block& block, double* sums) {
  constexpr std::size_t kStepColumns = 3;  // their tables and one tile's nibbles fit a 32 kB cache
  constexpr std::uint64_t kPairs = 0x33 * kEachByte;
  std::vector<std::size_t> active;
  for (std::size_t column = 0; column < block.columns; ++column) {
    if (!block.is_zero(column)) active.push_back(column);
  }
  PairTables tables[kStepColumns];
  std::array<double*, kStepColumns> outs{};
  Tile even[kStepPairs], odd[kStepPairs];
  for (std::size_t from = 0; from < active.size(); from += kStepColumns) {
    const std::size_t columns = std::min(kStepColumns, active.size() - from);
    const auto add = std::array{add_half_tile<1>, add_half_tile<2>, add_half_tile<3>}[columns - 1];
    for (std::size_t c = 0; c < columns; ++c)
      outs[c] = sums + active[from + c] * block.tiles * kTilePeople;
    for (std::size_t first = 0; first < block.count; first += 2 * kStepPairs) {
      const std::size_t pairs = std::min(kStepPairs, ceil_div(block.count - first, 2));
      for (std::size_t c = 0; c < columns; ++c) {
        for (std::size_t k = 0; k < 2 * pairs; k += 2) {
          const CallValues a = block.at(active[from + c], first + k);
          const CallValues b = block.at(active[from + c], first + k + 1);
          const __m512d repeated = {a[0], a[1], a[2], a[3], a[0], a[1], a[2], a[3]};
          tables[c][k] = repeated + __m512d{b[0], b[0], b[0], b[0], b[1], b[1], b[1], b[1]};
          tables[c][k + 1] = repeated + __m512d{b[2], b[2], b[2], b[2], b[3], b[3], b[3], b[3]};
        }
      }
      for (std::size_t tile = 0; tile < block.tiles; ++tile) {
        for (std::size_t pair = 0; pair < pairs; ++pair) {
          // There are too many rows for the processor to see these coming.
          const std::size_t ahead = std::min(tile + 2, block.tiles - 1) * kTileBytes;
          __builtin_prefetch(block.rows[first + 2 * pair] + ahead);
          __builtin_prefetch(block.row(first + 2 * pair + 1) + ahead);
          Tile a, b;
          std::memcpy(&a, block.rows[first + 2 * pair] + tile * kTileBytes, kTileBytes);
          std::memcpy(&b, block.row(first + 2 * pair + 1) + tile * kTileBytes, kTileBytes);
          even[pair] = (a & kPairs) | (b << 2 & ~kPairs);
          odd[pair] = (a >> 2 & kPairs) | (b & ~kPairs);
        }
        add(even, tables, pairs, outs.data(), tile * kTilePeople);
        add(odd, tables, pairs, outs.data(), tile * kTilePeople + kTilePeople / 2);
      }
    }
  }
}
#endif

// Counts in two-bit fields for three variants, then in bytes for up to 255.
PGSBAYES_INLINE void count_missing(const std::uint8_t* const* rows, std::size_t count,
                                   std::size_t tiles, std::int32_t* counts) {
  for (std::size_t tile = 0; tile < tiles; ++tile) {
    for (std::size_t first = 0; first < count; first += 255) {
      const std::size_t last = std::min(count, first + 255);
      Tile quarters[4] = {};
      for (std::size_t k = first; k < last; k += 3) {
        Tile fields = {};
#pragma GCC unroll 3
        for (std::size_t j = k; j < k + 3; ++j) {
          if (j >= last) break;
          Tile calls;
          std::memcpy(&calls, rows[j] + tile * kTileBytes, kTileBytes);
          fields += calls & ~(calls >> 1) & 0x55 * kEachByte;
        }
#pragma GCC unroll 4
        for (std::size_t q = 0; q < 4; ++q) quarters[q] += fields >> (2 * q) & 3 * kEachByte;
      }
      std::array<std::uint8_t, kTilePeople> bytes{};
      std::memcpy(bytes.data(), quarters, kTilePeople);
      for (std::size_t slot = 0; slot < kTilePeople; ++slot)
        counts[tile * kTilePeople + slot] += bytes[slot];
    }
  }
}

PGSBAYES_AVX2 void count_missing_avx2(const std::uint8_t* const* rows, std::size_t count,
                                      std::size_t tiles, std::int32_t* counts) {
  count_missing(rows, count, tiles, counts);
}

PGSBAYES_AVX512 void count_missing_avx512(const std::uint8_t* const* rows, std::size_t count,
                                          std::size_t tiles, std::int32_t* counts) {
  count_missing(rows, count, tiles, counts);
}

template <typename Number>
void move_sums(std::vector<Number>& from, std::vector<Number>& to) {
  for (std::size_t i = 0; i < to.size(); ++i) to[i] += from[i];
  std::fill(from.begin(), from.end(), Number{});
}

std::size_t side_by_side(Simd path, std::size_t columns) {
  if (columns == 1 || path == Simd::kAvx512) return 1;
  return path == Simd::kAvx2 ? 4 : 2;
}

}  // namespace

CallSums::CallSums(std::size_t people, std::size_t columns)
    : people_(people),
      tiles_(ceil_div(people, kTilePeople)),
      columns_(columns),
      simd_(simd()),
      width_(side_by_side(simd_, columns)),
      sums_(ceil_div(columns, width_) * width_ * tiles_ * kTilePeople) {}

void CallSums::add(const std::uint8_t* const* rows, std::size_t count, const CallValues* values) {
  const Block block{rows, count, values, columns_, tiles_};
#ifdef PGSBAYES_X86
  if (simd_ == Simd::kAvx512) return add_avx512(block, sums_.data());
#endif
  index_.resize(tiles_ * kTileBytes * kStepVariants);
  (simd_ == Simd::kAvx2 ? add_avx2 : add_portable)(block, width_, index_.data(), sums_.data());
}

void CallSums::absorb(CallSums& other) { move_sums(other.sums_, sums_); }

void CallSums::copy_column(std::size_t column, double* out) const {
  const double* sums =
      sums_.data() + (column - column % width_) * tiles_ * kTilePeople + column % width_;
  for (std::size_t i = 0; i < people_; ++i) {
    out[i] = sums[width_ * (simd_ == Simd::kAvx512 ? nibble_slot(i) : quarter_slot(i))];
  }
}

MissingCounts::MissingCounts(std::size_t people)
    : people_(people), counts_(ceil_div(people, kTilePeople) * kTilePeople) {}

void MissingCounts::add(const std::uint8_t* const* rows, std::size_t count) {
  const std::size_t tiles = counts_.size() / kTilePeople;
  if (simd() == Simd::kAvx512) return count_missing_avx512(rows, count, tiles, counts_.data());
  if (simd() == Simd::kAvx2) return count_missing_avx2(rows, count, tiles, counts_.data());
  count_missing(rows, count, tiles, counts_.data());
}

void MissingCounts::absorb(MissingCounts& other) { move_sums(other.counts_, counts_); }

void MissingCounts::copy(std::int32_t* out) const {
  for (std::size_t i = 0; i < people_; ++i) out[i] = counts_[quarter_slot(i)];
}

}  // namespace pgsbayes
