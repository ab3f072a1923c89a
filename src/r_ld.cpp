#include "r_ld.h"

#include <utility>

#include "ld/on_demand.h"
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
