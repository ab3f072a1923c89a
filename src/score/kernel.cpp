#include "score/kernel.h"

#include <algorithm>
#include <cstring>

#include "score/call_block.h"
#include "support/parallel.h"

namespace pgsbayes {
namespace {

// Counts in two-bit fields for three variants, then in bytes for up to 255.
PGSBAYES_INLINE void count_missing(const std::uint8_t* const* rows, std::size_t count,
                                   std::size_t tiles, std::int32_t* counts) {
  for (std::size_t first = 0; first < count; first += 255) {
    const std::size_t last = std::min(count, first + 255);
    for (std::size_t tile = 0; tile < tiles; ++tile) {
      const std::size_t ahead = std::min(tile + 2, tiles - 1) * kTileBytes;
      Tile quarters[4] = {};
      for (std::size_t k = first; k < last; k += 3) {
        Tile fields = {};
#pragma GCC unroll 3
        for (std::size_t j = k; j < k + 3; ++j) {
          if (j >= last) break;
          __builtin_prefetch(rows[j] + ahead);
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

std::size_t side_by_side(Simd path, std::size_t columns) {
  if (path == Simd::kAvx512) return columns > 4 ? 8 : 1;
  if (columns == 1) return 1;
  return path == Simd::kAvx2 ? 4 : 2;
}

}  // namespace

CallSums::CallSums(std::size_t people, std::size_t columns)
    : people_(people),
      tiles_(ceil_div(people, kTilePeople)),
      columns_(columns),
      simd_(simd()),
      width_(side_by_side(simd_, columns)),
      sums_(ceil_div(columns, width_) * width_ * tiles_ * kTilePeople),
      shared_(columns) {
  for (std::size_t i = 0; i < kTilePeople; ++i) {
    tile_offsets_[i] =
        static_cast<std::uint16_t>(width_ * (permutes() ? nibble_slot(i) : quarter_slot(i)));
  }
}

std::size_t CallSums::column_offset(std::size_t column) const {
  return (column - column % width_) * tiles_ * kTilePeople + column % width_;
}

std::size_t CallSums::person_offset(std::size_t person) const {
  return (person - person % kTilePeople) * width_ + tile_offsets_[person % kTilePeople];
}

void CallSums::add(const std::uint8_t* const* rows, std::size_t count, const CallValues* values) {
  const CallBlock block{rows, count, values, columns_, tiles_};
#ifdef PGSBAYES_X86
  if (permutes()) return add_by_permutes(block, sums_.data());
#endif
  add_by_tables(block, simd_, width_, index_, sums_.data());
}

void CallSums::add(const SparseCalls& calls, const CallValues* values, std::size_t stride) {
  for (std::size_t column = 0; column < columns_; ++column) {
    const CallValues& value = values[column * stride];
    if (value == CallValues{}) continue;
    const double usual = value[calls.usual];
    shared_[column] += usual;
    double* const sums = sums_.data() + column_offset(column);
    for (const auto [person, call] : calls.exceptions)
      sums[person_offset(person)] += value[call] - usual;
  }
}

void CallSums::absorb(CallSums& other) {
  move_sums(other.sums_, sums_);
  move_sums(other.shared_, shared_);
}

void CallSums::copy_column(std::size_t column, double* out) const {
  const double* const sums = sums_.data() + column_offset(column);
  for (std::size_t i = 0; i < people_; ++i) out[i] = sums[person_offset(i)] + shared_[column];
}

MissingCounts::MissingCounts(std::size_t people)
    : people_(people), counts_(ceil_div(people, kTilePeople) * kTilePeople) {}

void MissingCounts::add(const std::uint8_t* const* rows, std::size_t count) {
  const std::size_t tiles = counts_.size() / kTilePeople;
  if (simd() == Simd::kAvx512) return count_missing_avx512(rows, count, tiles, counts_.data());
  if (simd() == Simd::kAvx2) return count_missing_avx2(rows, count, tiles, counts_.data());
  count_missing(rows, count, tiles, counts_.data());
}

void MissingCounts::add(const SparseCalls& calls) {
  for (const auto [person, call] : calls.exceptions)
    counts_[quarter_slot(person)] += call == kMissing ? 1 : 0;
}

void MissingCounts::absorb(MissingCounts& other) { move_sums(other.counts_, counts_); }

void MissingCounts::copy(std::int32_t* out) const {
  for (std::size_t i = 0; i < people_; ++i) out[i] = counts_[quarter_slot(i)];
}

}  // namespace pgsbayes
