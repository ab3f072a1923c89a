#include "genotypes/views/derived.h"

#include <algorithm>
#include <utility>

namespace pgsbayes {
namespace {

using SummedRows = std::vector<std::vector<std::uint32_t>>;

class DerivedReader final : public GenotypeReader {
 public:
  DerivedReader(const GenotypeSource& base, const SummedRows& summed)
      : GenotypeReader(base.people().size()),
        base_(base.reader()),
        summed_(summed),
        part_(people()) {}

  void read_dosages(std::uint32_t variant, double* dosages) override {
    std::fill_n(dosages, people(), 0);
    for (const std::uint32_t row : summed_[variant]) {
      base_->read_dosages(row, part_.data());
      // std::min() returns its first argument when that is NaN.
      for (std::size_t i = 0; i < people(); ++i) dosages[i] = std::min(dosages[i] + part_[i], 2.0);
    }
  }

  bool read_ploidy(std::uint32_t variant, std::uint8_t* ploidy) override {
    const std::vector<std::uint32_t>& rows = summed_[variant];
    return !rows.empty() && base_->read_ploidy(rows[0], ploidy);
  }

 private:
  std::unique_ptr<GenotypeReader> base_;
  const SummedRows& summed_;
  std::vector<double> part_;
};

class DerivedSource final : public GenotypeSource {
 public:
  DerivedSource(SourcePtr base, SummedRows summed, VariantTable variants)
      : base_(std::move(base)), summed_(std::move(summed)) {
    variants_ = std::move(variants);
    for (const std::string& chr : base_->variants().chr_names()) variants_.add_chromosome(chr);
    people_ = base_->people();
  }

  std::unique_ptr<GenotypeReader> reader() const override {
    return std::make_unique<DerivedReader>(*base_, summed_);
  }
  bool has_dosages() const override { return base_->has_dosages(); }

 private:
  SourcePtr base_;
  SummedRows summed_;
};

}  // namespace

SourcePtr derive_source(SourcePtr base, SummedRows summed, VariantTable variants) {
  return std::make_shared<DerivedSource>(std::move(base), std::move(summed), std::move(variants));
}

}  // namespace pgsbayes
