#include "genotypes/matrix/matrix.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <sstream>
#include <utility>

#include "support/cpu.h"
#include "support/error.h"

namespace pgsbayes {
namespace {

bool is_outside(double dosage) { return dosage < 0 || dosage > 2; }

// Copies, and returns whether all values are in range. A comparison with NaN is false.
template <typename Vector>
PGSBAYES_INLINE bool copy_by_vectors(const double* column, std::size_t people, double* dosages) {
  constexpr std::size_t kLanes = sizeof(Vector) / sizeof(double);
  Vector lowest{}, highest{};
  std::size_t done = 0;
  for (Vector x; done + kLanes <= people; done += kLanes) {
    std::memcpy(&x, column + done, sizeof x);
    std::memcpy(dosages + done, &x, sizeof x);
    lowest = x < lowest ? x : lowest;
    highest = x > highest ? x : highest;
  }
  std::copy(column + done, column + people, dosages + done);
  for (std::size_t lane = 0; lane < kLanes; ++lane) {
    if (is_outside(lowest[lane]) || is_outside(highest[lane])) return false;
  }
  return std::none_of(column + done, column + people, is_outside);
}

PGSBAYES_AVX512 bool copy_avx512(const double* column, std::size_t people, double* dosages) {
  using Vector = double __attribute__((vector_size(64)));
  return copy_by_vectors<Vector>(column, people, dosages);
}

PGSBAYES_AVX2 bool copy_avx2(const double* column, std::size_t people, double* dosages) {
  using Vector = double __attribute__((vector_size(32)));
  return copy_by_vectors<Vector>(column, people, dosages);
}

bool copy_dosages(const double* column, std::size_t people, double* dosages) {
  if (simd() == Simd::kAvx512) return copy_avx512(column, people, dosages);
  if (simd() == Simd::kAvx2) return copy_avx2(column, people, dosages);
  using Vector = double __attribute__((vector_size(16)));
  return copy_by_vectors<Vector>(column, people, dosages);
}

// Rotating the bits makes 0, 1, 2 and the missing value into 0, 2, 4 and 1.
bool copy_dosages(const int* column, std::size_t people, double* dosages) {
  static constexpr std::array<double, 6> kDosage{0, kMissingDosage, 1, -1, 2, -1};
  unsigned seen = 0;
  for (std::size_t i = 0; i < people; ++i) {
    const auto bits = static_cast<unsigned>(column[i]);
    const unsigned code = std::min(bits << 1 | bits >> 31, 5U);
    seen |= 1U << code;
    dosages[i] = kDosage[code];
  }
  return (seen & (1U << 3 | 1U << 5)) == 0;
}

class MatrixReader final : public GenotypeReader {
 public:
  MatrixReader(const std::vector<DosageColumn>& columns, const GenotypeSource& source)
      : GenotypeReader(source.people().size()), columns_(columns), variants_(source.variants()) {}

  void read_dosages(std::uint32_t variant, double* dosages) override {
    const auto read = [&](const auto* column) {
      if (copy_dosages(column, people(), dosages)) return;
      const std::size_t person = std::find_if(dosages, dosages + people(), is_outside) - dosages;
      refuse(column[person], person, variant);
    };
    std::visit(read, columns_[variant]);
  }

  const double* stored_dosages(std::uint32_t variant) const override {
    const auto* column = std::get_if<const double*>(&columns_[variant]);
    return column != nullptr ? *column : nullptr;
  }

 private:
  [[noreturn]] void refuse(double value, std::size_t person, std::size_t variant) const {
    std::ostringstream message;
    message.precision(15);
    message << "Genotypes must be from 0 to 2, or NA if missing, but person " << person + 1
            << " has " << value << " at variant " << variant + 1;
    if (!variants_.id(variant).empty()) message << " (" << variants_.id(variant) << ")";
    throw Error(message.str() + ".");
  }

  const std::vector<DosageColumn>& columns_;
  const VariantTable& variants_;
};

class MatrixSource final : public GenotypeSource {
 public:
  MatrixSource(std::vector<DosageColumn> columns, VariantTable variants, PersonTable people)
      : columns_(std::move(columns)) {
    variants_ = std::move(variants);
    people_ = std::move(people);
    people_.qualify_repeated_ids();
  }

  std::unique_ptr<GenotypeReader> reader() const override {
    return std::make_unique<MatrixReader>(columns_, *this);
  }
  bool has_dosages() const override { return true; }

 private:
  std::vector<DosageColumn> columns_;
};

}  // namespace

SourcePtr open_matrix(std::vector<DosageColumn> columns, VariantTable variants,
                      PersonTable people) {
  return std::make_shared<MatrixSource>(std::move(columns), std::move(variants), std::move(people));
}

}  // namespace pgsbayes
