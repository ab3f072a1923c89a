#' The normal prior
#'
#' Takes every effect to come from one normal distribution with mean zero: the infinitesimal model,
#' or ridge regression.
#'
#' An estimated `tau` maximises the marginal likelihood, and needs at least 10 variants. Its square
#' is never put below its own standard error, since the data cannot tell so small a value from zero.
#' If the table holds only significant hits, the likelihood is that of estimates truncated at the
#' smallest |z|.
#'
#' @param tau The prior SD of an effect. `NULL` estimates it, and `Inf` leaves the estimates
#'   unshrunk.
#' @param scale Whether `tau` is per `"allele"` or per `"standardized"` genotype. The second is
#'   \eqn{\tau / \sqrt{2f(1 - f)}} per allele, so it expects larger effects of rare alleles, and
#'   needs their frequencies.
#' @return A prior, for [pgs_weights()] and [pgs()].
#' @seealso [prior_mixture()], and [pgs_model] for the model under LD.
#' @examples
#' prior_normal(tau = 0.08)
#' prior_normal(scale = "standardized")
#' @export
prior_normal <- function(tau = NULL, scale = c("allele", "standardized")) {
  if (!is.null(tau)) check_number(tau, "tau", function(x) x >= 0, "0 or more")
  scale <- check_choice(scale, "scale", c("allele", "standardized"))
  structure(list(tau = tau, scale = scale), class = c("pgs_prior_normal", "pgs_prior"))
}

#' @export
format.pgs_prior_normal <- function(x, ...) {
  unit <- if (x$scale == "allele") "per allele" else "per standardized genotype"
  paste(
    "Normal prior, tau", if (is.null(x$tau)) "estimated" else paste("=", signif(x$tau, 4)), unit
  )
}

#' @export
independent_posterior.pgs_prior_normal <- function(prior, numbers, level) {
  alpha <- normal_alpha(prior, numbers)
  het <- prior_het(numbers, alpha)
  tau <- prior$tau %||% estimate_tau(numbers, het)
  new_posterior(
    pgs_posterior(numbers$beta, numbers$se, tau / sqrt(het), level), normal_fit(prior, tau, alpha)
  )
}

#' @export
closed_form.pgs_prior_normal <- function(prior, study, envelope) {
  if (identical(prior$tau, 0)) {
    fixed_at_zero(study, prior)
  } else if (!is.null(envelope)) {
    fit_exact(study, prior, envelope)
  }
}

#' @export
joint_prior.pgs_prior_normal <- function(prior, evidence, spread, variants) {
  if (any(prior$tau %in% c(0, Inf))) {
    abort(
      "With `tau = ", prior$tau, "`, there must be one GWAS, and `ld` must be an exact ",
      "correlation matrix. Give a finite `tau` above 0."
    )
  }
  numbers <- study_numbers(evidence[[1]]$study)
  alpha <- normal_alpha(prior, numbers)
  if (is.null(prior$tau)) check_enough_variants(numbers, "Give `prior_normal(tau = )`")
  tau <- prior$tau %||%
    if (numbers$z_threshold > 0) estimate_tau(numbers, prior_het(numbers, alpha))
  unit <- if (is.null(tau)) {
    spread$se[[1]] * sqrt(spread$signal[[1]])
  } else {
    tau * exp(alpha * spread$typical / 2)
  }
  new_joint_prior(spread, unit, sizes = 1, alpha = c(alpha, 0), log_sd = c(0, is.null(tau)))
}

#' @export
joint_fit.pgs_prior_normal <- function(prior, model, sampled, spread, studies) {
  learned <- learned_prior(model, sampled$parameters)
  normal_fit(prior, prior$tau %||% learned_sd(model, learned, spread), learned$alpha)
}

prior_het <- function(study, alpha) if (alpha == 0 || study$per_sd) 1 else study$het

normal_fit <- function(prior, tau, alpha) {
  new_fit("normal", c(tau = tau), is.null(prior$tau), alpha, data.frame(share = 1, sd = tau))
}

# The power of 2f(1 - f) in the prior variance per allele.
normal_alpha <- function(prior, study) {
  standardized <- prior$scale == "standardized"
  has_units <- !all(prior$tau %in% c(0, Inf))
  if (all(study$per_sd, !standardized, has_units)) {
    abort(
      "The effects are per genotype SD and have no frequencies, so `tau` cannot be per allele. ",
      "Use `scale = \"standardized\"`, or take frequencies from `genotypes =`."
    )
  }
  if (all(!study$per_sd, standardized, is.null(study$het))) {
    abort(
      "A standardized prior needs allele frequencies. Add a `freq` column, take them from ",
      "`genotypes =`, or declare `effects = \"standardized\"` if `beta` is per genotype SD."
    )
  }
  if (study$per_sd || standardized) -1 else 0
}

estimate_tau <- function(study, het) {
  check_enough_variants(study, "Give `prior_normal(tau = )`")
  cells <- cpp_gather_cells(study$beta, study$se, het, study$z_threshold, Inf, 0.002)
  # A cell has one value of tau^2 / (het se^2), the prior variance of its z.
  unit <- exp(-cells$log_het - 2 * cells$log_se)
  log_likelihood <- function(log_tau2) {
    variance <- 1 + exp(log_tau2) * unit
    kept <- stats::pnorm(-study$z_threshold / sqrt(variance), log.p = TRUE)
    -sum(cells$count * (log(variance) / 2 + cells$z2 / variance / 2 + kept))
  }
  lowest <- log(tau2_floor(unit, cells$count))
  highest <- max(log(cells$z2 / unit), lowest)
  # The likelihood can have several peaks when standard errors differ, so look widely first.
  grid <- seq(lowest, highest)
  best <- grid[which.max(vapply(grid, log_likelihood, 0))]
  around <- c(max(best - 1, lowest), best + 1)
  sqrt(exp(stats::optimize(log_likelihood, around, maximum = TRUE, tol = 1e-8)$maximum))
}

# The standard error of tau^2 at zero, where `unit` is the prior variance of z for each unit of it.
tau2_floor <- function(unit, count = 1) {
  1 / (max(unit) * sqrt(sum(count * (unit / max(unit))^2) / 2))
}

check_enough_variants <- function(study, advice) {
  if (length(study$beta) < min_variants) {
    abort(
      "Too few variants to estimate the prior and its `tau`: ", length(study$beta),
      ", where ", min_variants, " are needed. ", advice, "."
    )
  }
}
