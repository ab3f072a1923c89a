#include "genotypes/matrix.h"

#include <algorithm>
#include <limits>
#include <sstream>
#include <utility>

#include "support/error.h"

namespace pgsbayes {
namespace {

double as_dosage(double value) { return value; }

double as_dosage(int value) {
  return value == std::numeric_limits<int>::min() ? kMissingDosage : value;
}

class MatrixReader final : public GenotypeReader {
 public:
  MatrixReader(const std::vector<DosageColumn>& columns, std::size_t people)
      : GenotypeReader(people), columns_(columns) {}

  void read_dosages(std::uint32_t variant, double* dosages) override {
    const auto convert = [&](const auto* column) {
      std::transform(column, column + people(), dosages, [](auto x) { return as_dosage(x); });
    };
    std::visit(convert, columns_[variant]);
  }

 private:
  const std::vector<DosageColumn>& columns_;
};

class MatrixSource final : public GenotypeSource {
 public:
  MatrixSource(std::vector<DosageColumn> columns, VariantTable variants, PersonTable people)
      : columns_(std::move(columns)) {
    variants_ = std::move(variants);
    people_ = std::move(people);
    people_.qualify_repeated_ids();
    for (std::size_t j = 0; j < columns_.size(); ++j) {
      std::visit([&](const auto* column) { check_range(column, j); }, columns_[j]);
    }
  }

  std::unique_ptr<GenotypeReader> reader() const override {
    return std::make_unique<MatrixReader>(columns_, people_.size());
  }
  bool has_dosages() const override { return true; }

 private:
  template <typename Value>
  void check_range(const Value* column, std::size_t variant) const {
    const Value* const end = column + people_.size();
    const Value* const bad =
        std::find_if(column, end, [](Value x) { return as_dosage(x) < 0 || as_dosage(x) > 2; });
    if (bad == end) return;
    std::ostringstream message;
    message.precision(15);
    message << "Genotypes must be from 0 to 2, or NA if missing, but person " << bad - column + 1
            << " has " << *bad << " at variant " << variant + 1;
    if (!variants_.id(variant).empty()) message << " (" << variants_.id(variant) << ")";
    throw Error(message.str() + ".");
  }

  std::vector<DosageColumn> columns_;
};

}  // namespace

SourcePtr open_matrix(std::vector<DosageColumn> columns, VariantTable variants,
                      PersonTable people) {
  return std::make_shared<MatrixSource>(std::move(columns), std::move(variants), std::move(people));
}

}  // namespace pgsbayes
