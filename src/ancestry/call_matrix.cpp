#include "ancestry/call_matrix.h"

#include <algorithm>
#include <array>
#include <memory>
#include <numeric>
#include <utility>

#include "genotypes/chosen_calls.h"
#include "score/kernel.h"
#include "support/error.h"

namespace pgsbayes {
namespace {

constexpr std::size_t kKernelRows = 128;
constexpr std::size_t kTaskRows = 4 * kKernelRows;

// Transposes four bytes of four calls each.
std::uint32_t transpose_calls(std::uint32_t square) {
  std::uint32_t moved = (square ^ (square >> 6U)) & 0x00cc00ccU;
  square ^= moved ^ (moved << 6U);
  moved = (square ^ (square >> 12U)) & 0x0000f0f0U;
  return square ^ moved ^ (moved << 12U);
}

// For `rows` packed rows of `length` calls, adds up values_of(row, column) at each place in a row.
template <typename ValuesOf>
Columns sum_rows(const std::vector<std::uint8_t>& calls, std::size_t rows, std::size_t length,
                 std::size_t columns, const Workers& workers, const ValuesOf& values_of) {
  if (columns == 0) return {};
  const std::size_t tasks = ceil_div(rows, kTaskRows);
  std::vector<std::unique_ptr<CallSums>> partial(workers.threads);
  CallSums total(length, columns);
  const auto add = [&](std::size_t task, std::size_t worker) {
    if (!partial[worker]) partial[worker] = std::make_unique<CallSums>(length, columns);
    std::array<const std::uint8_t*, kKernelRows> starts{};
    std::vector<CallValues> values(kKernelRows * columns);
    const std::size_t end = std::min(rows, (task + 1) * kTaskRows);
    for (std::size_t first = task * kTaskRows; first < end; first += kKernelRows) {
      const std::size_t count = std::min(kKernelRows, end - first);
      for (std::size_t k = 0; k < count; ++k) {
        starts[k] = calls.data() + (first + k) * packed_bytes(length);
        for (std::size_t c = 0; c < columns; ++c) values[c * count + k] = values_of(first + k, c);
      }
      partial[worker]->add(starts.data(), count, values.data());
    }
  };
  parallel_ordered(tasks, workers, add,
                   [&](std::size_t, std::size_t worker) { total.absorb(*partial[worker]); });
  Columns sums(length * columns);
  for (std::size_t c = 0; c < columns; ++c) total.copy_column(c, sums.data() + c * length);
  return sums;
}

CallValues call_values(double zero, double per_copy, double missing) {
  CallValues values{};
  values[kZero] = zero;
  values[kOne] = zero + per_copy;
  values[kTwo] = zero + 2 * per_copy;
  values[kMissing] = missing;
  return values;
}

}  // namespace

CallMatrix::CallMatrix(const GenotypeSource& source, const std::vector<std::uint32_t>& people,
                       const std::vector<std::uint32_t>& variants, const Workers& workers)
    : people_(people.size()),
      by_variant_(variants.size() * packed_bytes(people_) + kTileBytes),
      moments_(variants.size()),
      center_(variants.size(), 0),
      scale_(variants.size(), 1) {
  const std::size_t bytes = packed_bytes(people_);
  read_chosen_calls(source, people, variants, workers, [&](std::size_t j, const auto* calls) {
    std::copy_n(calls, bytes, &by_variant_[j * bytes]);
    moments_[j] = call_moments(calls, people_);
  });
}

void CallMatrix::standardize(std::vector<double> center, std::vector<double> scale) {
  if (center.size() != variants() || scale.size() != variants()) {
    throw Error("Each variant needs one centre and one scale.");
  }
  center_ = std::move(center);
  scale_ = std::move(scale);
}

Columns CallMatrix::sum_by_person(const double* loadings, std::size_t columns,
                                  const Workers& workers) const {
  return sum_rows(by_variant_, variants(), people_, columns, workers,
                  [&](std::size_t variant, std::size_t column) {
                    const double weight = scale_[variant] * loadings[column * variants() + variant];
                    return call_values(-center_[variant] * weight, weight, 0);
                  });
}

// Here a row is a person, so a variant's centre cannot go into the values. It is taken off after,
// times the sum of the axis over those called, which takes more columns if any call is missing.
Columns CallMatrix::sum_by_variant(const double* axes, std::size_t columns,
                                   const Workers& workers) {
  if (by_person_.empty()) transpose(workers);
  const bool complete = std::all_of(moments_.begin(), moments_.end(), [&](const DosageMoments& m) {
    return m.called == static_cast<double>(people_);
  });
  Columns sums =
      sum_rows(by_person_, people_, variants(), complete ? columns : 2 * columns, workers,
               [&](std::size_t person, std::size_t column) {
                 const double value = axes[(column % columns) * people_ + person];
                 return column < columns ? call_values(0, value, 0) : call_values(value, 0, 0);
               });
  for (std::size_t c = 0; c < columns; ++c) {
    const double total = std::accumulate(axes + c * people_, axes + (c + 1) * people_, 0.0);
    for (std::size_t j = 0; j < variants(); ++j) {
      const double called = complete ? total : sums[(columns + c) * variants() + j];
      double& sum = sums[c * variants() + j];
      sum = (sum - center_[j] * called) * scale_[j];
    }
  }
  sums.resize(variants() * columns);
  return sums;
}

void CallMatrix::transpose(const Workers& workers) {
  constexpr std::size_t kStrip = 16;  // bytes of each variant that one task takes
  const std::size_t in_bytes = packed_bytes(people_), out_bytes = packed_bytes(variants());
  std::vector<std::uint8_t> out(4 * in_bytes * out_bytes + kTileBytes);
  parallel_for(ceil_div(in_bytes, kStrip), workers, [&](std::size_t task, std::size_t) {
    const std::size_t end = std::min(in_bytes, (task + 1) * kStrip);
    for (std::size_t quad = 0; quad < out_bytes; ++quad) {
      std::array<const std::uint8_t*, 4> rows{};
      for (std::size_t k = 0; k < 4; ++k) {
        rows[k] = by_variant_.data() + std::min(4 * quad + k, variants() - 1) * in_bytes;
      }
      for (std::size_t byte = task * kStrip; byte < end; ++byte) {
        std::uint32_t square = 0;
        for (std::size_t k = 0; k < 4; ++k) square |= std::uint32_t{rows[k][byte]} << (8 * k);
        square = transpose_calls(square);
        for (std::size_t k = 0; k < 4; ++k) {
          out[(4 * byte + k) * out_bytes + quad] = static_cast<std::uint8_t>(square >> (8 * k));
        }
      }
    }
  });
  by_person_ = std::move(out);
}

}  // namespace pgsbayes
