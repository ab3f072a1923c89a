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
  if (evidence[[1]]$study$z_threshold > 0) {
    return(hits_prior(evidence[[1]], spread))
  }
  # The variances of u rise by even factors from that of one z's noise to just under the largest
  # signal. Under LD, a narrower normal cannot be told from a smaller share of the first.
  widest <- max(spread$largest / spread$noise, clear_z^2)
  sizes <- spread$noise * widest^((seq_len(max_sizes) - 1) / max_sizes)
  signal <- spread$signal[[spread$strongest]]
  new_joint_prior(
    spread,
    unit = spread$se[[1]] * sqrt(spread$signal[[1]] / signal), sizes = sizes, alpha = alpha_prior,
    odds = pmin(signal / sizes, 1) / length(sizes), learn_odds = TRUE,
    annotations = sampler_annotations(prior$annotations, list2DF(variants))
  )
}

# The lanes of src/model/lanes.h.
max_sizes <- 8

# Selection leaves the posterior under a given prior as it is, so only the prior needs the
# truncated likelihood. That is of the marginal effects, of which each true one causes several.
# Selection favours high LD scores, so their root serves better for that number than they do.
hits_prior <- function(evidence, spread) {
  best <- best_mixture(study_numbers(evidence$study), max_sizes)
  share <- best$share[-1] / sqrt(mean(evidence$columns$ld_score[!is.na(evidence$columns$z)]))
  new_joint_prior(
    spread,
    unit = spread$se[[1]], alpha = c(best$alpha, 0),
    sizes = best$sd[-1]^2 * exp(best$alpha * spread$typical) / spread$se[[1]]^2,
    odds = share / (1 - sum(share))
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
  factors <- as.list(fit$enrichment$enrichment)
  names(factors) <- fit$enrichment$annotation
  fit$coefficients <- c(fit$coefficients, unlist(factors))
  names(fit$coefficients) <- make.unique(names(fit$coefficients))
  fit
}

#' @export
independent_posterior.pgs_prior_mixture <- function(prior, numbers, level) {
  check_enough_variants(numbers, "Use `prior_normal(tau = )`")
  best <- best_mixture(numbers)
  columns <- cpp_mixture_posterior(
    numbers$beta, numbers$se, mixture_het(numbers)^(best$alpha / 2), best$share, best$sd,
    interval_reach(level), workers("Shrinking")
  )
  explained <- sum((columns$weight^2 + columns$post_sd^2) * variance_units(numbers))
  alpha <- if (numbers$per_sd) -1 else best$alpha
  new_posterior(columns, mixture_fit(best$share, best$sd, alpha, explained))
}

mixture_fit <- function(share, sd, alpha, heritability) {
  coefficients <- c(polygenicity = sum(share[sd > 0]), alpha = alpha, heritability = heritability)
  new_fit("mixture", coefficients[!is.na(coefficients)], TRUE, alpha, data.frame(share, sd))
}

# What turns a squared effect into a share of the trait's variance; NA without sample sizes.
variance_units <- function(study) {
  if (all(is.na(study$n))) NA else 1 / (fill_with_mean(study$n) * study$se^2 + study$beta^2)
}
