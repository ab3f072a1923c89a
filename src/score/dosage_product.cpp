#include "score/dosage_product.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <utility>

#include "support/parallel.h"

#ifdef PGSBAYES_X86
#include <immintrin.h>
#define PGSBAYES_VNNI __attribute__((target("avx2,fma,avx512f,avx512bw,avx512dq,avx512vnni")))
#endif

namespace pgsbayes {
namespace {

// A tile of words stays in the first cache while every column passes over it. One more row keeps
// the rows of successive tiles out of the same sets of the cache.
constexpr std::size_t kPeople = 64, kDepth = 128, kTileWords = kPeople * (kDepth + 1);
constexpr std::size_t kColumns = 6;  // at a time

// Both fit seven bits, so that a pair of products fits AVX2's 16.
constexpr double kStepsPerCopy = 63, kSlopeSteps = 127;

template <typename Number, std::size_t kLanes>
struct VectorOf {
  // NOLINTNEXTLINE(modernize-use-using): GCC ignores the attribute on an alias in a template.
  typedef Number Type __attribute__((vector_size(sizeof(Number) * kLanes)));
};

// One variant's dosages, and the row of the first tile that they go to.
struct Row {
  const double* dosages;
  std::size_t people;
  double mean;
  bool in_bytes;
  int shift;  // of its byte
  std::uint32_t* words;
};

template <std::size_t kLanes>
PGSBAYES_INLINE void store_row(const Row& row) {
  using Doubles = typename VectorOf<double, kLanes>::Type;
  using Floats = typename VectorOf<float, kLanes>::Type;
  using Integers = typename VectorOf<std::int32_t, kLanes>::Type;
  const auto [dosages, people, mean, in_bytes, shift, words] = row;
  std::array<double, kPeople> rest{};
  for (std::size_t first = 0; first < people; first += kPeople) {
    const double* from = dosages + first;
    if (first + kPeople > people) {
      std::copy(from, dosages + people, rest.begin());
      from = rest.data();
    }
    std::uint32_t* to = words + first / kPeople * kTileWords;
    __builtin_prefetch(to + (first + 4 * kPeople < people ? 4 * kTileWords : 0), 1);
#pragma GCC unroll 8
    for (std::size_t lane = 0; lane < kPeople; lane += kLanes) {
      Doubles d;
      std::memcpy(&d, from + lane, sizeof d);
      if (in_bytes) {
        Integers bytes{};
        if (shift > 0) std::memcpy(&bytes, to + lane, sizeof bytes);
        bytes |= __builtin_convertvector(d * kStepsPerCopy + 0.5, Integers) << shift;
        std::memcpy(to + lane, &bytes, sizeof bytes);
      } else {
        const Floats centred = __builtin_convertvector(d - mean, Floats);
        std::memcpy(to + lane, &centred, sizeof centred);
      }
    }
  }
}

// Each column's sums gain its constant, and its scale times its factors' product with the tiles.
struct Product {
  const std::uint32_t* tiles;
  const std::uint32_t* factors;  // by group of kColumns, word and column
  std::size_t people, depth, columns;
  double* const* sums;
  const double *scales, *constants;
};

// The ways to multiply: a `Vector` of totals, how many of them a column takes at once, and a step.
template <std::size_t kLanes, std::size_t kCount>
struct FloatStep {
  using Vector = typename VectorOf<float, kLanes>::Type;
  static constexpr std::size_t kVectors = kCount;
  static PGSBAYES_INLINE void add(Vector& total, const Vector& words, std::uint32_t word) {
    float factor = 0;
    std::memcpy(&factor, &word, sizeof factor);
    total += words * factor;
  }
};

#ifdef PGSBAYES_X86
struct Avx2ByteStep {
  using Vector = VectorOf<std::int32_t, 8>::Type;
  static constexpr std::size_t kVectors = 2;
  PGSBAYES_AVX2 static void add(Vector& total, const Vector& words, std::uint32_t word) {
    const __m256i pairs = _mm256_maddubs_epi16(reinterpret_cast<__m256i>(words),
                                               _mm256_set1_epi32(static_cast<int>(word)));
    total += reinterpret_cast<Vector>(_mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
  }
};

struct VnniByteStep {
  using Vector = VectorOf<std::int32_t, 16>::Type;
  static constexpr std::size_t kVectors = 4;
  PGSBAYES_VNNI static void add(Vector& total, const Vector& words, std::uint32_t word) {
    total = reinterpret_cast<Vector>(
        _mm512_dpbusd_epi32(reinterpret_cast<__m512i>(total), reinterpret_cast<__m512i>(words),
                            _mm512_set1_epi32(static_cast<int>(word))));
  }
};
#endif

template <typename Vector>
PGSBAYES_INLINE void add_to_sums(const Product& product, std::size_t column, std::size_t person,
                                 const Vector& total) {
  constexpr std::size_t kLanes = sizeof(Vector) / 4;
  using Doubles = typename VectorOf<double, kLanes>::Type;
  if (column >= product.columns || person >= product.people) return;
  Doubles values = __builtin_convertvector(total, Doubles) * product.scales[column];
  values += product.constants[column];
  double* const out = product.sums[column] + person;
  if (person + kLanes <= product.people) {
    Doubles sums;
    std::memcpy(&sums, out, sizeof sums);
    sums += values;
    std::memcpy(out, &sums, sizeof sums);
  } else {
    for (std::size_t lane = 0; person + lane < product.people; ++lane) out[lane] += values[lane];
  }
}

// As many people and columns as the registers hold.
template <typename Step>
PGSBAYES_INLINE void multiply_patch(const Product& product, std::size_t person,
                                    std::size_t column) {
  using Vector = typename Step::Vector;
  constexpr std::size_t kLanes = sizeof(Vector) / 4, kVectors = Step::kVectors;
  for (std::size_t c = column; c < std::min(column + kColumns, product.columns); ++c) {
    for (std::size_t p = person; p < std::min(person + kVectors * kLanes, product.people); p += 8) {
      __builtin_prefetch(product.sums[c] + p, 1);
    }
  }
  const std::uint32_t* words = product.tiles + person / kPeople * kTileWords + person % kPeople;
  const std::uint32_t* factors = product.factors + column * kDepth;
  Vector totals[kColumns * kVectors] = {};
  for (std::size_t k = 0; k < product.depth; ++k, words += kPeople, factors += kColumns) {
#pragma GCC unroll 24
    for (std::size_t t = 0; t < kColumns * kVectors; ++t) {
      Vector some;
      std::memcpy(&some, words + t % kVectors * kLanes, sizeof some);
      Step::add(totals[t], some, factors[t / kVectors]);
    }
  }
#pragma GCC unroll 24
  for (std::size_t t = 0; t < kColumns * kVectors; ++t) {
    const Vector total = totals[t];
    add_to_sums(product, column + t / kVectors, person + t % kVectors * kLanes, total);
  }
}

template <typename Step>
PGSBAYES_INLINE void multiply(const Product& product) {
  constexpr std::size_t kPatchPeople = Step::kVectors * sizeof(typename Step::Vector) / 4;
  for (std::size_t person = 0; person < product.people; person += kPatchPeople) {
    for (std::size_t column = 0; column < product.columns; column += kColumns) {
      multiply_patch<Step>(product, person, column);
    }
  }
}

#ifdef PGSBAYES_X86
PGSBAYES_AVX2 void store_avx2(const Row& row) { store_row<4>(row); }
PGSBAYES_AVX512 void store_avx512(const Row& row) { store_row<8>(row); }
PGSBAYES_AVX2 void floats_avx2(const Product& product) { multiply<FloatStep<8, 2>>(product); }
PGSBAYES_AVX512 void floats_avx512(const Product& product) { multiply<FloatStep<16, 4>>(product); }
__attribute__((flatten)) PGSBAYES_AVX2 void bytes_avx2(const Product& product) {
  multiply<Avx2ByteStep>(product);
}
__attribute__((flatten)) PGSBAYES_VNNI void bytes_vnni(const Product& product) {
  multiply<VnniByteStep>(product);
}
#endif

void multiply_on([[maybe_unused]] Simd path, [[maybe_unused]] bool in_bytes,
                 const Product& product) {
#ifdef PGSBAYES_X86
  if (in_bytes) {
    const bool has_vnni = path == Simd::kAvx512 && __builtin_cpu_supports("avx512vnni");
    return has_vnni ? bytes_vnni(product) : bytes_avx2(product);
  }
  if (path == Simd::kAvx512) return floats_avx512(product);
  if (path == Simd::kAvx2) return floats_avx2(product);
#endif
  multiply<FloatStep<4, 2>>(product);
}

std::uint32_t float_word(double value) {
  const auto rounded = static_cast<float>(value);
  std::uint32_t word = 0;
  std::memcpy(&word, &rounded, sizeof word);
  return word;
}

}  // namespace

DosageProduct::DosageProduct(std::size_t people, std::vector<double*> sums, Digits digits)
    : people_(people),
      sums_(std::move(sums)),
      simd_(simd()),
      in_bytes_(digits == Digits::kTwo && simd_ != Simd::kPortable),
      capacity_(in_bytes_ ? 4 * kDepth : kDepth),
      tiles_(ceil_div(people, kPeople) * kTileWords),
      factors_(ceil_div(sums_.size(), kColumns) * kColumns * kDepth),
      slopes_(sums_.size() * (capacity_ + 1)),
      means_(capacity_),
      scales_(sums_.size()),
      constants_(sums_.size()) {}

void DosageProduct::add(const double* dosages, double mean,
                        const std::vector<std::uint32_t>& missing,
                        const std::vector<CallValues>& values) {
  double steepest = 0, fill = mean;
  for (std::size_t column = 0; column < sums_.size(); ++column) {
    const CallValues& value = values[column];
    const double slope = value[kOne] - value[kZero];
    slopes_[column * (capacity_ + 1) + count_] = slope;
    constants_[column] += value[kZero] + slope * mean;
    if (!missing.empty() && std::abs(slope) > steepest) {
      steepest = std::abs(slope);
      fill = std::clamp((value[kMissing] - value[kZero]) / slope, 0.0, 2.0);
    }
  }
  means_[count_] = mean;
  store(dosages, mean);
  if (std::abs(fill - mean) > 1e-12) {
    for (const std::uint32_t person : missing) store_one(person, fill, mean);
  }
  if (++count_ == capacity_) finish();
}

void DosageProduct::store(const double* dosages, double mean) {
  const std::size_t word = in_bytes_ ? count_ / 4 : count_;
  const Row row{dosages,
                people_,
                mean,
                in_bytes_,
                static_cast<int>(count_ % 4 * 8),
                tiles_.data() + word * kPeople};
#ifdef PGSBAYES_X86
  if (simd_ == Simd::kAvx512) return store_avx512(row);
  if (simd_ == Simd::kAvx2) return store_avx2(row);
#endif
  store_row<2>(row);
}

void DosageProduct::store_one(std::size_t person, double dosage, double mean) {
  std::uint32_t* const words = tiles_.data() + person / kPeople * kTileWords + person % kPeople;
  if (!in_bytes_) {
    words[count_ * kPeople] = float_word(dosage - mean);
    return;
  }
  const std::size_t shift = count_ % 4 * 8;
  const auto steps = static_cast<std::uint32_t>(std::floor(dosage * kStepsPerCopy + 0.5));
  std::uint32_t& word = words[count_ / 4 * kPeople];
  word = (word & ~(0xFFU << shift)) | steps << shift;
}

void DosageProduct::encode_column(std::size_t column) {
  const double* const slopes = slopes_.data() + column * (capacity_ + 1);
  std::uint32_t* const words =
      factors_.data() + (column - column % kColumns) * kDepth + column % kColumns;
  double largest = 1e-300;
  for (std::size_t k = 0; k < count_; ++k) largest = std::max(largest, std::abs(slopes[k]));
  const double unit = in_bytes_ ? largest / kSlopeSteps : largest;
  scales_[column] = in_bytes_ ? unit / kStepsPerCopy : unit;
  for (std::size_t k = 0; k < count_; ++k) {
    const double factor = slopes[k] / unit;
    if (!in_bytes_) {
      // Products that underflow are slow, and add nothing.
      words[k * kColumns] = float_word(std::abs(factor) < 1e-20 ? 0 : factor);
      continue;
    }
    const int steps = static_cast<int>(factor + (kSlopeSteps + 1.5)) - 128;  // the nearest
    std::uint32_t& word = words[k / 4 * kColumns];
    word = (k % 4 == 0 ? 0 : word) | std::uint32_t{static_cast<std::uint8_t>(steps)} << k % 4 * 8;
    constants_[column] -= steps * unit * means_[k];  // bytes are not centred
  }
}

void DosageProduct::finish() {
  if (count_ == 0) return;
  for (std::size_t column = 0; column < sums_.size(); ++column) encode_column(column);
  const std::size_t depth = in_bytes_ ? ceil_div(count_, 4) : count_;
  multiply_on(simd_, in_bytes_,
              {tiles_.data(), factors_.data(), people_, depth, sums_.size(), sums_.data(),
               scales_.data(), constants_.data()});
  std::fill(constants_.begin(), constants_.end(), 0);
  count_ = 0;
}

}  // namespace pgsbayes
