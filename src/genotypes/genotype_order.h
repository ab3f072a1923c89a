#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace pgsbayes {

// VCF and BGEN list the probabilities of unphased genotypes in one order: for three alleles and a
// ploidy of two, 00, 01, 11, 02, 12, 22.
class GenotypeOrder {
 public:
  static constexpr std::size_t kMostPloidy = 63;

  GenotypeOrder(std::uint32_t alleles, std::uint32_t counted)
      : alleles_(alleles), counted_(counted) {}

  // The copies of the counted allele in each genotype. Empty if there are over `most` genotypes,
  // which keeps a corrupt ploidy from filling the memory.
  const std::vector<std::uint8_t>& copies(std::size_t ploidy, std::uint64_t most) {
    if (ploidy >= by_ploidy_.size() || by_ploidy_[ploidy].empty()) list(ploidy, most);
    return by_ploidy_[ploidy];
  }

 private:
  void list(std::size_t ploidy, std::uint64_t most);

  std::uint32_t alleles_, counted_;
  std::vector<std::vector<std::uint8_t>> by_ploidy_;
};

}  // namespace pgsbayes
