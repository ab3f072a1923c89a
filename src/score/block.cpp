#include "score/block.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "score/dosage_kernel.h"
#include "score/dosage_product.h"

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

class DosageSums final : public BlockSums {
 public:
  DosageSums(std::size_t people, const std::vector<Column>& columns)
      : people_(people),
        columns_(columns.size()),
        sums_(people * columns.size()),
        missing_(people) {
    std::vector<bool> is_swept(columns.size(), true);
    for (const Digits digits : {Digits::kTwo, Digits::kSeven}) {
      const std::vector<std::size_t> chosen = product_columns(people, columns, digits);
      for (const std::size_t column : chosen) is_swept[column] = false;
      if (!chosen.empty()) batches_.push_back({chosen, digits, std::nullopt});
    }
    for (std::size_t column = 0; column < columns.size(); ++column) {
      columns_[column].shape = columns[column].shape;
      columns_[column].sums = sums_.data() + column * people;
      if (is_swept[column]) swept_.push_back(column);
    }
  }

  void add(const GenotypeBlock& block, const std::vector<std::size_t>& members,
           const CallValues* values) override {
    for (Batch& batch : batches_) add_to_product(batch, block, members, values);
    dosages_.clear();
    for (const std::size_t k : members) dosages_.push_back(block.dosages(k));
    adding_.clear();
    for (const std::size_t c : swept_) {
      DosageColumnTerms& column = columns_[c];
      const CallValues* next = values + c * members.size();
      column.constant = 0;
      column.slopes.clear();
      column.bends.clear();
      bool adds = false;
      for (const std::size_t k : members) {
        const CallValues& value = *next++;
        column.constant += value[kZero];
        column.slopes.push_back(value[kOne] - value[kZero]);
        column.bends.push_back(value[kTwo] - value[kOne] - column.slopes.back());
        adds = adds || value[kZero] != 0 || value[kOne] != 0 || value[kTwo] != 0;
        if (!block.missing(k).empty()) correct_missing(block, k, value, column);
      }
      if (adds) adding_.push_back(&column);
    }
    add_dosages(dosages_, adding_, people_);
    for (const std::size_t k : members) {
      for (const std::uint32_t person : block.missing(k)) ++missing_[person];
    }
  }
  void finish() override {
    for (Batch& batch : batches_) {
      if (batch.product) batch.product->finish();
    }
  }
  void absorb(BlockSums& other) override {
    move_sums(static_cast<DosageSums&>(other).sums_, sums_);
    move_sums(static_cast<DosageSums&>(other).missing_, missing_);
  }
  void copy_column(std::size_t column, double* out) const override {
    std::copy_n(sums_.data() + column * people_, people_, out);
  }
  void copy_missing(std::int32_t* out) const override {
    std::copy(missing_.begin(), missing_.end(), out);
  }

 private:
  struct Batch {
    std::vector<std::size_t> columns;
    Digits digits;
    std::optional<DosageProduct> product;  // totals that only absorb others never need one
  };

  void add_to_product(Batch& batch, const GenotypeBlock& block,
                      const std::vector<std::size_t>& members, const CallValues* values) {
    if (!batch.product) {
      std::vector<double*> sums(batch.columns.size());
      for (std::size_t c = 0; c < sums.size(); ++c) sums[c] = columns_[batch.columns[c]].sums;
      batch.product.emplace(people_, std::move(sums), batch.digits);
    }
    for (std::size_t m = 0; m < members.size(); ++m) {
      variant_values_.clear();
      for (const std::size_t column : batch.columns) {
        variant_values_.push_back(values[column * members.size() + m]);
      }
      const std::size_t k = members[m];
      batch.product->add(block.dosages(k), block.moments(k).mean(), block.missing(k),
                         variant_values_);
    }
  }

  // For the column's last variant. A score usually wants just the mean that the block holds.
  static void correct_missing(const GenotypeBlock& block, std::size_t k, const CallValues& value,
                              DosageColumnTerms& column) {
    const double mean = block.moments(k).mean(), slope = column.slopes.back();
    const double added =
        value[kZero] + slope * mean + column.bends.back() * curve(column.shape, mean);
    const double lacking = value[kMissing] - added;
    if (std::abs(lacking) <= 1e-14 * std::abs(slope)) return;
    for (const std::uint32_t person : block.missing(k)) column.sums[person] += lacking;
  }

  std::size_t people_;
  std::vector<DosageColumnTerms> columns_;
  AlignedVector<double> sums_;
  std::vector<std::int32_t> missing_;
  std::vector<std::size_t> swept_;
  std::vector<Batch> batches_;
  std::vector<CallValues> variant_values_;
  std::vector<const double*> dosages_;
  std::vector<const DosageColumnTerms*> adding_;
};

}  // namespace

GenotypeBlock::GenotypeBlock(const GenotypeSource& source, std::size_t capacity)
    : people_(source.people().size()),
      has_dosages_(source.has_dosages()),
      moments_(capacity),
      calls_(has_dosages_ ? 0 : capacity * packed_bytes(people_) + kTileBytes),
      is_sparse_(capacity),
      sparse_(capacity),
      dosages_(has_dosages_ ? capacity : 0),
      copies_(dosages_.size()),
      missing_(dosages_.size()) {}

std::size_t GenotypeBlock::capacity_for(const GenotypeSource& source, std::size_t columns) {
  constexpr std::size_t kCacheBytes = std::size_t{400} << 10;
  const std::size_t people = std::max<std::size_t>(source.people().size(), 1);
  if (source.has_dosages()) {
    const std::size_t bytes = people * sizeof(double);
    const std::size_t least = std::clamp<std::size_t>(kMostBytes / bytes, 1, columns > 4 ? 48 : 2);
    return std::clamp<std::size_t>(kCacheBytes / bytes, least, 48);
  }
  // Powers of two would put the values of all columns in the same sets of the cache.
  if (columns > 16)
    return std::clamp<std::size_t>(kMostBytes / packed_bytes(people) / 96, 2, 10) * 96;
  return std::clamp<std::size_t>(kCacheBytes / packed_bytes(people) / 32 * 32,
                                 columns > 4 ? 128 : 32, 256);
}

std::size_t GenotypeBlock::widest_for(const GenotypeSource& source) {
  const std::size_t people = std::max<std::size_t>(source.people().size(), 1);
  const std::size_t bytes = source.has_dosages() ? people * sizeof(double) : packed_bytes(people);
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
  dosages_[k] = reader.stored_dosages(variant);
  missing_[k].clear();
  if (dosages_[k] != nullptr && complete_moments(dosages_[k], people_, moments_[k])) return;
  copies_[k].resize(people_);
  dosages_[k] = copies_[k].data();
  reader.read_dosages(variant, copies_[k].data());
  moments_[k] = list_missing(copies_[k].data(), people_, missing_[k]);
  const double mean = moments_[k].mean();
  for (const std::uint32_t person : missing_[k]) copies_[k][person] = mean;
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
