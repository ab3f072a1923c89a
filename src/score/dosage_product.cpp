#include "score/dosage_product.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "score/dosage_tiles.h"
#include "support/parallel.h"

namespace pgsbayes {

using namespace dosage_tiles;

namespace {

// The dosage that the columns give to a missing genotype in row `k`.
double fill_of(const std::vector<SweptColumn>& columns, std::size_t k) {
  double steepest = 0, missing = 0;
  for (const SweptColumn& column : columns) {
    const CallValues& value = column.values[k];
    if (std::abs(value[kOne] - value[kZero]) <= std::abs(steepest)) continue;
    steepest = value[kOne] - value[kZero];
    missing = value[kMissing] - value[kZero];
  }
  return steepest == 0 ? 0 : std::clamp(missing / steepest, 0.0, 2.0);
}

}  // namespace

DosageProduct::DosageProduct(std::size_t people, std::size_t columns, Digits digits)
    : people_(people),
      simd_(simd()),
      in_bytes_(digits == Digits::kTwo && simd_ != Simd::kPortable),
      capacity_(in_bytes_ ? 4 * kDepth : kDepth),
      tiles_(ceil_div(people, kPeople) * kTileWords),
      factors_(ceil_div(columns, kColumns) * kColumns * kDepth),
      slopes_(columns * (capacity_ + 1)),
      means_(capacity_),
      sums_(columns),
      scales_(columns),
      constants_(columns) {}

void DosageProduct::add(const std::vector<DosageRow>& rows, const std::vector<double>& means,
                        const std::vector<SweptColumn>& columns) {
  for (std::size_t c = 0; c < columns.size(); ++c) sums_[c] = columns[c].sums;
  for (std::size_t first = 0; first < rows.size();) {
    const std::size_t count = std::min({rows.size() - first, capacity_ - count_, kRowsAtOnce});
    add_rows(rows.data(), means.data(), first, count, columns);
    first += count;
    if (count_ == capacity_) finish();
  }
}

void DosageProduct::add_rows(const DosageRow* rows, const double* means, std::size_t first,
                             std::size_t count, const std::vector<SweptColumn>& columns) {
  std::array<Entry, kRowsAtOnce> entries{};
  std::array<double, kRowsAtOnce> units{};  // the dosage of 1 in the tiles
  for (std::size_t k = 0; k < count; ++k) {
    DosageRow row = rows[first + k];
#ifdef PGSBAYES_X86
    if (in_bytes_ && row.steps == nullptr) {
      rounded_.resize(kRowsAtOnce * people_ + kStepPadding);
      round_to_steps(row.dosages, people_, &rounded_[k * people_]);
      row = {&rounded_[k * people_], nullptr, 1.0 / kMostStepsPerCopy, row.is_complete};
    }
#endif
    const double mean = means[first + k], fill = row.is_complete ? 0 : fill_of(columns, first + k);
    entries[k] = {row, mean / row.unit, fill / row.unit};
    units[k] = in_bytes_ ? 1.0 / kBytesPerCopy : row.unit;
    means_[count_ + k] = mean / units[k];
  }
  store_on(simd_, in_bytes_, entries.data(), count, people_,
           tiles_.data() + (in_bytes_ ? count_ / 4 : count_) * kPeople);
  // Bytes fill whole words, with slopes of 0 for the spare ones.
  const std::size_t filled = in_bytes_ ? ceil_div(count, 4) * 4 : count;
  for (std::size_t c = 0; c < columns.size(); ++c) {
    double* const slopes = slopes_.data() + c * (capacity_ + 1) + count_;
    double constant = 0;
    for (std::size_t k = 0; k < count; ++k) {
      const CallValues& value = columns[c].values[first + k];
      const double slope = value[kOne] - value[kZero];
      slopes[k] = slope * units[k];
      constant += value[kZero] + slope * means[first + k];
    }
    std::fill(slopes + count, slopes + filled, 0);
    constants_[c] += constant;
  }
  count_ += filled;
}

void DosageProduct::encode_column(std::size_t column) {
  const double* const slopes = slopes_.data() + column * (capacity_ + 1);
  std::uint32_t* const words =
      factors_.data() + (column - column % kColumns) * kDepth + column % kColumns;
  double largest = 1e-300;
  for (std::size_t k = 0; k < count_; ++k) largest = std::max(largest, std::abs(slopes[k]));
  scales_[column] = in_bytes_ ? largest / kSlopeSteps : largest;
  const double inverse = 1 / scales_[column];
  if (!in_bytes_) {
    for (std::size_t k = 0; k < count_; ++k) {
      // Products that underflow are slow, and add nothing.
      const double factor = slopes[k] * inverse;
      const auto rounded = static_cast<float>(std::abs(factor) < 1e-20 ? 0 : factor);
      std::memcpy(words + k * kColumns, &rounded, sizeof rounded);
    }
    return;
  }
  double mean = 0;  // bytes are not centred
  for (std::size_t k = 0; k < count_; k += 4) {
    std::array<std::int8_t, 4> steps{};
    double word_mean = 0;
#pragma GCC unroll 4
    for (std::size_t j = 0; j < 4; ++j) {
      const int nearest = static_cast<int>(slopes[k + j] * inverse + (kSlopeSteps + 1.5)) - 128;
      steps[j] = static_cast<std::int8_t>(nearest);
      word_mean += nearest * means_[k + j];
    }
    std::memcpy(words + k / 4 * kColumns, steps.data(), sizeof steps);
    mean += word_mean;
  }
  constants_[column] -= mean * scales_[column];
}

void DosageProduct::finish() {
  if (count_ == 0) return;
  for (std::size_t column = 0; column < sums_.size(); ++column) encode_column(column);
  const std::size_t depth = in_bytes_ ? count_ / 4 : count_;
  multiply_on(simd_, in_bytes_,
              {tiles_.data(), factors_.data(), people_, depth, sums_.size(), sums_.data(),
               scales_.data(), constants_.data()});
  std::fill(constants_.begin(), constants_.end(), 0);
  count_ = 0;
}

}  // namespace pgsbayes
