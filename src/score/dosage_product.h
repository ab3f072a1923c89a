#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "score/dosage_kernel.h"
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
  DosageProduct(std::size_t people, std::size_t columns, Digits digits);

  // `means` has each row's mean dosage. The columns must be the same in each call, and must all
  // give a missing genotype the same dosage.
  void add(const std::vector<DosageRow>& rows, const std::vector<double>& means,
           const std::vector<SweptColumn>& columns);

  // Brings the sums up to date.
  void finish();

 private:
  void add_rows(const DosageRow* rows, const double* means, std::size_t first, std::size_t count,
                const std::vector<SweptColumn>& columns);
  void encode_column(std::size_t column);

  std::size_t people_;
  Simd simd_;
  bool in_bytes_;
  std::size_t capacity_, count_ = 0;    // variants
  AlignedVector<std::uint32_t> tiles_;  // a word is a person's float, or four variants' bytes
  std::vector<std::uint32_t> factors_;  // the slopes in the same form
  std::vector<double> slopes_;          // by column and variant, for each unit of what is stored
  std::vector<double> means_;           // of what is stored, by variant
  std::vector<double*> sums_;
  std::vector<double> scales_, constants_;
  std::vector<Steps> rounded_;
};

}  // namespace pgsbayes
