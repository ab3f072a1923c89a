#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "genotypes/source.h"
#include "support/parallel.h"

namespace pgsbayes {

// Column-major matrices, as R and Armadillo hold them.
using Columns = std::vector<double>;

// Some people's calls at some variants, packed in memory. Its products treat it as the matrix X of
// (dosage - center) * scale, a row for each variant, with 0 for a missing call.
class CallMatrix {
 public:
  CallMatrix(const GenotypeSource& source, const std::vector<std::uint32_t>& people,
             const std::vector<std::uint32_t>& variants, const Workers& workers);

  std::size_t people() const { return people_; }
  std::size_t variants() const { return moments_.size(); }
  const std::vector<DosageMoments>& moments() const { return moments_; }
  const std::uint8_t* calls(std::size_t variant) const {
    return by_variant_.data() + variant * packed_bytes(people_);
  }

  void standardize(std::vector<double> center, std::vector<double> scale);

  // X' * loadings: a row for each person.
  Columns sum_by_person(const double* loadings, std::size_t columns, const Workers& workers) const;

  // X * axes: a row for each variant. The first call makes a transposed copy of the calls.
  Columns sum_by_variant(const double* axes, std::size_t columns, const Workers& workers);

 private:
  void transpose(const Workers& workers);

  std::size_t people_;
  std::vector<std::uint8_t> by_variant_, by_person_;
  std::vector<DosageMoments> moments_;
  std::vector<double> center_, scale_;
};

}  // namespace pgsbayes
