#' The mixture prior
#'
#' Takes each effect to be exactly zero, or to come from one of a few normal distributions of
#' increasing width. Their shares are learned from the GWAS, and so is `alpha`, the power of
#' \eqn{2f(1 - f)} in the variance of an effect. There is nothing to tune, and no sample size is
#' needed. It suits sparse and highly polygenic traits alike.
#'
#' Without frequencies, \eqn{1/se^2} stands in for \eqn{2f(1 - f)}. If the table holds only
#' significant hits, the likelihood is that of estimates truncated at the smallest |z|.
#'
#' `coef()` of the weights gives `polygenicity`, the share of variants with an effect; `alpha`; and,
#' where the sample size is known, `heritability`. That is on the scale of the GWAS's own outcome:
#' for a disease, of case status in a sample like the GWAS's, and not of liability. Data say little
#' about effects too small to detect, so polygenicity is only a rough guide. The weights have a
#' column `inclusion`, each variant's posterior probability of an effect, and their interval is the
#' posterior mean plus or minus a multiple of the posterior SD.
#'
#' @section Annotations:
#' With `ld`, each annotation's enrichment is learned: the factor by which having it, or one SD more
#' of a continuous one, multiplies the odds of an effect when the others are held fixed. Useless
#' ones are shrunk to 1, and a variant with no annotation gets the average prior. `coef()` gives the
#' enrichments by name, `summary()` their intervals, and `plot(x, "enrichment")` draws them.
#'
#' @param annotations A data frame or files; see [annotation_files].
#' @return A prior, for [pgs_weights()] and [pgs()].
#' @seealso [prior_normal()], and [pgs_model] for the model under LD.
#' @examples
#' set.seed(1)
#' effect <- rnorm(2000, sd = 0.1) * rbinom(2000, 1, 0.05)
#' gwas <- data.frame(beta = rnorm(2000, effect, 0.02), se = 0.02)
#' coef(pgs_weights(gwas, prior_mixture()))
#' @export
prior_mixture <- function(annotations = NULL) {
  check_annotations(annotations)
  structure(list(annotations = annotations), class = c("pgs_prior_mixture", "pgs_prior"))
}

#' @export
format.pgs_prior_mixture <- function(x, ...) {
  paste0("Mixture prior, learned from the data", if (!is.null(x$annotations)) " and annotations")
}

#' @export
joint_prior.pgs_prior_mixture <- function(prior, evidence, spread, variants) {
  check_enough_variants(variants, "Give `prior_normal(tau = )`")
  first <- evidence[[1]]$study
  if (first$z_threshold > 0 && length(evidence) == 1 && is.null(prior$annotations)) {
    return(hits_prior(study_numbers(first), spread))
  }
  # The variances of u rise fourfold, or faster if need be, from that of one z's noise to the
  # largest signal. Under LD, a narrower normal cannot be told from a smaller share of the first.
  widest <- max(spread$largest / spread$noise, 16) / 2
  steps <- min(ceiling(log(widest, 4)), max_sizes - 1)
  sizes <- spread$noise * max(4, widest^(1 / steps))^(0:steps)
  signal <- spread$signal[[spread$strongest]]
  new_joint_prior(
    spread,
    unit = spread$se[[1]] * sqrt(spread$signal[[1]] / signal), sizes = sizes, alpha = alpha_prior,
    odds = pmin(signal / length(sizes) / sizes, 0.1), learn_odds = TRUE,
    annotations = sampler_annotations(prior$annotations, list2DF(variants))
  )
}

# The lanes of src/model/lanes.h.
max_sizes <- 8

# Selection leaves the posterior under a given prior as it is, so only the prior needs the
# truncated likelihood.
hits_prior <- function(numbers, spread) {
  cells <- mixture_cells(numbers, mixture_het(numbers))
  best <- best_mixture(cells, numbers$z_threshold, max_sizes)
  some <- best$sd > 0
  new_joint_prior(
    spread,
    unit = spread$se[[1]], alpha = c(best$alpha, 0),
    sizes = best$sd[some]^2 * exp(best$alpha * spread$typical) / spread$se[[1]]^2,
    odds = pmax(best$share[some], 1e-12) / max(best$share[!some], 1e-3)
  )
}

#' @export
joint_fit.pgs_prior_mixture <- function(prior, model, sampled, spread, studies) {
  learned <- learned_prior(model, sampled$parameters)
  odds <- rowSums(learned$odds[, model$patterns %% 2 == 1, drop = FALSE])
  share <- mean(sampled$prior_inclusion) * odds / sum(learned$odds)
  fit <- mixture_fit(
    c(1 - sum(share), share), c(0, learned_sd(model, learned, spread)),
    if (spread$per_sd) -1 else learned$alpha, studies$heritability[1]
  )
  fit$enrichment <- enrichment_table(model, sampled)
  factors <- fit$enrichment$enrichment
  fit$coefficients <- c(fit$coefficients, if (!is.null(factors)) stats::setNames(factors, fit$enrichment$annotation))
  names(fit$coefficients) <- make.unique(names(fit$coefficients))
  fit
}

#' @export
independent_posterior.pgs_prior_mixture <- function(prior, numbers, level) {
  check_enough_variants(numbers, "Use `prior_normal(tau = )`")
  het <- mixture_het(numbers)
  cells <- mixture_cells(numbers, het)
  best <- refine_mixture(best_mixture(cells, numbers$z_threshold), cells, numbers$z_threshold)
  kept <- best$share > 0
  columns <- cpp_mixture_posterior(
    numbers$beta, numbers$se, het^(best$alpha / 2), best$share[kept], best$sd[kept],
    interval_reach(level), workers("Shrinking")
  )
  explained <- sum((columns$weight^2 + columns$post_sd^2) * variance_units(numbers))
  alpha <- if (numbers$per_sd) -1 else best$alpha
  new_posterior(columns, mixture_fit(best$share, best$sd, alpha, explained))
}

mixture_het <- function(study) {
  if (study$per_sd) 1 else study$het %||% (0.5 * (min(study$se) / study$se)^2)
}

mixture_fit <- function(share, sd, alpha, heritability) {
  coefficients <- c(polygenicity = sum(share[sd > 0]), alpha = alpha, heritability = heritability)
  new_fit("mixture", coefficients[!is.na(coefficients)], TRUE, alpha, data.frame(share, sd))
}

# What turns a squared effect into a share of the trait's variance; NA without sample sizes.
variance_units <- function(study) {
  if (all(is.na(study$n))) NA else 1 / (fill_with_mean(study$n) * study$se^2 + study$beta^2)
}

# The finest cells that keep the fit quick.
mixture_cells <- function(study, het) {
  widths <- c(0.1, 0.1, 0.2) * if (length(study$beta) > 5000) 1 else 0.1
  cells <- cpp_gather_cells(study$beta, study$se, het, study$z_threshold, widths)
  if (length(cells$count) > 10000) {
    cells <- cpp_gather_cells(study$beta, study$se, het, study$z_threshold, c(0.15, 0.25, 0.5))
  }
  cells
}

best_mixture <- function(cells, z_threshold, most = 22) {
  at <- function(alpha) {
    sd <- mixture_widths(cells, alpha, z_threshold)
    if (length(sd) > most) sd <- sd[round(seq(1, length(sd), length.out = most))]
    fit_shares(cells, sd, alpha, z_threshold)
  }
  if (diff(range(cells$log_het)) < 0.01) {
    return(at(0))
  }
  merit <- function(alpha) at(alpha)$merit
  at(stats::optimize(merit, alpha_prior[[1]] + c(-2, 2) * alpha_prior[[2]], maximum = TRUE, tol = 0.05)$maximum)
}

# The point mass is favoured, as the data cannot tell it from the narrowest normal.
fit_shares <- function(cells, sd, alpha, z_threshold, pseudo_count = 0.05) {
  pseudo_count <- ifelse(sd == 0, if (z_threshold > 0) 0.01 else 5, pseudo_count)
  fit <- cpp_fit_shares(cells, sd, pseudo_count, alpha, z_threshold)
  c(fit, list(sd = sd, alpha = alpha, merit = fit$log_likelihood + alpha_log_prior(alpha)))
}

# Doubling SDs are enough to find alpha, but an effect whose SD lies between two is shrunk a little
# wrongly. This splits each step in `parts`.
refine_mixture <- function(coarse, cells, z_threshold, parts = 4) {
  widths <- log(coarse$sd[coarse$sd > 0])
  if (length(widths) < 2) {
    return(coarse)
  }
  fine <- seq(min(widths), max(widths), length.out = parts * (length(widths) - 1) + 1)
  sd <- c(coarse$sd[coarse$sd == 0], exp(fine))
  fit_shares(cells, sd, coarse$alpha, z_threshold, pseudo_count = 0.05 / parts)
}

# Studies of human traits put alpha between -1 and 0.
alpha_prior <- c(mean = -0.5, sd = 0.5)
alpha_log_prior <- function(alpha) stats::dnorm(alpha, alpha_prior[[1]], alpha_prior[[2]], log = TRUE)

# Zero, then doubling SDs from a quarter of a typical standard error to the largest effect.
mixture_widths <- function(cells, alpha, z_threshold) {
  log_unit <- cells$log_se - alpha * cells$log_het / 2
  typical <- stats::weighted.mean(log_unit, cells$count)
  lowest <- typical - log(4)
  highest <- max(log_unit + log(cells$z2) / 2, typical)
  steps <- min(ceiling((highest - lowest) / log(2)), 20)
  sd <- c(0, exp(lowest + (0:steps) * max(log(2), (highest - lowest) / 20)))
  # A narrow component could explain a table of hits only if absurdly many variants were tested.
  passes <- 2 * stats::pnorm(-z_threshold / sqrt(1 + (sd / exp(typical))^2))
  sd[passes * 1e7 > sum(cells$count) | sd == max(sd)]
}
