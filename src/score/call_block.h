#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "score/kernel.h"

namespace pgsbayes {

// A tile of calls. The compiler splits this into whatever vectors the target has.
using Tile = std::uint64_t __attribute__((vector_size(kTileBytes)));
constexpr std::uint64_t kEachByte = 0x0101010101010101;

// Where byte-wise code keeps a person: the four calls of a byte go to the tile's four quarters.
inline std::size_t quarter_slot(std::size_t person) {
  const std::size_t within = person % kTilePeople;
  return person - within + within % 4 * kTileBytes + within / 4;
}

// The arguments of CallSums::add(), and the shape of its sums.
struct CallBlock {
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
// `sums` has `width` columns side by side for each quarter_slot(): 1, or as many as fill a vector.
void add_by_tables(const CallBlock& block, Simd path, std::size_t width,
                   std::vector<std::uint8_t>& index, double* sums);

// The permute kernel, for AVX-512. Two variants make one nibble a person, and their 16 possible
// sums fit two registers, so one instruction looks up eight people, each at their nibble_slot().
PGSBAYES_AVX512 void add_by_permutes(const CallBlock& block, double* sums);

inline std::size_t nibble_slot(std::size_t person) {
  const std::size_t within = person % kTilePeople;
  return person - within + within % 2 * (kTilePeople / 2) + within % 32 / 2 * 8 + within / 32;
}

}  // namespace pgsbayes
