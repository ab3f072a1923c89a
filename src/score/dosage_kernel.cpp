#include "score/dosage_kernel.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "support/vectors.h"

namespace pgsbayes {
namespace {

using Plan = DosageSweep::Plan;
using Terms = DosageSweep::Terms;

// Returns the people done. A comparison with a missing dosage is false, and d^2 - 2d is above 0
// just where d is out of range.
template <typename Doubles, std::size_t kWays>
PGSBAYES_INLINE std::size_t scan_vectors(const double* dosages, std::size_t first,
                                         std::size_t people, DosageMoments& moments,
                                         double& outside) {
  constexpr std::size_t kLanes = kLanesOf<Doubles>;
  Doubles called[kWays] = {}, sum[kWays] = {}, squares[kWays] = {}, excess[kWays] = {};
  for (; first + kWays * kLanes <= people; first += kWays * kLanes) {
#pragma GCC unroll 4
    for (std::size_t v = 0; v < kWays; ++v) {
      Doubles d;
      widen(dosages + first + v * kLanes, d);
      const Doubles beyond = d * (d - 2);
      excess[v] = beyond > excess[v] ? beyond : excess[v];
      const Doubles known = d >= 0 ? d : Doubles{};
      called[v] += d >= 0 ? Doubles{} + 1 : Doubles{};
      sum[v] += known;
      squares[v] += known * known;
    }
  }
  const auto fold = [](Doubles(&ways)[kWays]) __attribute__((always_inline)) {
#pragma GCC unroll 4
    for (std::size_t v = 1; v < kWays; ++v) ways[0] += ways[v];
    std::array<double, kLanes> lanes{};
    std::memcpy(lanes.data(), &ways[0], sizeof lanes);
    double total = 0;
    for (const double lane : lanes) total += lane;
    return total;
  };
  moments = {moments.called + fold(called), moments.sum + fold(sum),
             moments.sum_squares + fold(squares)};
  outside += fold(excess);
  return first;
}

template <std::size_t kLanes>
PGSBAYES_INLINE bool scan(const double* dosages, std::size_t people, DosageMoments& moments) {
  using Doubles = typename VectorOf<double, kLanes>::Type;
  moments = {};
  double outside = 0;
  const std::size_t done = scan_vectors<Doubles, 2>(dosages, 0, people, moments, outside);
  scan_vectors<double, 1>(dosages, done, people, moments, outside);
  return outside == 0;
}

PGSBAYES_AVX2 bool scan_avx2(const double* dosages, std::size_t people, DosageMoments& moments) {
  return scan<4>(dosages, people, moments);
}

PGSBAYES_AVX512 bool scan_avx512(const double* dosages, std::size_t people,
                                 DosageMoments& moments) {
  return scan<8>(dosages, people, moments);
}

#ifdef PGSBAYES_X86
// The mask of a comparison has two bits for each cell. These two return the people done.
PGSBAYES_AVX2 std::size_t pack_missing_avx2(const Steps* steps, std::size_t people,
                                            std::uint8_t* calls) {
  std::size_t done = 0;
#pragma GCC unroll 4
  for (; done + 16 <= people; done += 16) {
    const __m256i some = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(steps + done));
    const int codes =
        _mm256_movemask_epi8(_mm256_cmpeq_epi16(some, _mm256_set1_epi16(-1))) & 0x55555555;
    std::memcpy(calls + done / 4, &codes, sizeof codes);
  }
  return done;
}

PGSBAYES_AVX2 std::size_t pack_missing_avx2(const double* dosages, std::size_t people,
                                            std::uint8_t* calls) {
  std::size_t done = 0;
#pragma GCC unroll 4
  for (; done + 4 <= people; done += 4) {
    const __m256d d = _mm256_loadu_pd(dosages + done);
    calls[done / 4] =
        _mm256_movemask_ps(_mm256_castpd_ps(_mm256_cmp_pd(d, d, _CMP_UNORD_Q))) & 0x55;
  }
  return done;
}
#endif

template <typename Cell>
void pack_missing(const Cell* cells, std::size_t people, std::uint8_t* calls) {
  std::size_t done = 0;
#ifdef PGSBAYES_X86
  if (simd() != Simd::kPortable) done = pack_missing_avx2(cells, people, calls);
#endif
  pack_calls(people - done, calls + done / 4, [rest = cells + done](std::size_t i) {
    return rest[i] < kMissingSteps ? kTwo : kMissing;
  });
}

// The running totals of some people in columns of these shapes, which stay in registers while the
// rows pass.
template <typename Doubles, std::size_t kVectors, Shape... kShapes>
class Patch {
 public:
  // Takes columns from `plan` on, for as long as they have the shapes.
  static PGSBAYES_INLINE void add(const std::vector<DosageRow>& rows, const Plan*& plan,
                                  const Plan* end, std::size_t first) {
    const auto has_shape = [](Shape shape, const Plan& next) { return next.shape == shape; };
    for (; static_cast<std::size_t>(end - plan) >= kColumns &&
           std::equal(kShape.begin(), kShape.end(), plan, has_shape);
         plan += kColumns) {
      add_once(rows, plan, first);
    }
  }

 private:
  static constexpr std::size_t kLanes = kLanesOf<Doubles>, kColumns = sizeof...(kShapes);
  static constexpr std::array<Shape, kColumns> kShape{kShapes...};
  using Totals = Doubles[kColumns * kVectors];

  static PGSBAYES_INLINE void add_once(const std::vector<DosageRow>& rows, const Plan* plans,
                                       std::size_t first) {
    Totals totals;
#pragma GCC unroll 24
    for (std::size_t t = 0; t < kColumns * kVectors; ++t) {
      totals[t] = Doubles{} + plans[t % kColumns].constant;
      __builtin_prefetch(plans[t % kColumns].sums + first + t / kColumns * kLanes, 1);
    }
    for (std::size_t k = 0; k < rows.size(); ++k) {
      const DosageRow& row = rows[k];
      if (row.is_complete) {
        row.steps != nullptr ? add_row<false>(row.steps + first, plans, k, totals)
                             : add_row<false>(row.dosages + first, plans, k, totals);
      } else {
        row.steps != nullptr ? add_row<true>(row.steps + first, plans, k, totals)
                             : add_row<true>(row.dosages + first, plans, k, totals);
      }
    }
#pragma GCC unroll 24
    for (std::size_t t = 0; t < kColumns * kVectors; ++t) {
      double* const out = plans[t % kColumns].sums + first + t / kColumns * kLanes;
      Doubles sum;
      widen(out, sum);
      sum += totals[t];
      std::memcpy(out, &sum, sizeof sum);
    }
  }

  template <bool kHasMissing, typename Cell>
  static PGSBAYES_INLINE void add_row(const Cell* cells, const Plan* plans, std::size_t k,
                                      Totals& totals) {
    __asm__("" : "+r"(cells));  // or GCC keeps an offset for each vector, and runs out of registers
#pragma GCC unroll 24
    for (std::size_t t = 0; t < kColumns * kVectors; ++t) {
      const Terms& terms = plans[t % kColumns].terms[k];
      Doubles x, total = totals[t];
      widen(cells + t / kColumns * kLanes, x);
      if (kShape[t % kColumns] == Shape::kSquare) {
        total += (terms.slope + terms.bend * x) * x;
      } else {
        total += terms.slope * x;
      }
      if (kShape[t % kColumns] == Shape::kBent) {
        const Doubles one = Doubles{} + terms.one;
        total += terms.bend * (x > one ? x : one);
      }
      // The comparison fails for a NaN too.
      totals[t] = !kHasMissing ? total : x < kMissingSteps ? total : totals[t] + terms.missing;
    }
  }
};

// Each tile of people serves every column while it is in cache. Returns the people done.
template <typename Doubles, std::size_t kVectors>
PGSBAYES_INLINE std::size_t add_tiles(const std::vector<DosageRow>& rows,
                                      const std::vector<Plan>& plans, std::size_t first,
                                      std::size_t people) {
  constexpr std::size_t kTile = kVectors * kLanesOf<Doubles>;
  constexpr Shape kStraight = Shape::kStraight;
  for (; first + kTile <= people; first += kTile) {
    const Plan *plan = plans.data(), *end = plan + plans.size();
    if constexpr (kVectors > 1) {
      // The last straight columns share their cells with a curved one, as those of a fit come.
      Patch<Doubles, kVectors, kStraight, kStraight, kStraight>::add(rows, plan, end, first);
      Patch<Doubles, kVectors, kStraight, kStraight, Shape::kBent>::add(rows, plan, end, first);
      Patch<Doubles, kVectors, kStraight, kStraight>::add(rows, plan, end, first);
      Patch<Doubles, kVectors, kStraight, Shape::kSquare>::add(rows, plan, end, first);
    }
    Patch<Doubles, kVectors, kStraight>::add(rows, plan, end, first);
    Patch<Doubles, kVectors, Shape::kBent>::add(rows, plan, end, first);
    Patch<Doubles, kVectors, Shape::kSquare>::add(rows, plan, end, first);
  }
  return first;
}

template <std::size_t kLanes, std::size_t kVectors>
PGSBAYES_INLINE void sweep(const std::vector<DosageRow>& rows, const std::vector<Plan>& plans,
                           std::size_t people) {
  using Doubles = typename VectorOf<double, kLanes>::Type;
  std::size_t done = add_tiles<Doubles, kVectors>(rows, plans, 0, people);
  done = add_tiles<Doubles, 1>(rows, plans, done, people);
  add_tiles<double, 1>(rows, plans, done, people);
}

PGSBAYES_FLAT PGSBAYES_AVX2 void sweep_avx2(const std::vector<DosageRow>& rows,
                                            const std::vector<Plan>& plans, std::size_t people) {
  sweep<4, 3>(rows, plans, people);
}

PGSBAYES_FLAT PGSBAYES_AVX512 void sweep_avx512(const std::vector<DosageRow>& rows,
                                                const std::vector<Plan>& plans,
                                                std::size_t people) {
  sweep<8, 8>(rows, plans, people);
}

}  // namespace

bool scan_dosages(const double* dosages, std::size_t people, DosageMoments& moments) {
  if (simd() == Simd::kAvx512) return scan_avx512(dosages, people, moments);
  if (simd() == Simd::kAvx2) return scan_avx2(dosages, people, moments);
  return scan<2>(dosages, people, moments);
}

void pack_missing(const DosageRow& row, std::size_t people, std::uint8_t* calls) {
  row.steps != nullptr ? pack_missing(row.steps, people, calls)
                       : pack_missing(row.dosages, people, calls);
}

void DosageSweep::add(const std::vector<DosageRow>& rows, const std::vector<SweptColumn>& columns,
                      std::size_t people) {
  if (columns.empty()) return;
  terms_.resize(rows.size() * columns.size());
  plans_.clear();
  Terms* terms = terms_.data();
  for (const SweptColumn& column : columns) {
    Plan plan{column.shape, 0, terms, column.sums};
    for (std::size_t k = 0; k < rows.size(); ++k) {
      const CallValues& value = column.values[k];
      const double unit = rows[k].unit, slope = value[kOne] - value[kZero];
      const double bend = value[kTwo] - value[kOne] - slope;
      const double constant = value[kZero] - (column.shape == Shape::kBent ? bend : 0);
      const double missing = value[kMissing] - constant;
      *terms++ = column.shape == Shape::kSquare
                     ? Terms{(slope - bend / 2) * unit, bend / 2 * unit * unit, 0, missing}
                     : Terms{slope * unit, bend * unit, 1 / unit, missing};
      plan.constant += constant;
    }
    plans_.push_back(plan);
  }
  if (simd() == Simd::kAvx512) return sweep_avx512(rows, plans_, people);
  if (simd() == Simd::kAvx2) return sweep_avx2(rows, plans_, people);
  sweep<2, 3>(rows, plans_, people);
}

}  // namespace pgsbayes
