#include "score/block.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "support/armadillo.h"

namespace pgsbayes {
namespace {

class PackedSums final : public BlockSums {
 public:
  PackedSums(std::size_t people, std::size_t columns)
      : people_(people), sums_(people, columns), missing_(people) {}

  void add(GenotypeBlock& block, const std::vector<std::size_t>& members,
           const CallValues* values) override {
    rows_.clear();
    for (const std::size_t k : members) rows_.push_back(block.calls(k));
    sums_.add(rows_.data(), rows_.size(), values);
    rows_.clear();
    for (const std::size_t k : members) {
      if (block.moments(k).called < static_cast<double>(people_)) rows_.push_back(block.calls(k));
    }
    missing_.add(rows_.data(), rows_.size());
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
  std::size_t people_;
  CallSums sums_;
  MissingCounts missing_;
  std::vector<const std::uint8_t*> rows_;
};

class DosageSums final : public BlockSums {
 public:
  DosageSums(std::size_t people, std::vector<Shape> shapes)
      : shapes_(std::move(shapes)),
        sums_(people, shapes_.size(), arma::fill::zeros),
        missing_(people, arma::fill::zeros) {}

  void add(GenotypeBlock& block, const std::vector<std::size_t>& members,
           const CallValues* values) override {
    for (std::size_t column = 0; column < shapes_.size(); ++column) {
      arma::vec sum = sums_.unsafe_col(column);
      for (const std::size_t k : members) {
        const CallValues& value = *values++;
        add_variant(arma::vec(block.dosages(k), sums_.n_rows, false, true), value, shapes_[column],
                    sum);
        for (const std::uint32_t person : block.missing(k))
          sum[person] += value[kMissing] - value[kZero];
      }
    }
    for (const std::size_t k : members) {
      for (const std::uint32_t person : block.missing(k)) ++missing_[person];
    }
  }
  void absorb(BlockSums& other) override {
    auto& from = static_cast<DosageSums&>(other);
    sums_ += from.sums_;
    missing_ += from.missing_;
    from.sums_.zeros();
    from.missing_.zeros();
  }
  void copy_column(std::size_t column, double* out) const override {
    std::copy_n(sums_.colptr(column), sums_.n_rows, out);
  }
  void copy_missing(std::int32_t* out) const override {
    std::copy(missing_.begin(), missing_.end(), out);
  }

 private:
  static void add_variant(const arma::vec& dosage, const CallValues& value, Shape shape,
                          arma::vec& sum) {
    const double slope = value[kOne] - value[kZero];
    const double bend = value[kTwo] - value[kOne] - slope;
    if (slope != 0 || value[kZero] != 0) sum += value[kZero] + slope * dosage;
    if (shape == Shape::kBent) sum += bend / 2 * (arma::abs(dosage - 1) + (dosage - 1));
    if (shape == Shape::kSquare) sum += bend / 2 * (dosage % (dosage - 1));
  }

  std::vector<Shape> shapes_;
  arma::mat sums_;
  arma::Col<std::int32_t> missing_;
};

}  // namespace

GenotypeBlock::GenotypeBlock(const GenotypeSource& source, std::size_t capacity)
    : reader_(source.reader()),
      people_(source.people().size()),
      has_dosages_(source.has_dosages()),
      moments_(capacity),
      calls_(has_dosages_ ? 0 : capacity * packed_bytes(people_) + kTileBytes),
      dosages_(has_dosages_ ? capacity * people_ : 0),
      missing_(has_dosages_ ? capacity : 0) {}

std::size_t GenotypeBlock::capacity_for(const GenotypeSource& source, std::size_t columns) {
  constexpr std::size_t kCacheBytes = std::size_t{400} << 10;
  const std::size_t people = std::max<std::size_t>(source.people().size(), 1);
  if (source.has_dosages()) {
    return std::clamp<std::size_t>(kCacheBytes / (people * sizeof(double)), columns > 4 ? 8 : 1,
                                   256);
  }
  return std::clamp<std::size_t>(kCacheBytes / packed_bytes(people) / 32 * 32,
                                 columns > 4 ? 128 : 32, 256);
}

void GenotypeBlock::read(const std::uint32_t* variants, std::size_t count) {
  if (has_dosages_) {
    for (std::size_t k = 0; k < count; ++k) read_dosages(variants[k], k);
    return;
  }
  reader_->read_calls(variants, count, calls_.data());
  for (std::size_t k = 0; k < count; ++k) moments_[k] = call_moments(calls(k), people_);
}

void GenotypeBlock::read_dosages(std::uint32_t variant, std::size_t k) {
  arma::vec dosage(dosages(k), people_, false, true);
  reader_->read_dosages(variant, dosage.memptr());
  missing_[k].clear();
  for (std::uint32_t person = 0; person < people_; ++person) {
    if (!std::isnan(dosage[person])) continue;
    dosage[person] = 0;
    missing_[k].push_back(person);
  }
  moments_[k] = {static_cast<double>(people_ - missing_[k].size()), arma::accu(dosage),
                 arma::accu(arma::square(dosage))};
}

std::unique_ptr<BlockSums> BlockSums::make(const GenotypeSource& source,
                                           std::vector<Shape> shapes) {
  const std::size_t people = source.people().size();
  if (source.has_dosages()) return std::make_unique<DosageSums>(people, std::move(shapes));
  return std::make_unique<PackedSums>(people, shapes.size());
}

}  // namespace pgsbayes
