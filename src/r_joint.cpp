#include <utility>
#include <vector>

#include "model/draws.h"
#include "model/joint.h"
#include "r_evidence.h"
#include "r_glue.h"
#include "r_ld.h"

namespace {

using Rcpp::_;

template <typename T>
std::vector<T> padded(std::vector<T> values, T filler) {
  values.resize(pgsbayes::ceil_div(values.size(), pgsbayes::kLanes) * pgsbayes::kLanes, filler);
  return values;
}

// R's positions as offsets, with -1 for NA.
std::vector<std::int32_t> offsets_or_none(const Rcpp::IntegerVector& positions) {
  std::vector<std::int32_t> offsets;
  for (const int position : positions)
    offsets.push_back(position == NA_INTEGER ? -1 : position - 1);
  return padded(std::move(offsets), -1);
}

std::vector<pgsbayes::Region> as_regions(const Rcpp::List& lists) {
  std::vector<pgsbayes::Region> regions;
  for (const Rcpp::List list : lists) {
    pgsbayes::Region& region = regions.emplace_back();
    region.index = offsets_or_none(list["index"]);
    region.log_het = padded<float>(list["log_het"], 0);
    for (const Rcpp::List block : Rcpp::List(list["studies"])) {
      pgsbayes::Evidence evidence(pgsbayes::as_stored_band(block["band"]), block["z"],
                                  {pgsbayes::as_null_covariance(block), block["ridge"],
                                   block["precision"], block["ld_score"]});
      region.studies.emplace_back(std::move(evidence), offsets_or_none(block["row"]),
                                  padded<float>(block["unit"], 0));
    }
  }
  return regions;
}

pgsbayes::PriorForm as_prior_form(const Rcpp::List& prior, std::size_t studies) {
  pgsbayes::PriorForm form{studies, prior["patterns"], prior["sizes"], prior["point_mass"], {}};
  if (!Rf_isNull(prior["annotations"])) {
    const Rcpp::List annotations = prior["annotations"];
    form.annotations = {static_cast<std::size_t>(Rf_nrows(annotations["values"])),
                        RAW(annotations["values"]), LOGICAL(annotations["known"]),
                        annotations["centre"], annotations["step"]};
  }
  return form;
}

}  // namespace

// `regions` and `prior` are as sampler_regions() and new_joint_prior() make them. The effects of
// the first studies are reported, times their `scales`.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_sample_joint(const Rcpp::List& regions, const Rcpp::List& prior,
                            const Rcpp::NumericVector& scales, int variants,
                            const Rcpp::List& options, const Rcpp::List& workers) {
  const pgsbayes::Workers team = pgsbayes::as_workers(workers);
  const std::vector<double> z_scales = options["scale"];
  const int studies = static_cast<int>(z_scales.size()), draws = options["draws"];
  pgsbayes::JointModel model{as_regions(regions),
                             as_prior_form(prior, studies),
                             {prior["mean"], prior["sd"], prior["pseudo_count"]},
                             z_scales,
                             options["learns_scale"]};
  model.hyperprior.annotations = model.form.annotations.count;

  Rcpp::NumericVector kappa(variants), inclusion(variants), positive(variants), before(variants);
  pgsbayes::PosteriorArrays out{
      {}, kappa.begin(), inclusion.begin(), positive.begin(), before.begin()};
  Rcpp::List reported(scales.size());
  for (R_xlen_t s = 0; s < scales.size(); ++s) {
    Rcpp::NumericVector mean(variants), sd(variants), marginal(variants);
    const int bytes = draws * static_cast<int>(pgsbayes::kDrawBytes);
    auto stored =
        pgsbayes::large_vector<Rcpp::RawVector>(static_cast<std::size_t>(bytes) * variants);
    stored.attr("dim") = Rcpp::IntegerVector{bytes, variants};
    stored.attr("weight") = mean;
    out.studies.push_back({scales[s], mean.begin(), sd.begin(), marginal.begin(), stored.begin()});
    reported[s] =
        Rcpp::List::create(_["post_sd"] = sd, _["marginal"] = marginal, _["draws"] = stored);
  }
  const pgsbayes::JointPosterior posterior = pgsbayes::sample_joint(
      model,
      {static_cast<std::size_t>(draws), options["effort"], options["tolerance"], options["seed"]},
      out, team);

  Rcpp::NumericMatrix slopes(studies, studies);
  for (int s = 0; s < studies; ++s) {
    for (int t = 0; t < s; ++t) slopes(s, t) = posterior.errors.slopes[s][t];
  }
  std::vector<double> explained, score, monte_carlo;
  for (const pgsbayes::Variances& one : posterior.variances) {
    explained.push_back(one.explained);
    score.push_back(one.score);
    monte_carlo.push_back(one.error_share());
  }
  return Rcpp::List::create(
      _["studies"] = reported, _["kappa"] = kappa, _["inclusion"] = inclusion,
      _["prob_positive"] = positive, _["prior_inclusion"] = before,
      _["parameters"] = posterior.parameters, _["prior_sd"] = posterior.prior_sd,
      _["noise"] = posterior.noise, _["error_slopes"] = slopes,
      _["shared_error"] = posterior.errors.explained, _["explained"] = explained,
      _["score"] = score, _["monte_carlo"] = monte_carlo);
}
