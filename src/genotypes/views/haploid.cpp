#include "genotypes/views/haploid.h"

#include <algorithm>
#include <utility>

namespace pgsbayes {
namespace {

struct HaploidCells {
  std::vector<std::uint8_t> variants, people;
};

class HaploidReader final : public GenotypeReader {
 public:
  HaploidReader(const GenotypeSource& base, const HaploidCells& cells)
      : GenotypeReader(base.people().size()), base_(base.reader()), cells_(cells) {}

  void read_dosages(std::uint32_t variant, double* dosages) override {
    base_->read_dosages(variant, dosages);
    if (cells_.variants[variant] == 0) return;
    for (std::size_t i = 0; i < people(); ++i) {
      // std::min() returns its first argument when that is NaN.
      if (cells_.people[i] != 0) dosages[i] = std::min(2 * dosages[i], 2.0);
    }
  }

  bool read_ploidy(std::uint32_t variant, std::uint8_t* ploidy) override {
    return base_->read_ploidy(variant, ploidy);
  }

 private:
  std::unique_ptr<GenotypeReader> base_;
  const HaploidCells& cells_;
};

class HaploidSource final : public GenotypeSource {
 public:
  HaploidSource(SourcePtr base, HaploidCells cells)
      : base_(std::move(base)), cells_(std::move(cells)) {
    variants_ = base_->variants();
    people_ = base_->people();
  }

  std::unique_ptr<GenotypeReader> reader() const override {
    return std::make_unique<HaploidReader>(*base_, cells_);
  }
  bool has_dosages() const override { return base_->has_dosages(); }

 private:
  SourcePtr base_;
  HaploidCells cells_;
};

}  // namespace

SourcePtr mark_haploid(SourcePtr base, const std::vector<std::uint32_t>& rows,
                       std::vector<std::uint8_t> is_haploid) {
  HaploidCells cells{std::vector<std::uint8_t>(base->variants().size()), std::move(is_haploid)};
  cells.people.resize(base->people().size());
  for (const std::uint32_t row : rows) cells.variants[row] = 1;
  return std::make_shared<HaploidSource>(std::move(base), std::move(cells));
}

}  // namespace pgsbayes
