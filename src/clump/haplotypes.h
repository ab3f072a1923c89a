#pragma once

namespace pgsbayes {

// Two variants in the people who are called at both.
struct GenotypePair {
  double people = 0;
  double first_sum = 0, second_sum = 0, products = 0;  // of dosages
  double double_heterozygotes = 0;
};

// The r2 of the likeliest haplotype frequencies under random mating; 0 if a variant does not vary.
double haplotype_r2(const GenotypePair& pair);

}  // namespace pgsbayes
