#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "score/kernel.h"
#include "support/cpu.h"
#include "support/pages.h"

namespace pgsbayes {

// The digits that a column's sums need: seven for a score, and two for a draw, which only goes
// into an SD.
enum class Digits : std::uint8_t { kTwo, kSeven };

// Many columns that are linear in the dosage, as a product of matrices. Dosages are kept as floats,
// or for two digits as bytes, until there are enough to repay a sweep over the sums.
class DosageProduct {
 public:
  // `sums` points to each column's running sums.
  DosageProduct(std::size_t people, std::vector<double*> sums, Digits digits);

  // Adds one variant, with `values` for each column. The `missing` people have any dosage in
  // `dosages`, and must have the same one in every column's values.
  void add(const double* dosages, double mean, const std::vector<std::uint32_t>& missing,
           const std::vector<CallValues>& values);

  // Brings the sums up to date.
  void finish();

 private:
  void store(const double* dosages, double mean);
  void store_one(std::size_t person, double dosage, double mean);
  void encode_column(std::size_t column);

  std::size_t people_;
  std::vector<double*> sums_;
  Simd simd_;
  bool in_bytes_;
  std::size_t capacity_, count_ = 0;    // variants
  AlignedVector<std::uint32_t> tiles_;  // a word is a person's float, or four variants' bytes
  std::vector<std::uint32_t> factors_;  // the slopes in the same form
  std::vector<double> slopes_, means_;  // by column and variant; by variant
  std::vector<double> scales_, constants_;
};

}  // namespace pgsbayes
