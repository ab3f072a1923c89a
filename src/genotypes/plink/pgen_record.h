#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "genotypes/calls.h"
#include "genotypes/io/bytes.h"
#include "genotypes/steps.h"
#include "genotypes/tables.h"

namespace pgsbayes {

// One variant record of a .pgen file. Its tracks lie one after another, so read_calls() comes
// first, and then either of the others. Calls have the codes of calls.h.
class PgenRecord {
 public:
  PgenRecord(std::uint8_t type, ByteCursor bytes, std::size_t people)
      : type_(type), bytes_(bytes), people_(people) {}

  // Whether the record holds only its differences from the last one that does not.
  static bool is_relative(std::uint8_t type) { return (type & 6) == 2; }
  static bool has_dosages(std::uint8_t type) { return (type & 0x60) != 0; }
  // Whether it has no more than phase and a list of those who differ from one homozygote.
  static bool is_sparse(std::uint8_t type) { return (type & 0x6D) == 4; }

  // For a sparse record, in place of the others. Returns false if it lists over `most` people.
  bool read_sparse(std::size_t most, SparseCalls& calls);

  // Counts all ALT alleles together. For a relative record, `calls` must hold its base.
  void read_calls(std::uint8_t* calls);
  // Turns the calls for all ALT alleles into those for one.
  void select_allele(const SiteIndex::Place& place, std::uint8_t* calls);
  // Overwrites the dosages of the people who have one stored.
  void read_steps(const std::uint8_t* calls, Steps* steps);

 private:
  template <bool kWithCodes, typename Use>
  void for_each_listed(Use use);
  void read_two_categories(std::uint8_t* calls);
  std::vector<std::uint32_t> read_patched(unsigned format, Call among, const std::uint8_t* calls);
  void skip_phase(const std::uint8_t* calls);

  std::uint8_t type_;
  ByteCursor bytes_;
  std::size_t people_;
};

}  // namespace pgsbayes
