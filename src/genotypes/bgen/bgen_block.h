#pragma once

#include <cstddef>
#include <cstdint>

#include "genotypes/io/bytes.h"
#include "genotypes/steps.h"
#include "genotypes/tables.h"

namespace pgsbayes {

// The probabilities of one variant, once decompressed, in BGEN 1.1.
void read_layout_1(ByteCursor block, std::size_t people, double* dosages);

// The same in BGEN 1.2 and 1.3.
class Layout2Block {
 public:
  Layout2Block(ByteCursor block, std::size_t people, const SiteIndex::Place& place);
  void read_dosages(double* dosages) const;
  // As GenotypeReader::read_steps(). Only the usual 8 bits are read so.
  unsigned read_steps(Steps* steps) const;
  void read_ploidy(std::uint8_t* ploidy) const;

 private:
  bool is_plain() const;
  template <typename Value>
  void mark_missing(Value* values, Value missing) const;
  template <typename Pair>
  void read_diploid(double* dosages, std::size_t done, Pair pair_of) const;
  std::size_t read_sixteen_bits(double* dosages) const;
  void read_any(double* dosages) const;

  std::size_t people_;
  SiteIndex::Place place_;
  const std::uint8_t* ploidy_;  // the top bit marks a missing genotype
  bool all_diploid_, phased_;
  unsigned width_;
  const std::uint8_t* values_;
  std::uint64_t value_bytes_;
};

}  // namespace pgsbayes
