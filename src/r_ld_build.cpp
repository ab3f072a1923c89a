// Correlations live in R as an external pointer, from which bands are made.
#include <algorithm>
#include <memory>

#include "ld/build.h"
#include "ld/matrix.h"
#include "ld/panel.h"
#include "ld/thin.h"
#include "ld/window.h"
#include "r_glue.h"
#include "r_ld.h"
#include "support/error.h"

using namespace pgsbayes;

namespace {

// `owner` has the memory that they point into.
SEXP wrap_correlations(std::unique_ptr<Correlations> ld, SEXP owner) {
  return Rcpp::XPtr<Correlations>(ld.release(), true, R_NilValue, owner);
}

Correlations& as_correlations(SEXP pointer) {
  return *Rcpp::XPtr<Correlations>(pointer).checked_get();
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_open_panel(SEXP source, const Rcpp::IntegerVector& people,
                          const Rcpp::IntegerVector& rows, const std::vector<double>& axes,
                          const Rcpp::List& workers) {
  const GenotypeSource& genotypes = *as_source(source);
  auto panel = std::make_unique<Panel>(genotypes, as_offsets(people, genotypes.people().size()),
                                       as_offsets(rows, genotypes.variants().size()), axes,
                                       as_workers(workers));
  Rcpp::NumericVector freq(rows.size()), called(rows.size()), sd(rows.size());
  Rcpp::NumericMatrix loadings(static_cast<int>(rows.size()), static_cast<int>(panel->axes()));
  for (R_xlen_t j = 0; j < rows.size(); ++j) {
    called[j] = panel->moments(j).called;
    freq[j] = panel->moments(j).mean() / 2;
    sd[j] = panel->sd(j);
    for (std::size_t axis = 0; axis < panel->axes(); ++axis)
      loadings(j, axis) = panel->loading(j, axis);
  }
  const Rcpp::RObject pointer = wrap_correlations(std::move(panel), R_NilValue);
  return Rcpp::List::create(Rcpp::_["pointer"] = pointer, Rcpp::_["freq"] = freq,
                            Rcpp::_["called"] = called, Rcpp::_["sd"] = sd,
                            Rcpp::_["loadings"] = loadings);
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_open_envelope(const Rcpp::IntegerVector& first, const Rcpp::NumericVector& values) {
  using Row = MatrixRow<double, 1>;
  std::vector<Row> rows;
  R_xlen_t end = 0;
  for (int j = 0; j < first.size(); ++j) {
    const double* start = values.begin() + end;
    if (first[j] < (j > 0 ? first[j - 1] : 0) || first[j] > j ||
        j - first[j] >= values.size() - end)
      throw Error("The LD reference is damaged.");
    end += j - first[j] + 1;
    rows.push_back({static_cast<std::uint32_t>(j), static_cast<std::uint32_t>(first[j]), start});
  }
  return wrap_correlations(std::make_unique<MatrixCorrelations<Row>>(std::move(rows)), values);
}

// Bands in memory, as the blocks on the diagonal of one matrix.
// [[Rcpp::export(rng = false)]]
SEXP cpp_open_bands(const Rcpp::List& bands) {
  using Row = MatrixRow<std::int16_t, static_cast<int>(kBandOne)>;
  std::vector<Row> rows;
  for (const Rcpp::List stored : bands) {
    const Band band = as_stored_band(stored).load().band();
    const auto before = static_cast<std::uint32_t>(rows.size());
    for (std::uint32_t j = 0; j < band.size(); ++j)
      rows.push_back({before + j, before + band.shape.first[j], band.row(j)});
  }
  return wrap_correlations(std::make_unique<MatrixCorrelations<Row>>(std::move(rows)), bands);
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_subset_correlations(SEXP pointer, const Rcpp::IntegerVector& rows) {
  const Correlations& ld = as_correlations(pointer);
  return wrap_correlations(ld.subset(as_offsets(rows, ld.size())), R_ExternalPtrProtected(pointer));
}

// [[Rcpp::export(rng = false)]]
void cpp_keep_correlations(SEXP pointer, const Rcpp::IntegerVector& rows) {
  Correlations& ld = as_correlations(pointer);
  ld.keep(as_offsets(rows, ld.size()));
}

// R's collector cannot see their size, so they are freed on request.
// [[Rcpp::export(rng = false)]]
void cpp_close_correlations(SEXP pointer) { Rcpp::XPtr<Correlations>(pointer).release(); }

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_correlation_matrix(SEXP pointer, const Rcpp::IntegerVector& rows,
                                           const Rcpp::IntegerVector& columns) {
  const Correlations& ld = as_correlations(pointer);
  Indexes both = as_offsets(rows, ld.size());
  const std::size_t height = both.size(), width = columns.size(),
                    row_tiles = ceil_div(height, kTileSide);
  both.resize(row_tiles * kTileSide);
  for (const std::uint32_t column : as_offsets(columns, ld.size())) both.push_back(column);
  const std::unique_ptr<Correlations> part = ld.subset(both);
  Rcpp::NumericMatrix result(static_cast<int>(height), static_cast<int>(width));
  Tile tile;
  for (std::size_t left = 0; left < width; left += kTileSide) {
    for (std::size_t top = 0; top < height; top += kTileSide) {
      part->tile(row_tiles + left / kTileSide, top / kTileSide, tile);
      for (std::size_t k = 0; k < std::min(kTileSide, width - left); ++k)
        std::copy_n(&tile[k * kTileSide], std::min(kTileSide, height - top),
                    &result(top, left + k));
    }
    Rcpp::checkUserInterrupt();
  }
  return result;
}

// The correlations within each run of eight variants, a column for each run.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_run_correlations(SEXP pointer) {
  const Correlations& ld = as_correlations(pointer);
  Tile tile;
  Rcpp::NumericMatrix result(static_cast<int>(tile.size()), static_cast<int>(ld.tiles()));
  for (std::size_t run = 0; run < ld.tiles(); ++run) {
    ld.tile(run, run, tile);
    std::copy(tile.begin(), tile.end(), &result(0, run));
  }
  return result;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_window_map(SEXP pointer, const std::vector<float>& sd,
                          const std::vector<double>& positions, double noise,
                          const Rcpp::List& workers) {
  const Correlations& ld = as_correlations(pointer);
  const std::vector<double> map =
      window_map(ld, measure_windows(ld, sd, noise, as_workers(workers)), positions);
  return Rcpp::List::create(Rcpp::_["map"] = map,
                            Rcpp::_["tapered_r2"] = tapered_r2(ld, map, noise));
}

// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector cpp_thin_variants(SEXP pointer, float limit, const Rcpp::List& workers) {
  const Indexes kept = thin_variants(as_correlations(pointer), limit, as_workers(workers));
  return Rcpp::IntegerVector(kept.begin(), kept.end()) + 1;
}

// A pointer with which to have them again, or NULL.
// [[Rcpp::export(rng = false)]]
SEXP cpp_save_correlations(SEXP pointer, const std::string& file) {
  const Correlations::Restore restore = as_correlations(pointer).save(file);
  if (!restore) return R_NilValue;
  return Rcpp::XPtr<Correlations::Restore>(new Correlations::Restore(restore));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_band_shape(SEXP pointer, const std::vector<double>& map) {
  const BandShape shape = BandBuilder(as_correlations(pointer), map, 1).shape();
  return Rcpp::List::create(
      Rcpp::_["first"] = Rcpp::IntegerVector(shape.first.begin(), shape.first.end()),
      Rcpp::_["end"] = Rcpp::IntegerVector(shape.end.begin(), shape.end.end()));
}

// [[Rcpp::export(rng = false)]]
Rcpp::RawVector cpp_fill_band(SEXP pointer, const std::vector<double>& map, float shrink,
                              const Rcpp::List& workers) {
  const BandBuilder builder(as_correlations(pointer), map, shrink);
  auto bytes = large_vector<Rcpp::RawVector>(builder.shape().offset.back() * sizeof(std::int16_t));
  builder.fill(reinterpret_cast<std::int16_t*>(bytes.begin()), as_workers(workers));
  return bytes;
}

// [[Rcpp::export(rng = false)]]
void cpp_write_band(SEXP pointer, const std::vector<double>& map, float shrink,
                    const std::string& file, double offset, const Rcpp::List& workers) {
  BandBuilder(as_correlations(pointer), map, shrink)
      .write(file, static_cast<std::uint64_t>(offset), as_workers(workers));
}
