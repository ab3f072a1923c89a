#include <algorithm>
#include <cmath>

#include "model/draws.h"
#include "model/joint.h"
#include "r_glue.h"
#include "r_ld.h"

namespace {

// Puts a segment's draws on the scale of its weights: less the mean, times `scale`.
Rcpp::RawMatrix stored_draws(const pgsbayes::SegmentPosterior& posterior,
                             const std::vector<float>& z, const double* scale) {
  const std::size_t draws = posterior.draws.size() / z.size();
  const auto in_play = std::count_if(z.begin(), z.end(), [](float x) { return !std::isnan(x); });
  Rcpp::RawMatrix stored =
      Rcpp::no_init(static_cast<int>(draws * pgsbayes::kDrawBytes), static_cast<int>(in_play));
  std::uint8_t* out = stored.begin();
  for (std::size_t j = 0; j < z.size(); ++j) {
    if (std::isnan(z[j])) continue;
    for (std::size_t k = 0; k < draws; ++k, out += pgsbayes::kDrawBytes) {
      pgsbayes::store_draw(
          static_cast<float>((posterior.draws[k * z.size() + j] - posterior.mean[j]) * scale[j]),
          out);
    }
  }
  return stored;
}

void add_blends(const Rcpp::List& segments, std::vector<pgsbayes::Segment>& data,
                const pgsbayes::Workers& workers) {
  std::vector<pgsbayes::Consistency> checks;
  std::vector<std::vector<float>> noise;
  for (const Rcpp::List segment : segments) {
    checks.push_back(pgsbayes::as_consistency(data[checks.size()].band, segment));
    noise.push_back(segment["noise"]);
  }
  pgsbayes::parallel_for(data.size(), workers, [&](std::size_t s, std::size_t /*worker*/) {
    data[s].blend_of.assign(noise[s].size(), -1);
    for (std::size_t j = 0; j < noise[s].size(); ++j) {
      if (std::isnan(data[s].z[j]) || noise[s][j] == 0) continue;
      data[s].blend_of[j] = static_cast<std::int32_t>(data[s].blends.size());
      data[s].blends.push_back(checks[s].blend(j));
    }
  });
}

}  // namespace

// Segments, prior and options are lists with the fields of their types in model/joint.h. A segment
// also has `scale`, which turns u into a weight, and what as_consistency() takes.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_sample_joint(const Rcpp::List& segments, const Rcpp::List& prior,
                            const Rcpp::List& options, const Rcpp::List& workers) {
  std::vector<pgsbayes::Segment> data;
  for (const Rcpp::List segment : segments) {
    data.push_back({pgsbayes::as_band(segment["band"]), segment["z"], segment["unit"],
                    segment["log_het"], segment["slack"]});
  }
  add_blends(segments, data, pgsbayes::as_workers(workers));
  pgsbayes::JointPosterior posterior = pgsbayes::sample_joint(
      data,
      {prior["share"], prior["variance"], prior["alpha"], prior["learn_shares"], prior["alphas"],
       prior["alpha_log_prior"], prior["least_scale"]},
      {options["panel_noise"], options["burn_in"], options["sweeps"], options["draws"],
       options["seed"]},
      pgsbayes::as_workers(workers));

  using Rcpp::_;
  Rcpp::List results(segments.size());
  for (R_xlen_t s = 0; s < results.size(); ++s) {
    const pgsbayes::SegmentPosterior part = std::move(posterior.segments[s]);
    results[s] = Rcpp::List::create(
        _["mean"] = part.mean, _["sd"] = part.sd, _["kappa"] = part.kappa,
        _["inclusion"] = part.inclusion, _["positive"] = part.positive,
        _["marginal"] = part.marginal,
        _["draws"] = stored_draws(part, data[s].z, REAL(Rcpp::List(segments[s])["scale"])));
  }
  return Rcpp::List::create(
      _["segments"] = results, _["share"] = posterior.prior.share,
      _["variance"] = posterior.prior.variance, _["alpha"] = posterior.prior.alpha,
      _["explained"] = posterior.explained, _["agreement"] = posterior.agreement);
}
