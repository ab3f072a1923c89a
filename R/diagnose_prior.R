has_proper_prior <- function(fit) {
  !is.null(fit$components) && all(is.finite(fit$components$sd)) && fit$prior != "threshold"
}

# The z values of some variants, and each one's prior variance of z in each component.
prior_sample <- function(weights, fit, rows = evenly(seq_len(nrow(weights)), 50000)) {
  variances <- genotype_variances(weights)
  if (all(is.na(variances))) variances <- het_from_se(weights$se)
  unit <- variances[rows]^fit$alpha / weights$se[rows]^2
  known <- is.finite(unit)
  list(
    z = (weights$beta[rows] / weights$se[rows])[known],
    variance = outer(unit[known], fit$components$sd^2),
    share = fit$components$share, threshold = fit$z_threshold %||% 0
  )
}

# The chance that each variant's |z| exceeds `limit`, if it passed the table's threshold.
prior_tail <- function(sample, limit) {
  beyond <- function(x) {
    # pnorm() drops the dimensions of a matrix with no rows.
    tails <- stats::pnorm(-x / sqrt(1 + sample$variance))
    drop(matrix(tails, ncol = length(sample$share)) %*% sample$share)
  }
  pmin(beyond(limit) / beyond(sample$threshold), 1)
}

diagnose_prior_scale <- function(weights, fit) {
  if (!has_proper_prior(fit)) {
    return(finding(NA, "The estimates were not shrunk."))
  }
  if (isTRUE(fit$estimated)) diagnose_estimated_scale(fit) else diagnose_given_scale(weights, fit)
}

# The limit is above 1 because an effective sample size inflates a rare disease's heritability.
diagnose_estimated_scale <- function(fit) {
  heritability <- unname(fit$coefficients["heritability"])
  if (!isTRUE(heritability > 1.5)) {
    return(finding(TRUE, "The prior was estimated from these effects."))
  }
  finding(FALSE, "The fitted prior implies a heritability of ", format_number(heritability, 2), ".",
    advice = "Signals are counted many times, as LD or relatedness can cause, or n is too small."
  )
}

diagnose_given_scale <- function(weights, fit) {
  sample <- prior_sample(weights, fit)
  if (length(sample$z) < 10 || all(sample$variance == 0) || ncol(sample$variance) > 1) {
    return(finding(NA, "This needs 10 variants and one tau above 0."))
  }
  log_likelihood <- function(log_factor) {
    sd <- sqrt(1 + exp(2 * log_factor) * sample$variance[, 1])
    selected <- stats::pnorm(-sample$threshold / sd, log.p = TRUE)
    sum(stats::dnorm(sample$z, sd = sd, log = TRUE) - selected)
  }
  # The search is over the prior SD of z, which has a natural range whatever the units are.
  range <- log(c(1e-3, 1e3)) - log(stats::median(sample$variance[, 1])) / 2
  best <- stats::optimize(log_likelihood, range, maximum = TRUE)
  # Under LD a marginal effect adds up many joint ones, so it may well be far larger than tau.
  allowed <- log(c(1 / 3, if (isTRUE(fit$joint)) 30 else 3))
  nearest <- min(max(best$maximum, allowed[1]), allowed[2])
  finding(
    nearest == best$maximum || best$objective - log_likelihood(0) < 8,
    "The effects spread ", format_number(exp(best$maximum), 2), " times as widely as tau says.",
    advice = paste(
      "Check the trait's units, and whether tau is per allele or per standardized genotype;",
      "or leave tau out, to estimate it."
    )
  )
}

diagnose_prior_fit <- function(weights, fit) {
  if (!has_proper_prior(fit) || nrow(weights) < 50) {
    return(finding(NA, "This needs a prior and 50 variants."))
  }
  advice <- if (fit$prior == "normal") {
    "One normal does not describe these effects. Use prior_mixture()."
  } else {
    "Look at plot(x, \"prior\"), and at the other checks for faults in the estimates."
  }
  if (!isTRUE(fit$joint)) {
    return(diagnose_spread(weights, fit, advice))
  }
  # The panel's noise alone shrinks the peaks of a mixture a little.
  diagnose_peaks(weights, if (fit$prior == "normal") 0.95 else 0.8, advice)
}

# If the prior is right, the tail probabilities of the estimates are uniform.
diagnose_spread <- function(weights, fit, advice) {
  sample <- prior_sample(weights, fit)
  tail <- sort(prior_tail(sample, abs(sample$z)))
  distance <- max(abs(tail - stats::ppoints(length(tail))))
  z <- abs(weights$beta / weights$se)
  largest <- prior_sample(weights, fit, which(z > 3))
  extreme <- prior_tail(largest, abs(largest$z))
  observed <- sum(extreme < 1e-3, na.rm = TRUE)
  expected <- 1e-3 * nrow(weights)
  heavy <- observed > 3 * expected && stats::ppois(observed - 1, expected, FALSE) < 1e-4
  outliers <- sum(extreme < 1e-6 / nrow(weights), na.rm = TRUE)
  misshapen <- distance > 0.03 + 2 / sqrt(length(tail))
  finding(
    !heavy && outliers == 0 && !misshapen,
    format_count(observed), " beyond the prior's 99.9% range, ",
    if (expected < 10) format_number(expected, 2) else format_count(expected),
    " expected.", if (outliers > 0) paste0(" ", format_count(outliers), " far beyond."),
    if (misshapen) paste0(" The distributions differ by up to ", format_share(distance), "."),
    advice = advice
  )
}

# With LD the prior alone predicts no marginal estimate, but the fit should reproduce the peaks.
diagnose_peaks <- function(weights, enough, advice) {
  z <- weights$beta / weights$se
  peaks <- utils::head(order(-abs(z)), max(10, nrow(weights) %/% 1000))
  fitted <- (weights$marginal / weights$se * sign(z))[peaks]
  share <- sum(fitted) / sum(abs(z[peaks]))
  # If a prior that keeps this share were right, z would have variance 1 / (1 - share).
  surprise <- mean(abs(z[peaks])) * sqrt(max(1 - share, 0))
  finding(
    share > enough || surprise < stats::qnorm(0.001 / nrow(weights), lower.tail = FALSE),
    "The fit keeps ", format_share(max(share, 0)), " of the strongest signals.",
    advice = advice
  )
}
