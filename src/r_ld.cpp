#include "r_ld.h"

#include <algorithm>

#include "r_glue.h"
#include "support/error.h"

namespace pgsbayes {

Band as_band(const Rcpp::List& band) {
  const Rcpp::IntegerVector first = band["first"], end = band["end"];
  const Rcpp::RawVector values = band["values"];
  BandShape shape({first.begin(), first.end()}, {end.begin(), end.end()});
  if (shape.offset.back() * sizeof(std::int16_t) != static_cast<std::size_t>(values.size()))
    throw Error("The LD reference is damaged.");
  return {std::move(shape), reinterpret_cast<const std::int16_t*>(values.begin())};
}

StoredBand as_stored_band(const Rcpp::List& band) {
  if (band.containsElementNamed("values")) {
    Band held = as_band(band);
    return {std::move(held.shape), held.values};
  }
  const Rcpp::IntegerVector first = band["first"], end = band["end"];
  return {BandShape({first.begin(), first.end()}, {end.begin(), end.end()}),
          Rcpp::as<std::string>(band["file"]),
          static_cast<std::uint64_t>(Rcpp::as<double>(band["offset"]))};
}

Rcpp::List new_band(const BandShape& shape, std::int16_t*& values) {
  auto bytes = large_vector<Rcpp::RawVector>(shape.offset.back() * sizeof(std::int16_t));
  values = reinterpret_cast<std::int16_t*>(bytes.begin());
  return Rcpp::List::create(
      Rcpp::_["first"] = Rcpp::IntegerVector(shape.first.begin(), shape.first.end()),
      Rcpp::_["end"] = Rcpp::IntegerVector(shape.end.begin(), shape.end.end()),
      Rcpp::_["values"] = bytes);
}

}  // namespace pgsbayes

// [[Rcpp::export(rng = false)]]
std::vector<float> cpp_band_times(const Rcpp::List& band, const std::vector<double>& x) {
  return pgsbayes::as_stored_band(band).load().band().times(x);
}
