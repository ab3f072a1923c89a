#include "score/block.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "score/dosage_kernel.h"
#include "score/dosage_product.h"
#include "support/parallel.h"

namespace pgsbayes {
namespace {

constexpr std::size_t kMostBytes = std::size_t{32} << 20;

class PackedSums final : public BlockSums {
 public:
  PackedSums(std::size_t people, std::size_t columns)
      : people_(people), columns_(columns), sums_(people, columns), missing_(people) {}

  void add(const GenotypeBlock& block, const std::vector<std::size_t>& members,
           const CallValues* values) override {
    rows_.clear();
    incomplete_.clear();
    for (std::size_t m = 0; m < members.size(); ++m) {
      const std::size_t k = members[m];
      const bool is_incomplete = block.moments(k).called < static_cast<double>(people_);
      if (const SparseCalls* const sparse = block.sparse(k)) {
        sums_.add(*sparse, values + m, members.size());
        if (is_incomplete) missing_.add(*sparse);
      } else {
        rows_.push_back(block.calls(k));
        if (is_incomplete) incomplete_.push_back(block.calls(k));
      }
    }
    if (rows_.empty()) return;
    if (rows_.size() < members.size()) values = without_sparse(block, members, values);
    sums_.add(rows_.data(), rows_.size(), values);
    missing_.add(incomplete_.data(), incomplete_.size());
  }
  void absorb(BlockSums& other) override {
    sums_.absorb(static_cast<PackedSums&>(other).sums_);
    missing_.absorb(static_cast<PackedSums&>(other).missing_);
  }
  void copy_column(std::size_t column, double* out) const override {
    sums_.copy_column(column, out);
  }
  void copy_missing(std::int32_t* out) const override { missing_.copy(out); }

 private:
  const CallValues* without_sparse(const GenotypeBlock& block,
                                   const std::vector<std::size_t>& members,
                                   const CallValues* values) {
    packed_values_.clear();
    for (std::size_t column = 0; column < columns_; ++column) {
      for (const std::size_t k : members) {
        if (block.sparse(k) == nullptr) packed_values_.push_back(*values);
        ++values;
      }
    }
    return packed_values_.data();
  }

  std::size_t people_, columns_;
  CallSums sums_;
  MissingCounts missing_;
  std::vector<const std::uint8_t*> rows_, incomplete_;
  std::vector<CallValues> packed_values_;
};

// The columns to sum as a DosageProduct with so many digits. Small jobs gain little by one, and so
// keep all their digits.
std::vector<std::size_t> product_columns(std::size_t people, const std::vector<Column>& columns,
                                         Digits digits) {
  constexpr std::size_t kLeastPeople = 2048, kLeastColumns = 16;
  const Sum sum = digits == Digits::kTwo ? Sum::kDraws : Sum::kScore;
  std::vector<std::size_t> chosen;
  for (std::size_t c = 0; c < columns.size(); ++c) {
    if (columns[c].sum == sum && columns[c].shape == Shape::kStraight) chosen.push_back(c);
  }
  if (people < kLeastPeople || chosen.size() < kLeastColumns) chosen.clear();
  return chosen;
}

std::vector<std::size_t> only_missing(const std::vector<Column>& columns) {
  std::vector<std::size_t> chosen;
  for (std::size_t c = 0; c < columns.size(); ++c) {
    if (columns[c].shape == Shape::kOnlyMissing) chosen.push_back(c);
  }
  return chosen;
}

// What depends only on who is missing is summed as it is for calls.
class DosageSums final : public BlockSums {
 public:
  DosageSums(std::size_t people, const std::vector<Column>& columns)
      : people_(people),
        stride_(ceil_div(people, 16) * 16 + 8),
        columns_(columns),
        sums_(stride_ * columns.size()),
        only_missing_(only_missing(columns)),
        missing_sums_(people, only_missing_.size()),
        missing_(people) {
    std::vector<bool> is_swept(columns.size(), true);
    for (const std::size_t column : only_missing_) is_swept[column] = false;
    for (const Digits digits : {Digits::kTwo, Digits::kSeven}) {
      const std::vector<std::size_t> chosen = product_columns(people, columns, digits);
      for (const std::size_t column : chosen) is_swept[column] = false;
      if (!chosen.empty()) batches_.push_back({chosen, digits, std::nullopt});
    }
    for (std::size_t column = 0; column < columns.size(); ++column) {
      if (is_swept[column]) swept_.push_back(column);
    }
    std::stable_sort(swept_.begin(), swept_.end(), [&](std::size_t a, std::size_t b) {
      return columns[a].shape < columns[b].shape;
    });
  }

  void add(const GenotypeBlock& block, const std::vector<std::size_t>& members,
           const CallValues* values) override {
    rows_.clear();
    means_.clear();
    for (const std::size_t k : members) {
      rows_.push_back(block.dosages(k));
      means_.push_back(block.moments(k).mean());
    }
    sweep_.add(rows_, choose(swept_, values), people_);
    for (Batch& batch : batches_) {
      if (!batch.product) batch.product.emplace(people_, batch.columns.size(), batch.digits);
      batch.product->add(rows_, means_, choose(batch.columns, values));
    }
    add_missing(block, members, values);
  }
  void finish() override {
    for (Batch& batch : batches_) {
      if (batch.product) batch.product->finish();
    }
  }
  void absorb(BlockSums& other) override {
    auto& theirs = static_cast<DosageSums&>(other);
    move_sums(theirs.sums_, sums_);
    missing_sums_.absorb(theirs.missing_sums_);
    missing_.absorb(theirs.missing_);
  }
  void copy_column(std::size_t column, double* out) const override {
    const auto found = std::find(only_missing_.begin(), only_missing_.end(), column);
    if (found != only_missing_.end())
      return missing_sums_.copy_column(found - only_missing_.begin(), out);
    std::copy_n(sums_.data() + column * stride_, people_, out);
  }
  void copy_missing(std::int32_t* out) const override { missing_.copy(out); }

 private:
  struct Batch {
    std::vector<std::size_t> columns;
    Digits digits;
    std::optional<DosageProduct> product;  // totals that only absorb others never need one
  };

  const std::vector<SweptColumn>& choose(const std::vector<std::size_t>& columns,
                                         const CallValues* values) {
    chosen_.clear();
    for (const std::size_t c : columns) {
      chosen_.push_back({columns_[c].shape, values + c * rows_.size(), &sums_[c * stride_]});
    }
    return chosen_;
  }

  void add_missing(const GenotypeBlock& block, const std::vector<std::size_t>& members,
                   const CallValues* values) {
    incomplete_.clear();
    for (const std::size_t k : members) {
      if (!block.dosages(k).is_complete) incomplete_.push_back(block.calls(k));
    }
    if (incomplete_.empty()) return;
    missing_.add(incomplete_.data(), incomplete_.size());
    missing_values_.clear();
    for (const std::size_t c : only_missing_) {
      for (std::size_t m = 0; m < rows_.size(); ++m) {
        if (!rows_[m].is_complete) missing_values_.push_back(values[c * rows_.size() + m]);
      }
    }
    if (missing_values_.empty()) return;
    missing_sums_.add(incomplete_.data(), incomplete_.size(), missing_values_.data());
  }

  std::size_t people_;
  std::size_t stride_;  // an odd number of cache lines, so that columns fall in different sets
  std::vector<Column> columns_;
  AlignedVector<double> sums_;
  std::vector<std::size_t> swept_, only_missing_;
  std::vector<Batch> batches_;
  DosageSweep sweep_;
  CallSums missing_sums_;
  MissingCounts missing_;
  std::vector<DosageRow> rows_;
  std::vector<double> means_;
  std::vector<const std::uint8_t*> incomplete_;
  std::vector<CallValues> missing_values_;
  std::vector<SweptColumn> chosen_;
};

}  // namespace

GenotypeBlock::GenotypeBlock(const GenotypeSource& source, std::size_t capacity)
    : people_(source.people().size()),
      has_dosages_(source.has_dosages()),
      moments_(capacity),
      calls_(capacity * packed_bytes(people_) + kTileBytes),
      is_sparse_(capacity),
      sparse_(capacity),
      dosages_(has_dosages_ ? capacity : 0),
      steps_(dosages_.size()),
      copies_(dosages_.size()) {}

std::size_t GenotypeBlock::capacity_for(const GenotypeSource& source, std::size_t columns) {
  constexpr std::size_t kCacheBytes = std::size_t{400} << 10;
  const std::size_t people = std::max<std::size_t>(source.people().size(), 1);
  if (source.has_dosages()) {
    const std::size_t least = std::clamp<std::size_t>(kMostBytes / sizeof(double) / people, 4, 16);
    return std::clamp<std::size_t>(kCacheBytes / sizeof(double) / people, least, 48) / 4 * 4;
  }
  // Powers of two would put the values of all columns in the same sets of the cache.
  if (columns > 16)
    return std::clamp<std::size_t>(kMostBytes / packed_bytes(people) / 96, 2, 10) * 96;
  return std::clamp<std::size_t>(kCacheBytes / packed_bytes(people) / 32 * 32,
                                 columns > 4 ? 128 : 32, 256);
}

std::size_t GenotypeBlock::widest_for(const GenotypeSource& source) {
  const std::size_t people = std::max<std::size_t>(source.people().size(), 1);
  const std::size_t bytes = source.has_dosages() ? people * sizeof(Steps) : packed_bytes(people);
  return std::clamp<std::size_t>(kMostBytes / bytes, capacity_for(source, 1), 16384);
}

void GenotypeBlock::read(GenotypeReader& reader, const std::uint32_t* variants, std::size_t count,
                         std::size_t at) {
  if (has_dosages_) {
    for (std::size_t k = 0; k < count; ++k) read_dosages(reader, variants[k], at + k);
    return;
  }
  // Adding up an exception costs about as much as this many packed calls.
  constexpr std::size_t kCallsPerException = 64;
  std::size_t unread = 0;
  for (std::size_t k = 0; k < count; ++k) {
    const bool is_sparse =
        reader.read_sparse(variants[k], people_ / kCallsPerException, sparse_[at + k]);
    is_sparse_[at + k] = is_sparse ? 1 : 0;
    if (!is_sparse) continue;
    moments_[at + k] = call_moments(sparse_[at + k], people_);
    read_calls(reader, variants + unread, k - unread, at + unread);
    unread = k + 1;
  }
  read_calls(reader, variants + unread, count - unread, at + unread);
}

void GenotypeBlock::read_calls(GenotypeReader& reader, const std::uint32_t* variants,
                               std::size_t count, std::size_t at) {
  if (count > 0) reader.read_calls(variants, count, calls_.data() + at * packed_bytes(people_));
  for (std::size_t k = at; k < at + count; ++k) moments_[k] = call_moments(calls(k), people_);
}

void GenotypeBlock::read_dosages(GenotypeReader& reader, std::uint32_t variant, std::size_t k) {
  DosageRow row{nullptr, reader.stored_dosages(variant)};
  // Where stored dosages are out of range, reading them gives the error.
  if (row.dosages == nullptr || !scan_dosages(row.dosages, people_, moments_[k])) {
    steps_[k].resize(people_ + kStepPadding);
    if (const unsigned per_copy = reader.read_steps(variant, steps_[k].data()); per_copy > 0) {
      row = {steps_[k].data(), nullptr, 1.0 / per_copy};
      moments_[k] = step_moments(row.steps, people_, per_copy);
    } else {
      copies_[k].resize(people_);
      reader.read_dosages(variant, copies_[k].data());
      row.dosages = copies_[k].data();
      scan_dosages(row.dosages, people_, moments_[k]);
    }
  }
  row.is_complete = moments_[k].called == static_cast<double>(people_);
  if (!row.is_complete) pack_missing(row, people_, calls_.data() + k * packed_bytes(people_));
  dosages_[k] = row;
}

std::unique_ptr<BlockSums> BlockSums::make(const GenotypeSource& source,
                                           const std::vector<Column>& columns) {
  const std::size_t people = source.people().size();
  if (source.has_dosages()) return std::make_unique<DosageSums>(people, columns);
  return std::make_unique<PackedSums>(people, columns.size());
}

std::size_t BlockSums::swept(const GenotypeSource& source, const std::vector<Column>& columns) {
  if (!source.has_dosages()) return columns.size();
  const std::size_t people = source.people().size();
  return columns.size() - product_columns(people, columns, Digits::kTwo).size() -
         product_columns(people, columns, Digits::kSeven).size();
}

}  // namespace pgsbayes
