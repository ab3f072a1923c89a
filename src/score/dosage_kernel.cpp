#include "score/dosage_kernel.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "support/armadillo.h"
#include "support/cpu.h"

#ifdef PGSBAYES_X86
#include <immintrin.h>
#endif

namespace pgsbayes {
namespace {

using Dosages = std::vector<const double*>;
using Columns = std::vector<const DosageColumnTerms*>;

bool is_straight(const DosageColumnTerms* column) { return column->shape == Shape::kStraight; }

// The portable path, from person `first` on. The vector paths leave it their remainders.
void add_with_armadillo(const Dosages& dosages, const Columns& columns, std::size_t first,
                        std::size_t people) {
  if (first == people) return;
  for (const DosageColumnTerms* column : columns) {
    arma::vec sum(column->sums + first, people - first, false, true);
    sum += column->constant;
    for (std::size_t k = 0; k < dosages.size(); ++k) {
      const arma::vec d(const_cast<double*>(dosages[k]) + first, people - first, false, true);
      const double bend = column->bends[k];
      sum += column->slopes[k] * d;
      if (column->shape == Shape::kBent) sum += bend / 2 * (arma::abs(d - 1) + (d - 1));
      if (column->shape == Shape::kSquare) sum += bend / 2 * (d % (d - 1));
    }
  }
}

void list_missing_from(std::size_t first, const double* dosages, std::size_t people,
                       std::vector<std::uint32_t>& missing, DosageMoments& moments) {
  double sum = 0, squares = 0;
  for (std::size_t person = first; person < people; ++person) {
    if (std::isnan(dosages[person])) {
      missing.push_back(static_cast<std::uint32_t>(person));
      continue;
    }
    sum += dosages[person];
    squares += dosages[person] * dosages[person];
  }
  moments = {static_cast<double>(people - missing.size()), moments.sum + sum,
             moments.sum_squares + squares};
}

// d^2 - 2d is above 0 just where d is out of range, and a missing dosage makes the sum NaN.
template <typename Vector>
PGSBAYES_INLINE bool scan_dosages(const double* dosages, std::size_t people,
                                  DosageMoments& moments) {
  constexpr std::size_t kLanes = sizeof(Vector) / sizeof(double), kWays = 4;
  Vector sum[kWays] = {}, squares[kWays] = {}, excess[kWays] = {};
  const std::size_t whole = people - people % (kWays * kLanes);
  std::array<double, kWays * kLanes> rest{};
  for (std::size_t first = 0; first < people; first += kWays * kLanes) {
    const double* from = dosages + first;
    if (first == whole) {
      std::copy(from, dosages + people, rest.begin());
      from = rest.data();
    }
#pragma GCC unroll 4
    for (std::size_t v = 0; v < kWays; ++v) {
      Vector d;
      std::memcpy(&d, from + v * kLanes, sizeof d);
      sum[v] += d;
      squares[v] += d * d;
      const Vector outside = d * (d - 2);
      excess[v] = outside > excess[v] ? outside : excess[v];
    }
  }
#pragma GCC unroll 4
  for (std::size_t v = 1; v < kWays; ++v) {
    sum[0] += sum[v];
    squares[0] += squares[v];
    excess[0] += excess[v];
  }
  moments = {static_cast<double>(people), 0, 0};
  double outside = 0;
  for (std::size_t lane = 0; lane < kLanes; ++lane) {
    moments.sum += sum[0][lane];
    moments.sum_squares += squares[0][lane];
    outside += excess[0][lane];
  }
  return outside == 0 && !std::isnan(moments.sum);
}

PGSBAYES_AVX2 bool scan_avx2(const double* dosages, std::size_t people, DosageMoments& moments) {
  using Vector = double __attribute__((vector_size(32)));
  return scan_dosages<Vector>(dosages, people, moments);
}

PGSBAYES_AVX512 bool scan_avx512(const double* dosages, std::size_t people,
                                 DosageMoments& moments) {
  using Vector = double __attribute__((vector_size(64)));
  return scan_dosages<Vector>(dosages, people, moments);
}

#ifdef PGSBAYES_X86
// A tile of people in up to three columns fills the registers: 32 with AVX-512, and 16 with AVX2.
constexpr std::size_t kTileColumns = 3;
template <typename Vector>
constexpr std::size_t kTileVectors = sizeof(Vector) / 8;

template <typename Vector, Shape kShape, std::size_t kColumns>
PGSBAYES_INLINE void add_tile(const Dosages& dosages, const DosageColumnTerms* const* columns,
                              std::size_t first) {
  constexpr std::size_t kLanes = sizeof(Vector) / sizeof(double), kVectors = kTileVectors<Vector>;
  Vector totals[kColumns * kVectors];
#pragma GCC unroll 24
  for (std::size_t t = 0; t < kColumns * kVectors; ++t) {
    totals[t] = Vector{} + columns[t % kColumns]->constant;
    __builtin_prefetch(columns[t % kColumns]->sums + first + t / kColumns * kLanes);
  }
  for (std::size_t k = 0; k < dosages.size(); ++k) {
#pragma GCC unroll 24
    for (std::size_t t = 0; t < kColumns * kVectors; ++t) {
      const DosageColumnTerms& column = *columns[t % kColumns];
      Vector d;
      std::memcpy(&d, dosages[k] + first + t / kColumns * kLanes, sizeof d);
      totals[t] += column.slopes[k] * d;
      if (kShape == Shape::kBent) totals[t] += column.bends[k] * (d > 1 ? d - 1 : Vector{});
      if (kShape == Shape::kSquare) totals[t] += column.bends[k] / 2 * (d * (d - 1));
    }
  }
#pragma GCC unroll 24
  for (std::size_t t = 0; t < kColumns * kVectors; ++t) {
    double* const out = columns[t % kColumns]->sums + first + t / kColumns * kLanes;
    Vector sum;
    std::memcpy(&sum, out, sizeof sum);
    sum += totals[t];
    std::memcpy(out, &sum, sizeof sum);
  }
}

// Each tile of dosages serves every column while it is in cache. Returns the people done.
template <typename Vector>
PGSBAYES_INLINE std::size_t add_tiles(const Dosages& dosages, const Columns& columns,
                                      std::size_t people) {
  constexpr std::size_t kTile = kTileVectors<Vector> * sizeof(Vector) / sizeof(double);
  const auto straight =
      static_cast<std::size_t>(std::count_if(columns.begin(), columns.end(), is_straight));
  const std::size_t end = people - people % kTile, grouped = straight - straight % kTileColumns;
  for (std::size_t first = 0; first < end; first += kTile) {
    for (std::size_t c = 0; c < grouped; c += kTileColumns) {
      add_tile<Vector, Shape::kStraight, kTileColumns>(dosages, &columns[c], first);
    }
    for (std::size_t c = grouped; c < columns.size(); ++c) {
      const Shape shape = columns[c]->shape;
      if (shape == Shape::kStraight)
        add_tile<Vector, Shape::kStraight, 1>(dosages, &columns[c], first);
      if (shape == Shape::kBent) add_tile<Vector, Shape::kBent, 1>(dosages, &columns[c], first);
      if (shape == Shape::kSquare) add_tile<Vector, Shape::kSquare, 1>(dosages, &columns[c], first);
    }
  }
  return end;
}

PGSBAYES_AVX2 std::size_t add_avx2(const Dosages& dosages, const Columns& columns,
                                   std::size_t people) {
  using Vector = double __attribute__((vector_size(32)));
  return add_tiles<Vector>(dosages, columns, people);
}

PGSBAYES_AVX512 std::size_t add_avx512(const Dosages& dosages, const Columns& columns,
                                       std::size_t people) {
  using Vector = double __attribute__((vector_size(64)));
  return add_tiles<Vector>(dosages, columns, people);
}

PGSBAYES_AVX2 std::size_t list_missing_avx2(const double* dosages, std::size_t people,
                                            std::vector<std::uint32_t>& missing,
                                            DosageMoments& moments) {
  __m256d sum[2] = {}, squares[2] = {};
  std::size_t first = 0;
  for (; first + 64 <= people; first += 64) {
    std::uint64_t unknown = 0;
#pragma GCC unroll 16
    for (std::size_t v = 0; v < 16; ++v) {
      __m256d d = _mm256_loadu_pd(dosages + first + 4 * v);
      const __m256d is_nan = _mm256_cmp_pd(d, d, _CMP_UNORD_Q);
      unknown |= static_cast<std::uint64_t>(_mm256_movemask_pd(is_nan)) << (4 * v);
      d = _mm256_andnot_pd(is_nan, d);
      sum[v % 2] += d;
      squares[v % 2] += d * d;
    }
    for (; unknown != 0; unknown &= unknown - 1) {
      missing.push_back(static_cast<std::uint32_t>(first + __builtin_ctzll(unknown)));
    }
  }
  for (int lane = 0; lane < 4; ++lane) {
    moments.sum += sum[0][lane] + sum[1][lane];
    moments.sum_squares += squares[0][lane] + squares[1][lane];
  }
  return first;
}

// Lists the missing people without a branch for each, which would be mispredicted.
PGSBAYES_AVX512 std::size_t list_missing_avx512(const double* dosages, std::size_t people,
                                                std::vector<std::uint32_t>& missing,
                                                DosageMoments& moments) {
  constexpr std::size_t kStretch = 512;
  using Vector = double __attribute__((vector_size(64)));
  Vector sum[2] = {}, squares[2] = {};
  const __m512i lanes = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  const std::size_t end = people - people % 16;
  std::array<std::uint32_t, kStretch + 16> found{};
  for (std::size_t start = 0; start < end; start += kStretch) {
    std::size_t count = 0;
    for (std::size_t first = start; first < std::min(start + kStretch, end); first += 16) {
      unsigned unknown = 0;
#pragma GCC unroll 2
      for (std::size_t v = 0; v < 2; ++v) {
        const __m512d read = _mm512_loadu_pd(dosages + first + 8 * v);
        const __mmask8 is_known = _mm512_cmp_pd_mask(read, read, _CMP_ORD_Q);
        const Vector d = _mm512_maskz_mov_pd(is_known, read);
        unknown |= (~unsigned{is_known} & 0xFFU) << (8 * v);
        sum[v] += d;
        squares[v] += d * d;
      }
      const __m512i persons = _mm512_or_si512(lanes, _mm512_set1_epi32(static_cast<int>(first)));
      _mm512_storeu_si512(found.data() + count,
                          _mm512_maskz_compress_epi32(static_cast<__mmask16>(unknown), persons));
      count += __builtin_popcount(unknown);
    }
    missing.insert(missing.end(), found.data(), found.data() + count);
  }
  for (int lane = 0; lane < 8; ++lane) {
    moments.sum += sum[0][lane] + sum[1][lane];
    moments.sum_squares += squares[0][lane] + squares[1][lane];
  }
  return end;
}
#endif

}  // namespace

bool complete_moments(const double* dosages, std::size_t people, DosageMoments& moments) {
  if (simd() == Simd::kAvx512) return scan_avx512(dosages, people, moments);
  if (simd() == Simd::kAvx2) return scan_avx2(dosages, people, moments);
  using Vector = double __attribute__((vector_size(16)));
  return scan_dosages<Vector>(dosages, people, moments);
}

DosageMoments list_missing(const double* dosages, std::size_t people,
                           std::vector<std::uint32_t>& missing) {
  DosageMoments moments;
  std::size_t done = 0;
  missing.clear();
#ifdef PGSBAYES_X86
  if (simd() == Simd::kAvx2) done = list_missing_avx2(dosages, people, missing, moments);
  if (simd() == Simd::kAvx512) done = list_missing_avx512(dosages, people, missing, moments);
#endif
  list_missing_from(done, dosages, people, missing, moments);
  return moments;
}

void add_dosages(const Dosages& dosages, Columns& columns, std::size_t people) {
  std::partition(columns.begin(), columns.end(), is_straight);
  std::size_t done = 0;
#ifdef PGSBAYES_X86
  if (simd() == Simd::kAvx2) done = add_avx2(dosages, columns, people);
  if (simd() == Simd::kAvx512) done = add_avx512(dosages, columns, people);
#endif
  add_with_armadillo(dosages, columns, done, people);
}

}  // namespace pgsbayes
