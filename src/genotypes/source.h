#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "genotypes/calls.h"
#include "genotypes/steps.h"
#include "genotypes/tables.h"

namespace pgsbayes {

// One thread's way into a source. Variants are rows of the source's table. They may be asked for
// in any order and more than once, though ascending order is the fast case. A format overrides
// the method that suits its data, and inherits the other as a conversion.
class GenotypeReader {
 public:
  explicit GenotypeReader(std::size_t people) : people_(people) {}
  virtual ~GenotypeReader() = default;

  // Writes packed_bytes(people) bytes for each variant, back to back.
  virtual void read_calls(const std::uint32_t* variants, std::size_t count, std::uint8_t* calls);

  // Writes each person's copies of the counted allele, from 0 to 2, or NaN where unknown.
  virtual void read_dosages(std::uint32_t variant, double* dosages);

  // As read_dosages(), in steps, and returns how many make a copy. Returns 0, with nothing written,
  // if the file's dosages are finer than that.
  virtual unsigned read_steps(std::uint32_t /*variant*/, Steps* /*steps*/) { return 0; }

  // Returns false unless the file stores the variant as at most `most` exceptions to a known call.
  virtual bool read_sparse(std::uint32_t /*variant*/, std::size_t /*most*/,
                           SparseCalls& /*calls*/) {
    return false;
  }

  // The dosages where they lie in memory, with their range unchecked, or null if they do not.
  virtual const double* stored_dosages(std::uint32_t /*variant*/) const { return nullptr; }

  // Writes the ploidy of each person's genotype, or returns false if the file does not give it.
  // Dosages are scaled to a ploidy of 2 whatever it is. Only X, Y and MT need have it, and it is 0
  // for a dosage that comes with no call.
  virtual bool read_ploidy(std::uint32_t variant, std::uint8_t* ploidy);

  std::size_t people() const { return people_; }

 private:
  std::size_t people_;
  std::vector<double> dosage_scratch_;
  std::vector<std::uint8_t> call_scratch_;
};

// A cohort's genotypes. Immutable once made, so any number of threads may read it at once.
class GenotypeSource {
 public:
  virtual ~GenotypeSource() = default;

  // A reader must not outlive its source.
  virtual std::unique_ptr<GenotypeReader> reader() const = 0;

  // Whether read_calls() would lose information.
  virtual bool has_dosages() const = 0;

  const VariantTable& variants() const { return variants_; }
  const PersonTable& people() const { return people_; }

 protected:
  VariantTable variants_;
  PersonTable people_;
};

using SourcePtr = std::shared_ptr<const GenotypeSource>;

}  // namespace pgsbayes
