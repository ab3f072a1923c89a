#include "genotypes/matrix.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>
#include <sstream>
#include <type_traits>
#include <utility>

#include "support/error.h"

namespace pgsbayes {
namespace {

constexpr int kMissingInteger = std::numeric_limits<int>::min();

void copy_dosages(const double* column, std::size_t people, double* dosages) {
  std::copy_n(column, people, dosages);
}

// The values are 0, 1, 2 and kMissingInteger, which the rotation makes 0, 2, 4 and 1.
void copy_dosages(const int* column, std::size_t people, double* dosages) {
  static constexpr std::array<double, 8> kDosage{0, kMissingDosage, 1, 0, 2};
  std::transform(column, column + people, dosages,
                 [](unsigned x) { return kDosage[(x << 1 | x >> 31) & 7]; });
}

// Not zero, for a number or in each lane of a vector, where it is out of range.
template <typename Value, typename Values>
auto is_outside(Values x) {
  if constexpr (std::is_same_v<Value, int>) {
    return ((x < 0) & (x != kMissingInteger)) | (x > 2);
  } else {
    return (x < 0) | (x > 2);
  }
}

template <typename Value>
const Value* find_outside(const Value* column, std::size_t people) {
  typedef Value Vector __attribute__((vector_size(16)));  // NOLINT: `using` would drop the size
  constexpr std::size_t kLanes = sizeof(Vector) / sizeof(Value);
  auto flagged = is_outside<Value>(Vector{});
  std::size_t done = 0;
  for (Vector x; done + kLanes <= people; done += kLanes) {
    std::memcpy(&x, column + done, sizeof x);
    flagged |= is_outside<Value>(x);
  }
  for (std::size_t lane = 0; lane < kLanes; ++lane) done = flagged[lane] != 0 ? 0 : done;
  return std::find_if(column + done, column + people, is_outside<Value, Value>);
}

class MatrixReader final : public GenotypeReader {
 public:
  MatrixReader(const std::vector<DosageColumn>& columns, std::size_t people)
      : GenotypeReader(people), columns_(columns) {}

  void read_dosages(std::uint32_t variant, double* dosages) override {
    std::visit([&](const auto* column) { copy_dosages(column, people(), dosages); },
               columns_[variant]);
  }

 private:
  const std::vector<DosageColumn>& columns_;
};

class MatrixSource final : public GenotypeSource {
 public:
  MatrixSource(std::vector<DosageColumn> columns, VariantTable variants, PersonTable people,
               const Workers& workers)
      : columns_(std::move(columns)) {
    variants_ = std::move(variants);
    people_ = std::move(people);
    people_.qualify_repeated_ids();
    const std::size_t step = ceil_div(std::size_t{1} << 20, people_.size() + 1);
    parallel_for(ceil_div(columns_.size(), step), workers, [&](std::size_t task, std::size_t) {
      for (std::size_t j = task * step; j < std::min(columns_.size(), (task + 1) * step); ++j) {
        std::visit([&](const auto* column) { check_range(column, j); }, columns_[j]);
      }
    });
  }

  std::unique_ptr<GenotypeReader> reader() const override {
    return std::make_unique<MatrixReader>(columns_, people_.size());
  }
  bool has_dosages() const override { return true; }

 private:
  template <typename Value>
  void check_range(const Value* column, std::size_t variant) const {
    const Value* const bad = find_outside(column, people_.size());
    if (bad == column + people_.size()) return;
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

SourcePtr open_matrix(std::vector<DosageColumn> columns, VariantTable variants, PersonTable people,
                      const Workers& workers) {
  return std::make_shared<MatrixSource>(std::move(columns), std::move(variants), std::move(people),
                                        workers);
}

}  // namespace pgsbayes
