#include "score/dosage_product.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <utility>

#include "support/parallel.h"
#include "support/vectors.h"

namespace pgsbayes {
namespace {

// A tile of words stays in the first cache while every column passes over it. One more row keeps
// the rows of successive tiles out of the same sets of the cache.
constexpr std::size_t kPeople = 64, kDepth = 128, kTileWords = kPeople * (kDepth + 1);
constexpr std::size_t kColumns = 6;  // at a time

// These keep a pair of products within AVX2's 16 bits.
constexpr unsigned kBytesPerCopy = 64;
constexpr double kSlopeSteps = 127;

constexpr std::size_t kRowsAtOnce = 16;

// A row on its way into the tiles. `fill` is the cell of a missing genotype.
struct Entry {
  DosageRow row;
  double mean, fill;
};

template <typename Doubles, typename Cell>
PGSBAYES_INLINE void store_floats(const Cell* cells, const Entry& entry, std::size_t count,
                                  std::uint32_t* words) {
  constexpr std::size_t kLanes = sizeof(Doubles) / sizeof(double);
  const double mean = entry.mean, fill = entry.fill;
  std::size_t done = 0;
#pragma GCC unroll 4
  for (Doubles x; done + kLanes <= count; done += kLanes) {
    widen(cells + done, x);
    const auto centred = __builtin_convertvector((x < kMissingSteps ? x : fill) - mean,
                                                 typename VectorOf<float, kLanes>::Type);
    std::memcpy(words + done, &centred, sizeof centred);
  }
  for (; done < count; ++done) {
    const auto centred =
        static_cast<float>((cells[done] < kMissingSteps ? cells[done] : fill) - mean);
    std::memcpy(words + done, &centred, sizeof centred);
  }
}

// Gives each entry a row of each tile, from the row at `words` of the first.
template <std::size_t kLanes>
PGSBAYES_INLINE void store_floats(const Entry* entries, std::size_t count, std::size_t people,
                                  std::uint32_t* words) {
  using Doubles = typename VectorOf<double, kLanes>::Type;
  for (std::size_t first = 0; first < people; first += kPeople, words += kTileWords) {
    const std::size_t size = std::min(kPeople, people - first);
    for (std::size_t k = 0; k < count; ++k) {
      const Entry& entry = entries[k];
      std::uint32_t* const to = words + k * kPeople;
      for (std::size_t i = 0; first + kPeople < people && i < kPeople; i += 16) {
        __builtin_prefetch(to + kTileWords + i, 1);
      }
      entry.row.steps != nullptr
          ? store_floats<Doubles>(entry.row.steps + first, entry, size, to)
          : store_floats<Doubles>(entry.row.dosages + first, entry, size, to);
    }
  }
}

// A byte is (steps + half) * multiplier / 65536, which is exact for a call.
struct ByteScale {
  explicit ByteScale(double unit)
      : multiplier(static_cast<Steps>(std::lround(kBytesPerCopy * 65536 * unit))),
        half(static_cast<Steps>(32768 / multiplier)) {}
  Steps multiplier, half;
};

#ifdef PGSBAYES_X86
// As store_floats(), with four entries to a row. They must be in steps.
PGSBAYES_AVX2 void store_bytes(const Entry* entries, std::size_t count, std::size_t people,
                               std::uint32_t* words) {
  using Lanes = VectorOf<Steps, 16>::Type;
  struct Source {
    Lanes fill, half, multiplier;
    const Steps* steps;
  };
  std::array<Source, kRowsAtOnce> sources{};
  for (std::size_t k = 0; k < ceil_div(count, 4) * 4; ++k) {
    const Entry& entry = entries[std::min(k, count - 1)];
    const ByteScale scale(entry.row.unit);
    sources[k] = {Lanes{} + static_cast<Steps>(entry.fill), Lanes{} + scale.half,
                  Lanes{} + scale.multiplier, entry.row.steps};
  }
  for (std::size_t first = 0; first < people; first += kPeople, words += kTileWords) {
    for (std::size_t k = 0; k < count; k += 4) {
      std::uint32_t* const to = words + k / 4 * kPeople;
#pragma GCC unroll 4
      for (std::size_t i = 0; i < kPeople; i += 16) {
        if (first + 2 * kPeople < people) __builtin_prefetch(to + 2 * kTileWords + i, 1);
        Lanes bytes[4];
#pragma GCC unroll 4
        for (std::size_t j = 0; j < 4; ++j) {
          const Source& source = sources[k + j];
          Lanes steps;
          std::memcpy(&steps, source.steps + first + i, sizeof steps);
          steps = (steps == kMissingSteps ? source.fill : steps) + source.half;
          bytes[j] = reinterpret_cast<Lanes>(_mm256_mulhi_epu16(
              reinterpret_cast<__m256i>(steps), reinterpret_cast<__m256i>(source.multiplier)));
        }
        const auto low = reinterpret_cast<__m256i>(bytes[0] | bytes[1] << 8);
        const auto high = reinterpret_cast<__m256i>(bytes[2] | bytes[3] << 8);
        const __m256i a = _mm256_unpacklo_epi16(low, high), b = _mm256_unpackhi_epi16(low, high);
        auto* const out = reinterpret_cast<__m256i*>(to + i);
        _mm256_store_si256(out, _mm256_permute2x128_si256(a, b, 0x20));
        _mm256_store_si256(out + 1, _mm256_permute2x128_si256(a, b, 0x31));
      }
    }
  }
}

PGSBAYES_AVX2 void round_to_steps(const double* dosages, std::size_t people, Steps* steps) {
  using Doubles = VectorOf<double, 4>::Type;
  std::size_t done = 0;
  for (Doubles d; done + 4 <= people; done += 4) {
    widen(dosages + done, d);
    const __m128i rounded = _mm256_cvtpd_epi32(d >= 0 ? d * kMostStepsPerCopy : kMissingSteps);
    _mm_storel_epi64(reinterpret_cast<__m128i*>(steps + done), _mm_packus_epi32(rounded, rounded));
  }
  for (; done < people; ++done) {
    steps[done] =
        dosages[done] >= 0 ? static_cast<Steps>(dosages[done] * kMostStepsPerCopy) : kMissingSteps;
  }
}
#endif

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
  PGSBAYES_AVX512 static void add(Vector& total, const Vector& words, std::uint32_t word) {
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
  constexpr std::size_t kLineWords = 16;
  const std::size_t patches = kPeople / kPatchPeople * ceil_div(product.columns, kColumns);
  const std::size_t words = product.depth * kPeople,
                    lines_each = ceil_div(words / kLineWords, patches);
  for (std::size_t first = 0; first < product.people; first += kPeople) {
    const std::size_t end = std::min(first + kPeople, product.people);
    // Each patch asks for a part of the next tile, which would otherwise be waited for.
    const std::uint32_t* const next = product.tiles + (first / kPeople + 1) * kTileWords;
    std::size_t asked = end < product.people ? 0 : words;
    for (std::size_t person = first; person < end; person += kPatchPeople) {
      for (std::size_t column = 0; column < product.columns; column += kColumns) {
        for (std::size_t k = 0; k < lines_each && asked < words; ++k, asked += kLineWords) {
          __builtin_prefetch(next + asked, 0, 2);
        }
        multiply_patch<Step>(product, person, column);
      }
    }
  }
}

#ifdef PGSBAYES_X86
PGSBAYES_FLAT PGSBAYES_AVX2 void store_avx2(const Entry* entries, std::size_t count,
                                            std::size_t people, std::uint32_t* words) {
  store_floats<4>(entries, count, people, words);
}
PGSBAYES_FLAT PGSBAYES_AVX512 void store_avx512(const Entry* entries, std::size_t count,
                                                std::size_t people, std::uint32_t* words) {
  store_floats<8>(entries, count, people, words);
}
PGSBAYES_AVX2 void floats_avx2(const Product& product) { multiply<FloatStep<8, 2>>(product); }
PGSBAYES_AVX512 void floats_avx512(const Product& product) { multiply<FloatStep<16, 4>>(product); }
PGSBAYES_FLAT PGSBAYES_AVX2 void bytes_avx2(const Product& product) {
  multiply<Avx2ByteStep>(product);
}
PGSBAYES_FLAT PGSBAYES_AVX512 void bytes_avx512(const Product& product) {
  multiply<VnniByteStep>(product);
}
#endif

void store_on([[maybe_unused]] Simd path, [[maybe_unused]] bool in_bytes, const Entry* entries,
              std::size_t count, std::size_t people, std::uint32_t* words) {
#ifdef PGSBAYES_X86
  if (in_bytes) return store_bytes(entries, count, people, words);
  if (path == Simd::kAvx512) return store_avx512(entries, count, people, words);
  if (path == Simd::kAvx2) return store_avx2(entries, count, people, words);
#endif
  store_floats<2>(entries, count, people, words);
}

void multiply_on([[maybe_unused]] Simd path, [[maybe_unused]] bool in_bytes,
                 const Product& product) {
#ifdef PGSBAYES_X86
  if (in_bytes) return path == Simd::kAvx512 ? bytes_avx512(product) : bytes_avx2(product);
  if (path == Simd::kAvx512) return floats_avx512(product);
  if (path == Simd::kAvx2) return floats_avx2(product);
#endif
  multiply<FloatStep<4, 2>>(product);
}

// The dosage that the columns give to a missing genotype in row `k`.
double fill_of(const std::vector<SweptColumn>& columns, std::size_t k) {
  double steepest = 0, missing = 0;
  for (const SweptColumn& column : columns) {
    const CallValues& value = column.values[k];
    if (std::abs(value[kOne] - value[kZero]) <= std::abs(steepest)) continue;
    steepest = value[kOne] - value[kZero];
    missing = value[kMissing] - value[kZero];
  }
  return steepest == 0 ? 0 : std::clamp(missing / steepest, 0.0, 2.0);
}

}  // namespace

DosageProduct::DosageProduct(std::size_t people, std::size_t columns, Digits digits)
    : people_(people),
      simd_(simd()),
      in_bytes_(digits == Digits::kTwo && simd_ != Simd::kPortable),
      capacity_(in_bytes_ ? 4 * kDepth : kDepth),
      tiles_(ceil_div(people, kPeople) * kTileWords),
      factors_(ceil_div(columns, kColumns) * kColumns * kDepth),
      slopes_(columns * (capacity_ + 1)),
      means_(capacity_),
      sums_(columns),
      scales_(columns),
      constants_(columns) {}

void DosageProduct::add(const std::vector<DosageRow>& rows, const std::vector<double>& means,
                        const std::vector<SweptColumn>& columns) {
  for (std::size_t c = 0; c < columns.size(); ++c) sums_[c] = columns[c].sums;
  for (std::size_t first = 0; first < rows.size();) {
    const std::size_t count = std::min({rows.size() - first, capacity_ - count_, kRowsAtOnce});
    add_rows(rows.data(), means.data(), first, count, columns);
    first += count;
    if (count_ == capacity_) finish();
  }
}

void DosageProduct::add_rows(const DosageRow* rows, const double* means, std::size_t first,
                             std::size_t count, const std::vector<SweptColumn>& columns) {
  std::array<Entry, kRowsAtOnce> entries{};
  std::array<double, kRowsAtOnce> units{};  // the dosage of 1 in the tiles
  for (std::size_t k = 0; k < count; ++k) {
    DosageRow row = rows[first + k];
#ifdef PGSBAYES_X86
    if (in_bytes_ && row.steps == nullptr) {
      rounded_.resize(kRowsAtOnce * people_ + kStepPadding);
      round_to_steps(row.dosages, people_, &rounded_[k * people_]);
      row = {&rounded_[k * people_], nullptr, 1.0 / kMostStepsPerCopy, row.is_complete};
    }
#endif
    const double mean = means[first + k], fill = row.is_complete ? 0 : fill_of(columns, first + k);
    entries[k] = {row, mean / row.unit, fill / row.unit};
    units[k] = in_bytes_ ? 1.0 / kBytesPerCopy : row.unit;
    means_[count_ + k] = mean / units[k];
  }
  store_on(simd_, in_bytes_, entries.data(), count, people_,
           tiles_.data() + (in_bytes_ ? count_ / 4 : count_) * kPeople);
  // Bytes fill whole words, with slopes of 0 for the spare ones.
  const std::size_t filled = in_bytes_ ? ceil_div(count, 4) * 4 : count;
  for (std::size_t c = 0; c < columns.size(); ++c) {
    double* const slopes = slopes_.data() + c * (capacity_ + 1) + count_;
    double constant = 0;
    for (std::size_t k = 0; k < count; ++k) {
      const CallValues& value = columns[c].values[first + k];
      const double slope = value[kOne] - value[kZero];
      slopes[k] = slope * units[k];
      constant += value[kZero] + slope * means[first + k];
    }
    std::fill(slopes + count, slopes + filled, 0);
    constants_[c] += constant;
  }
  count_ += filled;
}

void DosageProduct::encode_column(std::size_t column) {
  const double* const slopes = slopes_.data() + column * (capacity_ + 1);
  std::uint32_t* const words =
      factors_.data() + (column - column % kColumns) * kDepth + column % kColumns;
  double largest = 1e-300;
  for (std::size_t k = 0; k < count_; ++k) largest = std::max(largest, std::abs(slopes[k]));
  scales_[column] = in_bytes_ ? largest / kSlopeSteps : largest;
  const double inverse = 1 / scales_[column];
  if (!in_bytes_) {
    for (std::size_t k = 0; k < count_; ++k) {
      // Products that underflow are slow, and add nothing.
      const double factor = slopes[k] * inverse;
      const auto rounded = static_cast<float>(std::abs(factor) < 1e-20 ? 0 : factor);
      std::memcpy(words + k * kColumns, &rounded, sizeof rounded);
    }
    return;
  }
  double mean = 0;  // bytes are not centred
  for (std::size_t k = 0; k < count_; k += 4) {
    std::array<std::int8_t, 4> steps{};
    double word_mean = 0;
#pragma GCC unroll 4
    for (std::size_t j = 0; j < 4; ++j) {
      const int nearest = static_cast<int>(slopes[k + j] * inverse + (kSlopeSteps + 1.5)) - 128;
      steps[j] = static_cast<std::int8_t>(nearest);
      word_mean += nearest * means_[k + j];
    }
    std::memcpy(words + k / 4 * kColumns, steps.data(), sizeof steps);
    mean += word_mean;
  }
  constants_[column] -= mean * scales_[column];
}

void DosageProduct::finish() {
  if (count_ == 0) return;
  for (std::size_t column = 0; column < sums_.size(); ++column) encode_column(column);
  const std::size_t depth = in_bytes_ ? count_ / 4 : count_;
  multiply_on(simd_, in_bytes_,
              {tiles_.data(), factors_.data(), people_, depth, sums_.size(), sums_.data(),
               scales_.data(), constants_.data()});
  std::fill(constants_.begin(), constants_.end(), 0);
  count_ = 0;
}

}  // namespace pgsbayes
