#include <Rcpp.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "model/draws.h"
#include "support/error.h"

using pgsbayes::kDrawBytes;

namespace {

// The value of each stored draw, to the four digits that tell it from its neighbours.
const std::vector<double>& printed_draws() {
  static_assert(kDrawBytes == 2);
  static const std::vector<double> values = [] {
    std::vector<double> all(1 << 16);
    for (std::size_t code = 0; code < all.size(); ++code) {
      const std::array<std::uint8_t, 2> bytes{static_cast<std::uint8_t>(code >> 8),
                                              static_cast<std::uint8_t>(code)};
      all[code] = R::fprec(pgsbayes::load_draw(bytes.data()), 4);
    }
    return all;
  }();
  return values;
}

std::size_t offset_of(int position, R_xlen_t size) {
  if (position < 1 || position > size) throw pgsbayes::Error("A row has no posterior draws.");
  return static_cast<std::size_t>(position) - 1;
}

}  // namespace

// A vector for each draw, of the stored `variants`. A variant that is NA has zeros.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_draw_columns(const Rcpp::RawMatrix& stored, const Rcpp::IntegerVector& variants) {
  const std::vector<double>& printed = printed_draws();
  const std::size_t count = stored.nrow() / kDrawBytes;
  const int stored_variants = stored.ncol();
  Rcpp::List columns(count);
  std::vector<double*> out;
  for (auto column : columns) {
    Rcpp::NumericVector values(variants.size());
    column = values;
    out.push_back(values.begin());
  }
  for (R_xlen_t row = 0; row < variants.size(); ++row) {
    if (variants[row] == NA_INTEGER) continue;
    const Rbyte* in = RAW(stored) + offset_of(variants[row], stored_variants) * stored.nrow();
    for (std::size_t k = 0; k < count; ++k, in += kDrawBytes) {
      out[k][row] = printed[in[0] << 8 | in[1]];
    }
  }
  return columns;
}

// The reverse of cpp_draw_columns(), for these `rows` of the columns.
// [[Rcpp::export(rng = false)]]
Rcpp::RawMatrix cpp_stored_draws(const Rcpp::List& columns, const Rcpp::IntegerVector& rows) {
  const std::vector<Rcpp::NumericVector> draws(columns.begin(), columns.end());
  Rcpp::RawMatrix stored(static_cast<int>(draws.size() * kDrawBytes),
                         static_cast<int>(rows.size()));
  Rbyte* out = RAW(stored);
  for (const int row : rows) {
    for (const Rcpp::NumericVector& draw : draws) {
      pgsbayes::store_draw(static_cast<float>(draw.begin()[offset_of(row, draw.size())]), out);
      out += kDrawBytes;
    }
  }
  return stored;
}
