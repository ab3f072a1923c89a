#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "genotypes/source.h"
#include "score/dosage_kernel.h"
#include "score/terms.h"

namespace pgsbayes {

// A block of genotypes, as packed calls or as dosages.
class GenotypeBlock {
 public:
  GenotypeBlock(const GenotypeSource& source, std::size_t capacity);

  // A number of variants that stays in cache, yet repays one sweep over `columns` running sums.
  static std::size_t capacity_for(const GenotypeSource& source, std::size_t columns);

  // The most variants that a block may hold in all.
  static std::size_t widest_for(const GenotypeSource& source);

  // Fills the places from `at` on. Threads may fill different places at once.
  void read(GenotypeReader& reader, const std::uint32_t* variants, std::size_t count,
            std::size_t at = 0);

  const DosageMoments& moments(std::size_t k) const { return moments_[k]; }
  const std::uint8_t* calls(std::size_t k) const {
    return calls_.data() + k * packed_bytes(people_);
  }
  // Where this is not null, it stands in for calls().
  const SparseCalls* sparse(std::size_t k) const {
    return is_sparse_[k] != 0 ? &sparse_[k] : nullptr;
  }
  // Unless the row is complete, calls() has what pack_missing() makes of it.
  const DosageRow& dosages(std::size_t k) const { return dosages_[k]; }

 private:
  void read_calls(GenotypeReader& reader, const std::uint32_t* variants, std::size_t count,
                  std::size_t at);
  void read_dosages(GenotypeReader& reader, std::uint32_t variant, std::size_t k);

  std::size_t people_;
  bool has_dosages_;
  std::vector<DosageMoments> moments_;
  std::vector<std::uint8_t> calls_, is_sparse_;
  std::vector<SparseCalls> sparse_;
  std::vector<DosageRow> dosages_;  // in `steps_`, in `copies_`, or in the source itself
  std::vector<AlignedVector<Steps>> steps_;
  std::vector<AlignedVector<double>> copies_;
};

// Running sums for each person and column, with a count of missing genotypes.
class BlockSums {
 public:
  static std::unique_ptr<BlockSums> make(const GenotypeSource& source,
                                         const std::vector<Column>& columns);
  virtual ~BlockSums() = default;

  // The number of `columns` whose sums each call of add() sweeps over.
  static std::size_t swept(const GenotypeSource& source, const std::vector<Column>& columns);

  // Adds the block's variants `members`; values[column * members.size() + k] is for members[k].
  virtual void add(const GenotypeBlock& block, const std::vector<std::size_t>& members,
                   const CallValues* values) = 0;
  // Adds whatever add() has put off. The sums are right only after this.
  virtual void finish() {}
  // Adds the sums of `other`, made with the same arguments, and sets them to zero.
  virtual void absorb(BlockSums& other) = 0;
  virtual void copy_column(std::size_t column, double* out) const = 0;
  virtual void copy_missing(std::int32_t* out) const = 0;
};

}  // namespace pgsbayes
