#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "support/parallel.h"

namespace pgsbayes {

// Variants are correlated this many at a time, with as many others.
constexpr std::size_t kTileSide = 8;

// The decay of LD is measured between blocks of this many neighbours.
constexpr std::size_t kBlock = 32;

// A square of correlations, row by row.
using Tile = std::array<float, kTileSide * kTileSide>;

using Indexes = std::vector<std::uint32_t>;

// The correlations among some variants, before any taper. Windows, thinning and bands are made from
// this alone, so genotypes and matrices are treated alike. Any number of threads may read it.
class Correlations {
 public:
  virtual ~Correlations() = default;

  virtual std::size_t size() const = 0;
  std::size_t tiles() const { return ceil_div(size(), kTileSide); }

  // Places past the last variant, and variants that do not vary, get 0. Exchanging `row` and
  // `column`, which count tiles, gives exactly the transpose.
  virtual void tile(std::size_t row, std::size_t column, Tile& out) const = 0;

  virtual std::unique_ptr<Correlations> subset(const Indexes& variants) const = 0;
  // Becomes the subset of some ascending variants.
  virtual void keep(const Indexes& variants) = 0;

  // The first variant whose correlation with this one was recorded. It never decreases.
  virtual std::size_t first_known(std::size_t /*variant*/) const { return 0; }

  // Saves what they are computed from to a file that exists, and gives a way to have them again.
  // Empty if that would be no smaller than a band.
  using Restore = std::function<std::unique_ptr<const Correlations>()>;
  virtual Restore save(const std::string& /*path*/) const { return {}; }
};

template <typename T>
std::vector<T> pick(const std::vector<T>& values, const Indexes& rows) {
  std::vector<T> picked;
  picked.reserve(rows.size());
  for (const std::uint32_t row : rows) picked.push_back(values[row]);
  return picked;
}

}  // namespace pgsbayes
