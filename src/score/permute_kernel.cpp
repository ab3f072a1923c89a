#include <algorithm>
#include <array>
#include <cstring>

#include "score/call_block.h"
#include "support/parallel.h"

#ifdef PGSBAYES_X86
#include <immintrin.h>

namespace pgsbayes {
namespace {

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

}  // namespace

PGSBAYES_AVX512 void add_by_permutes(const CallBlock& block, double* sums) {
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

}  // namespace pgsbayes
#endif
