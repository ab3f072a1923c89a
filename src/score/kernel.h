#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

#include "genotypes/calls.h"
#include "support/cpu.h"
#include "support/pages.h"

namespace pgsbayes {

// What one variant adds to one column, for each Call code.
using CallValues = std::array<double, 4>;

// The kernels work on tiles of people, so they read up to this many bytes past a variant's calls.
constexpr std::size_t kTileBytes = 64;
constexpr std::size_t kTilePeople = 4 * kTileBytes;

// Adds `from` to `to`, and sets it to zero.
template <typename Sums>
void move_sums(Sums& from, Sums& to) {
  using Vector = typename VectorOf<typename Sums::value_type, 4>::Type;
  std::size_t done = 0;
  for (Vector ours, theirs; done + 4 <= to.size(); done += 4) {
    std::memcpy(&ours, &to[done], sizeof ours);
    std::memcpy(&theirs, &from[done], sizeof theirs);
    ours += theirs;
    std::memcpy(&to[done], &ours, sizeof ours);
    std::memset(&from[done], 0, sizeof theirs);
  }
  for (; done < to.size(); ++done) to[done] += std::exchange(from[done], 0);
}

// Running sums over variants, in double precision, for each person and column.
class CallSums {
 public:
  CallSums(std::size_t people, std::size_t columns);

  // rows[k] points to variant k's packed calls, and values[column * count + k] to its values.
  // The more columns there are, the more a large block saves.
  void add(const std::uint8_t* const* rows, std::size_t count, const CallValues* values);

  // Adds one variant, whose values for the columns are `stride` apart.
  void add(const SparseCalls& calls, const CallValues* values, std::size_t stride);

  // Adds the sums of `other`, which has the same shape, and sets them to zero.
  void absorb(CallSums& other);

  // Writes one sum for each person.
  void copy_column(std::size_t column, double* out) const;

 private:
  bool permutes() const { return simd_ == Simd::kAvx512 && width_ == 1; }
  // A sum lies at the total of these two.
  std::size_t column_offset(std::size_t column) const;
  std::size_t person_offset(std::size_t person) const;

  std::size_t people_, tiles_, columns_;
  Simd simd_;
  std::size_t width_;  // columns stored side by side
  AlignedVector<double> sums_;
  std::vector<double> shared_;  // by column: what is yet to be added for everyone
  std::array<std::uint16_t, kTilePeople> tile_offsets_{};
  std::vector<std::uint8_t> index_;
};

// Running counts of each person's missing calls.
class MissingCounts {
 public:
  explicit MissingCounts(std::size_t people);
  void add(const std::uint8_t* const* rows, std::size_t count);
  void add(const SparseCalls& calls);
  void absorb(MissingCounts& other);
  void copy(std::int32_t* out) const;

 private:
  std::size_t people_;
  std::vector<std::int32_t> counts_;
};

}  // namespace pgsbayes
