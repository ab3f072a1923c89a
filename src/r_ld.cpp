#include "r_ld.h"

#include <algorithm>

#include "ld/build.h"
#include "ld/select.h"
#include "ld/window.h"
#include "r_glue.h"
#include "support/error.h"

namespace pgsbayes {

CallMatrix read_call_matrix(SEXP source, const Rcpp::IntegerVector& people,
                            const Rcpp::IntegerVector& rows, const Workers& workers) {
  const GenotypeSource& genotypes = *as_source(source);
  return {genotypes, as_offsets(people, genotypes.people().size()),
          as_offsets(rows, genotypes.variants().size()), workers};
}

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

using pgsbayes::Panel;

// The LD among one chromosome's variants, which are in order of position. `outcome` is 1 for those
// in the band, 2 for those too rare and 3 for those thinned. The band also has its variants'
// `loadings` on the axes, and its `tapered_r2`.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_panel_band(SEXP source, const Rcpp::IntegerVector& people,
                          const Rcpp::IntegerVector& rows, const std::vector<int>& positions,
                          const std::vector<double>& axes, const std::vector<bool>& favoured,
                          double most_window, const Rcpp::List& workers) {
  const pgsbayes::Workers threads = pgsbayes::as_workers(workers);
  std::vector<pgsbayes::DosageMoments> moments;
  Panel panel = [&] {
    pgsbayes::CallMatrix calls = pgsbayes::read_call_matrix(source, people, rows, threads);
    moments = calls.moments();
    return Panel(calls, axes, threads);
  }();
  const pgsbayes::Selection selection =
      pgsbayes::select_variants(panel, moments, favoured, most_window, threads);
  Rcpp::IntegerVector outcome(rows.size());
  Rcpp::NumericVector freq(rows.size()), called(rows.size());
  for (R_xlen_t j = 0; j < rows.size(); ++j) {
    outcome[j] = static_cast<int>(selection.outcomes[j]);
    called[j] = moments[j].called;
    freq[j] = moments[j].sum / (2 * called[j]);
  }

  const std::vector<double> map =
      pgsbayes::window_map(selection.windows, pgsbayes::pick(positions, selection.kept));
  const pgsbayes::BandShape shape = pgsbayes::band_shape(map);
  std::int16_t* values = nullptr;
  Rcpp::List band = pgsbayes::new_band(shape, values);
  pgsbayes::fill_band(panel, map, shape, values, threads);
  Rcpp::NumericMatrix loadings(static_cast<int>(panel.size()), static_cast<int>(panel.axes()));
  for (std::size_t j = 0; j < panel.size(); ++j) {
    for (std::size_t axis = 0; axis < panel.axes(); ++axis)
      loadings(j, axis) = panel.loading(j, axis);
  }
  band["loadings"] = loadings;
  band["tapered_r2"] = pgsbayes::tapered_r2(panel, map);
  return Rcpp::List::create(Rcpp::_["band"] = band, Rcpp::_["outcome"] = outcome,
                            Rcpp::_["freq"] = freq, Rcpp::_["called"] = called);
}

// The correlations of the variants `rows` with those of them that are `probes`, a column for each.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_panel_correlations(SEXP source, const Rcpp::IntegerVector& people,
                                           const Rcpp::IntegerVector& rows,
                                           const Rcpp::IntegerVector& probes,
                                           const Rcpp::List& workers) {
  const pgsbayes::Workers threads = pgsbayes::as_workers(workers);
  pgsbayes::CallMatrix calls = pgsbayes::read_call_matrix(source, people, rows, threads);
  const Panel panel(calls, {}, threads);
  const std::vector<std::uint32_t> columns = pgsbayes::as_offsets(probes, panel.size());
  Rcpp::NumericMatrix correlations(static_cast<int>(panel.size()),
                                   static_cast<int>(columns.size()));
  double* out = correlations.begin();
  pgsbayes::parallel_for(columns.size(), threads, [&](std::size_t k, std::size_t /*worker*/) {
    std::vector<float> column(panel.tiles() * pgsbayes::kPanelLanes);
    panel.correlate(panel, columns[k], 0, panel.tiles(), column.data());
    std::copy_n(column.begin(), panel.size(), out + k * panel.size());
  });
  return correlations;
}

// [[Rcpp::export(rng = false)]]
std::vector<float> cpp_taper(std::vector<float> distances) {
  std::transform(distances.begin(), distances.end(), distances.begin(), pgsbayes::taper_at);
  return distances;
}
