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
  constexpr std::size_t kLanes = sizeof(Doubles) / sizeof(double);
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

// The running totals of some people in some columns, which stay in registers while the rows pass.
template <typename Doubles, std::size_t kVectors, Shape kShape, std::size_t kColumns>
class Patch {
 public:
  static PGSBAYES_INLINE void add(const std::vector<DosageRow>& rows, const Plan* plans,
                                  std::size_t first) {
    Totals totals;
#pragma GCC unroll 24
    for (std::size_t t = 0; t < kColumns * kVectors; ++t) {
      widen(plans[t % kColumns].sums + first + t / kColumns * kLanes, totals[t]);
      totals[t] += plans[t % kColumns].constant;
    }
    for (std::size_t k = 0; k < rows.size(); ++k) {
      const DosageRow& row = rows[k];
      if (!row.is_complete) {
        row.steps != nullptr ? add_row<true>(row.steps + first, row.unit, plans, k, totals)
                             : add_row<true>(row.dosages + first, row.unit, plans, k, totals);
      } else {
        row.steps != nullptr ? add_row<false>(row.steps + first, row.unit, plans, k, totals)
                             : add_row<false>(row.dosages + first, row.unit, plans, k, totals);
      }
    }
#pragma GCC unroll 24
    for (std::size_t t = 0; t < kColumns * kVectors; ++t) {
      const Doubles total = totals[t];
      std::memcpy(plans[t % kColumns].sums + first + t / kColumns * kLanes, &total, sizeof total);
    }
  }

 private:
  static constexpr std::size_t kLanes = sizeof(Doubles) / sizeof(double);
  using Totals = Doubles[kColumns * kVectors];

  template <bool kHasMissing, typename Cell>
  static PGSBAYES_INLINE void add_row(const Cell* cells, double unit, const Plan* plans,
                                      std::size_t k, Totals& totals) {
    __asm__("" : "+r"(cells));  // or GCC keeps an offset for each vector, and runs out of registers
#pragma GCC unroll 24
    for (std::size_t t = 0; t < kColumns * kVectors; ++t) {
      const Terms& terms = plans[t % kColumns].terms[k];
      Doubles x, term{};
      widen(cells + t / kColumns * kLanes, x);
      if (kShape == Shape::kStraight) term = terms.slope * x;
      if (kShape == Shape::kSquare) term = (terms.slope + terms.bend * x) * x;
      if (kShape == Shape::kBent) {
        const Doubles beyond = x * unit - 1;
        term = terms.slope * x + terms.bend * (beyond > 0 ? beyond : Doubles{});
      }
      // The comparison fails for a NaN too.
      totals[t] = !kHasMissing        ? totals[t] + term
                  : x < kMissingSteps ? totals[t] + term
                                      : totals[t] + terms.missing;
    }
  }
};

// Takes the columns with one shape from `plan` on, as many at once as the registers hold.
template <typename Doubles, std::size_t kVectors, Shape kShape, std::size_t kColumns>
PGSBAYES_INLINE void add_columns(const std::vector<DosageRow>& rows, const Plan*& plan,
                                 const Plan* end, std::size_t first) {
  for (; static_cast<std::size_t>(end - plan) >= kColumns && plan[kColumns - 1].shape == kShape;
       plan += kColumns) {
    Patch<Doubles, kVectors, kShape, kColumns>::add(rows, plan, first);
  }
  if constexpr (kColumns > 1)
    add_columns<Doubles, kVectors, kShape, kColumns - 1>(rows, plan, end, first);
}

// Each tile of people serves every column while it is in cache. Returns the people done.
template <typename Doubles, std::size_t kVectors>
PGSBAYES_INLINE std::size_t add_tiles(const std::vector<DosageRow>& rows,
                                      const std::vector<Plan>& plans, std::size_t first,
                                      std::size_t people) {
  constexpr std::size_t kTile = kVectors * sizeof(Doubles) / sizeof(double);
  constexpr bool kIsWide = kVectors > 1;
  for (; first + kTile <= people; first += kTile) {
    const Plan *plan = plans.data(), *end = plan + plans.size();
    add_columns<Doubles, kVectors, Shape::kStraight, kIsWide ? 3 : 1>(rows, plan, end, first);
    add_columns<Doubles, kVectors, Shape::kBent, 1>(rows, plan, end, first);
    add_columns<Doubles, kVectors, Shape::kSquare, 1>(rows, plan, end, first);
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
  sweep<4, 4>(rows, plans, people);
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
      const double bend = value[kTwo] - value[kOne] - slope,
                   missing = value[kMissing] - value[kZero];
      *terms++ = column.shape == Shape::kSquare
                     ? Terms{(slope - bend / 2) * unit, bend / 2 * unit * unit, missing}
                     : Terms{slope * unit, bend, missing};
      plan.constant += value[kZero];
    }
    plans_.push_back(plan);
  }
  if (simd() == Simd::kAvx512) return sweep_avx512(rows, plans_, people);
  if (simd() == Simd::kAvx2) return sweep_avx2(rows, plans_, people);
  sweep<2, 4>(rows, plans_, people);
}

}  // namespace pgsbayes
