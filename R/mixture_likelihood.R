# The mixture that makes independent estimates most likely.

# Without frequencies, the standard errors stand in for 2f(1 - f).
het_from_se <- function(se) 0.5 * (min(abs(se), na.rm = TRUE) / se)^2

mixture_het <- function(study) if (study$per_sd) 1 else study$het %||% het_from_se(study$se)

# Studies of human traits put alpha between -1 and 0.
alpha_prior <- c(mean = -0.5, sd = 0.5)

# The `share` and `sd` of each of at `most` so many components, and `alpha`.
best_mixture <- function(study, most = 40) {
  cut <- study$z_threshold
  cells <- cpp_gather_cells(study$beta, study$se, mixture_het(study), cut, 0.2, 0.2)
  at <- function(alpha) {
    sd <- mixture_widths(cells, alpha, cut, most)
    # The point mass is favoured, as a whole GWAS cannot tell it from the narrowest normal.
    fit <- cpp_fit_shares(cells, sd, ifelse(sd == 0 & cut == 0, 5, 1 / most), alpha, cut)
    merit <- fit$log_likelihood + stats::dnorm(alpha, alpha_prior[1], alpha_prior[2], log = TRUE)
    list(share = fit$share, sd = sd, alpha = alpha, merit = merit)
  }
  if (isTRUE(all.equal(min(cells$log_het), max(cells$log_het)))) {
    return(at(0))
  }
  range <- alpha_prior[["mean"]] + c(-2, 2) * alpha_prior[["sd"]]
  at(stats::optimize(function(alpha) at(alpha)$merit, range, maximum = TRUE, tol = 0.05)$maximum)
}

# Zero, then doubling variances, from an SD of a quarter of a standard error to the largest effect.
mixture_widths <- function(cells, alpha, z_threshold, most) {
  log_unit <- cells$log_se - alpha * cells$log_het / 2
  typical <- stats::weighted.mean(log_unit, cells$count)
  ends <- c(typical - log(4), max(log_unit + log(cells$z2) / 2, typical))
  sd <- c(0, exp(ends[1] + log(2) / 2 * 0:ceiling(2 * diff(ends) / log(2))))
  # A narrow component could explain a table of hits only if absurdly many variants were tested.
  passes <- 2 * stats::pnorm(-z_threshold / sqrt(1 + (sd / exp(typical))^2))
  sd <- sd[passes * 1e7 > sum(cells$count) | sd == max(sd)]
  sd[round(seq(1, length(sd), length.out = min(length(sd), most)))]
}
