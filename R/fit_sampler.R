# The share of a score's variance that may be Monte Carlo error. Two seeds then give scores that
# correlate at about 1 less this.
monte_carlo_tolerance <- 0.003

# Samples the posterior of the `united` variants under all the `evidence`.
sample_posterior <- function(evidence, related, united, prior) {
  fitted <- united$fitted
  freq <- ancestry_frequencies(evidence[!related], fitted)
  spread <- effect_spread(evidence, related, fitted, freq)
  model <- joint_prior(prior, evidence, spread, united$table)
  scale <- z_scales(evidence)
  # Under a prior whose shape is given, the residuals would show its faults, and not the errors.
  learns_scale <- model$learn_odds & vapply(evidence, shows_scale, NA)
  draws <- draw_count(length(fitted))
  # Few variants say little about the prior, whose steps are then noisy, but cheap.
  options <- list(
    draws = draws, effort = (draws / draw_count(Inf))^2, tolerance = monte_carlo_tolerance,
    seed = random_seed(), scale = scale, learns_scale = learns_scale
  )
  regions <- sampler_regions(evidence, fitted, model$units, spread$log_het)
  sampled <- cpp_sample_joint(
    regions, model, model$units[!related], length(fitted), options, workers("Sampling")
  )
  sampled$genome_order <- c(stats::na.omit(collect(regions, "index")))
  check_bounded(evidence, sampled)
  studies <- describe_studies(evidence, related, sampled)
  fit <- joint_fit(prior, model, sampled, spread, studies)
  effects <- effect_correlations(model, sampled$parameters)
  fit <- add_study_records(fit, studies, effects, error_correlations(sampled, scale))
  check_studies(evidence, fit)

  first <- sampled$studies[[1]]
  columns <- list(
    kappa = sampled$kappa, weight = attr(first$draws, "weight") + 0, post_sd = first$post_sd,
    prob_positive = sampled$prob_positive, inclusion = if (model$point_mass) sampled$inclusion,
    marginal = first$marginal, draw = seq_along(fitted), freq = freq[[1]]
  )
  posterior <- new_posterior(
    Filter(Negate(is.null), columns), fit, first$draws,
    other_ancestries(sampled$studies, freq, studies)
  )
  restore_relatedness(posterior, evidence[[1]], fitted)
}

# What a prior starts from.
# * `log_het`, of each fitted variant, averaged over the trait's studies, less the `typical` one.
# * For each study: `se`, its typical scale; `signal`, the mean u^2 of a variant; `related`.
# * Whether effects are `per_sd`.
# * `strongest`, the study with most signal for its noise; that `noise`; and its `largest` z^2.
effect_spread <- function(evidence, related, fitted, freq) {
  hets <- Map(function(one, freq) {
    het <- if (all_missing(one$columns$het)) het_from_se(one$columns$scale) else one$columns$het
    het <- first_known(het[match(fitted, one$columns$united)], heterozygosity(freq))
    if (one$study$per_sd) rep(1, length(fitted)) else het
  }, evidence[!related], freq)
  log_het <- log(rowMeans(do.call(cbind, hets), na.rm = TRUE))
  each <- function(f) vapply(evidence, f, 0)
  noise <- z_scales(evidence)
  observed <- each(function(one) sum(!is.na(one$columns$z)))
  # A sum of squares has a standard error, below which signal cannot be told from none.
  signal <- pmax(each(function(one) one$signal), noise * sqrt(observed)) / observed
  peaks <- each(function(one) max(one$columns$z^2, na.rm = TRUE))
  strongest <- which.max(signal / noise)
  list(
    log_het = log_het - mean(log_het), typical = mean(log_het), related = related, signal = signal,
    per_sd = evidence[[1]]$study$per_sd,
    se = each(function(one) exp(mean(log(abs(one$columns$scale[!is.na(one$columns$z)]))))),
    strongest = strongest, noise = noise[[strongest]],
    largest = max(peaks / signal) * signal[[strongest]]
  )
}
