#include "genotypes/derived.h"

#include <algorithm>
#include <utility>

namespace pgsbayes {
namespace {

class DerivedReader final : public GenotypeReader {
 public:
  DerivedReader(const GenotypeSource& base, const std::vector<Derivation>& derivations)
      : GenotypeReader(base.people().size()),
        base_(base.reader()),
        derivations_(derivations),
        part_(people()) {}

  void read_dosages(std::uint32_t variant, double* dosages) override {
    const Derivation& derivation = derivations_[variant];
    const double weight = derivation.sums ? 1 : 0;
    std::fill_n(dosages, people(), 0);
    for (const std::uint32_t row : derivation.rows) {
      base_->read_dosages(row, part_.data());
      // std::min() returns its first argument when that is NaN.
      for (std::size_t i = 0; i < people(); ++i)
        dosages[i] = std::min(dosages[i] + weight * part_[i], 2.0);
    }
  }

  bool read_ploidy(std::uint32_t variant, std::uint8_t* ploidy) override {
    const std::vector<std::uint32_t>& rows = derivations_[variant].rows;
    return !rows.empty() && base_->read_ploidy(rows[0], ploidy);
  }

 private:
  std::unique_ptr<GenotypeReader> base_;
  const std::vector<Derivation>& derivations_;
  std::vector<double> part_;
};

class DerivedSource final : public GenotypeSource {
 public:
  DerivedSource(SourcePtr base, std::vector<Derivation> derivations, VariantTable variants)
      : base_(std::move(base)), derivations_(std::move(derivations)) {
    variants_ = std::move(variants);
    for (const std::string& chr : base_->variants().chr_names()) variants_.add_chromosome(chr);
    people_ = base_->people();
  }

  std::unique_ptr<GenotypeReader> reader() const override {
    return std::make_unique<DerivedReader>(*base_, derivations_);
  }
  bool has_dosages() const override { return base_->has_dosages(); }

 private:
  SourcePtr base_;
  std::vector<Derivation> derivations_;
};

}  // namespace

SourcePtr derive_source(SourcePtr base, std::vector<Derivation> derivations,
                        VariantTable variants) {
  return std::make_shared<DerivedSource>(std::move(base), std::move(derivations),
                                         std::move(variants));
}

}  // namespace pgsbayes
