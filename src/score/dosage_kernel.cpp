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

// The portable path, from person `first` on. The vector paths leave it their remainders.
void add_with_armadillo(const std::vector<DosageColumnTerms>& columns, std::size_t first,
                        std::size_t people, double* sums) {
  if (first == people) return;
  for (const DosageColumnTerms& column : columns) {
    arma::vec sum(sums + first, people - first, false, true);
    sum += column.constant;
    for (const auto& [dosages, slope, bend] : column.terms) {
      const arma::vec d(const_cast<double*>(dosages) + first, people - first, false, true);
      sum += slope * d;
      if (column.shape == Shape::kBent) sum += bend / 2 * (arma::abs(d - 1) + (d - 1));
      if (column.shape == Shape::kSquare) sum += bend / 2 * (d % (d - 1));
    }
    sums += people;
  }
}

void take_missing_from(std::size_t first, double* dosages, std::size_t people,
                       std::vector<std::uint32_t>& missing, DosageMoments& moments) {
  double sum = 0, squares = 0;
  for (std::size_t person = first; person < people; ++person) {
    if (std::isnan(dosages[person])) {
      dosages[person] = 0;
      missing.push_back(static_cast<std::uint32_t>(person));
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
// A tile of people stays in registers while all of a column's terms are added to it.
constexpr std::size_t kTileVectors = 8;

template <typename Vector, Shape kShape>
PGSBAYES_INLINE void add_tile(const DosageColumnTerms& column, std::size_t first, double* sums) {
  constexpr std::size_t kLanes = sizeof(Vector) / sizeof(double);
  Vector totals[kTileVectors];
#pragma GCC unroll 8
  for (std::size_t v = 0; v < kTileVectors; ++v) {
    std::memcpy(&totals[v], sums + first + v * kLanes, sizeof(Vector));
    totals[v] += column.constant;
  }
  for (const auto& [dosages, slope, bend] : column.terms) {
#pragma GCC unroll 8
    for (std::size_t v = 0; v < kTileVectors; ++v) {
      Vector d;
      std::memcpy(&d, dosages + first + v * kLanes, sizeof d);
      totals[v] += slope * d;
      if (kShape == Shape::kBent) totals[v] += bend * (d > 1 ? d - 1 : Vector{});
      if (kShape == Shape::kSquare) totals[v] += bend / 2 * (d * (d - 1));
    }
  }
#pragma GCC unroll 8
  for (std::size_t v = 0; v < kTileVectors; ++v) {
    std::memcpy(sums + first + v * kLanes, &totals[v], sizeof(Vector));
  }
}

// Returns the number of people that it has done.
template <typename Vector>
PGSBAYES_INLINE std::size_t add_tiles(const std::vector<DosageColumnTerms>& columns,
                                      std::size_t people, double* sums) {
  constexpr std::size_t kTile = kTileVectors * sizeof(Vector) / sizeof(double);
  // Each stretch of dosages serves every column while it is in cache.
  constexpr std::size_t kStretch = 1024;
  const std::size_t end = people - people % kTile;
  for (std::size_t start = 0; start < end; start += kStretch) {
    double* sum = sums;
    for (const DosageColumnTerms& column : columns) {
      const bool adds = !column.terms.empty() || column.constant != 0;
      for (std::size_t first = start; adds && first < std::min(end, start + kStretch);
           first += kTile) {
        if (column.shape == Shape::kStraight)
          add_tile<Vector, Shape::kStraight>(column, first, sum);
        if (column.shape == Shape::kBent) add_tile<Vector, Shape::kBent>(column, first, sum);
        if (column.shape == Shape::kSquare) add_tile<Vector, Shape::kSquare>(column, first, sum);
      }
      sum += people;
    }
  }
  return end;
}

PGSBAYES_AVX2 std::size_t add_avx2(const std::vector<DosageColumnTerms>& columns,
                                   std::size_t people, double* sums) {
  using Vector = double __attribute__((vector_size(32)));
  return add_tiles<Vector>(columns, people, sums);
}

PGSBAYES_AVX512 std::size_t add_avx512(const std::vector<DosageColumnTerms>& columns,
                                       std::size_t people, double* sums) {
  using Vector = double __attribute__((vector_size(64)));
  return add_tiles<Vector>(columns, people, sums);
}

PGSBAYES_AVX2 std::size_t take_missing_avx2(double* dosages, std::size_t people,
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
      dosages[missing.back()] = 0;
    }
  }
  for (int lane = 0; lane < 4; ++lane) {
    moments.sum += sum[0][lane] + sum[1][lane];
    moments.sum_squares += squares[0][lane] + squares[1][lane];
  }
  return first;
}
#endif

}  // namespace

bool complete_moments(const double* dosages, std::size_t people, DosageMoments& moments) {
  if (simd() == Simd::kAvx512) return scan_avx512(dosages, people, moments);
  if (simd() == Simd::kAvx2) return scan_avx2(dosages, people, moments);
  using Vector = double __attribute__((vector_size(16)));
  return scan_dosages<Vector>(dosages, people, moments);
}

DosageMoments take_missing(double* dosages, std::size_t people,
                           std::vector<std::uint32_t>& missing) {
  DosageMoments moments;
  std::size_t done = 0;
  missing.clear();
#ifdef PGSBAYES_X86
  if (simd() != Simd::kPortable) done = take_missing_avx2(dosages, people, missing, moments);
#endif
  take_missing_from(done, dosages, people, missing, moments);
  return moments;
}

void add_dosages(const std::vector<DosageColumnTerms>& columns, std::size_t people, double* sums) {
  std::size_t done = 0;
#ifdef PGSBAYES_X86
  if (simd() == Simd::kAvx2) done = add_avx2(columns, people, sums);
  if (simd() == Simd::kAvx512) done = add_avx512(columns, people, sums);
#endif
  add_with_armadillo(columns, done, people, sums);
}

}  // namespace pgsbayes
