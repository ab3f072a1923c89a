# The mixture that makes independent estimates most likely.

mixture_het <- function(study) {
  if (study$per_sd) 1 else study$het %||% (0.5 * (min(study$se) / study$se)^2)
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
  range <- alpha_prior[["mean"]] + c(-2, 2) * alpha_prior[["sd"]]
  at(stats::optimize(merit, range, maximum = TRUE, tol = 0.05)$maximum)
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
alpha_log_prior <- function(alpha) -((alpha - alpha_prior[["mean"]]) / alpha_prior[["sd"]])^2 / 2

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
