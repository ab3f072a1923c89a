#include "genotypes/genotype_order.h"

#include <algorithm>

namespace pgsbayes {

void GenotypeOrder::list(std::size_t ploidy, std::uint64_t most) {
  if (by_ploidy_.size() <= ploidy) by_ploidy_.resize(ploidy + 1);
  std::vector<std::uint8_t>& copies = by_ploidy_[ploidy];
  std::vector<std::uint32_t> genotype(ploidy);  // in ascending order
  while (copies.size() < most) {
    copies.push_back(std::count(genotype.begin(), genotype.end(), counted_));
    std::size_t k = 0;
    while (k < ploidy && genotype[k] == (k + 1 < ploidy ? genotype[k + 1] : alleles_ - 1)) ++k;
    if (k == ploidy) return;
    ++genotype[k];
    std::fill_n(genotype.begin(), k, 0);
  }
  copies.clear();
}

}  // namespace pgsbayes
