#include "r_ld.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "ld/on_demand.h"
#include "ld/window.h"
#include "r_glue.h"
#include "support/cpu.h"
#include "support/error.h"

namespace pgsbayes {

StoredBand as_stored_band(const Rcpp::List& band) {
  const Rcpp::IntegerVector first = band["first"], end = band["end"];
  BandShape shape({first.begin(), first.end()}, {end.begin(), end.end()});
  if (band.containsElementNamed("restore")) {
    const Rcpp::XPtr<Correlations::Restore> restore = band["restore"];
    return {std::move(shape), band_on_demand(*restore.checked_get(), band["map"], band["file"])};
  }
  if (!band.containsElementNamed("values")) {
    const auto offset = static_cast<std::uint64_t>(Rcpp::as<double>(band["offset"]));
    return {std::move(shape),
            [path = Rcpp::as<std::string>(band["file"]), offset](
                const BandShape& own, std::size_t) { return map_band(own, path, offset); }};
  }
  const Rcpp::RawVector values = band["values"];
  if (shape.offset.back() * sizeof(std::int16_t) != static_cast<std::size_t>(values.size()))
    throw Error("The LD reference is damaged.");
  return {std::move(shape), [start = reinterpret_cast<const std::int16_t*>(values.begin())](
                                const BandShape& own, std::size_t) {
            return LoadedBand({own, start}, nullptr);
          }};
}

}  // namespace pgsbayes

// [[Rcpp::export(rng = false)]]
std::vector<float> cpp_band_times(const Rcpp::List& band, const std::vector<double>& x) {
  return pgsbayes::as_stored_band(band).load().band().times(x);
}

// [[Rcpp::export(rng = false)]]
bool cpp_counts_bits_quickly() { return pgsbayes::simd() == pgsbayes::Simd::kAvx512; }

// The partners in strong LD that some `rows` have within the narrowest window, the size of their
// `r`, and the first row of the `stretch` of that length.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_strong_pairs(const Rcpp::List& band, const Rcpp::IntegerVector& rows) {
  using namespace pgsbayes;
  const LoadedBand loaded = as_stored_band(band).load(kNarrowest);
  const int size = static_cast<int>(loaded.band().size()), reach = kNarrowest;
  std::vector<int> row, partner, stretch;
  std::vector<float> sizes;
  for (const std::uint32_t offset : as_offsets(rows, size)) {
    const int j = static_cast<int>(offset);
    for (int k = std::max(j - reach, 0); k < std::min(j + reach, size); ++k) {
      const float r = loaded.band().at(j, k);
      if (k == j || r * r <= kStrong) continue;
      row.push_back(j + 1);
      partner.push_back(k + 1);
      stretch.push_back(j - j % reach);
      sizes.push_back(std::abs(r));
    }
  }
  return Rcpp::List::create(Rcpp::_["row"] = row, Rcpp::_["partner"] = partner,
                            Rcpp::_["stretch"] = stretch, Rcpp::_["r"] = sizes);
}
