# The normal prior with an exact matrix has a closed form.
fit_exact <- function(study, prior, envelope) {
  rows <- which(study$status == "used")
  rows <- rows[order(study$match$variant[rows])]
  numbers <- study_numbers(study, rows)
  kept <- study$match$variant[rows]
  scale <- numbers$se * (1 - 2 * study$match$swapped[rows])
  z <- numbers$beta / scale
  alpha <- normal_alpha(prior, numbers)
  unit <- prior_het(numbers, alpha)^alpha / numbers$se^2
  tau <- prior$tau %||% exact_tau(envelope, kept, z, unit, numbers, alpha)
  ridge <- 1 / (tau^2 * unit)

  draws <- exact_draw_count(length(rows))
  seed <- if (length(rows) > draws) random_seed() else 0
  posterior <- cpp_exact_posterior(
    envelope, kept, z, ridge, scale, draws, seed, workers("Solving")
  )
  weight <- posterior$mean * scale
  post_sd <- posterior$sd * numbers$se
  columns <- list(
    kappa = 1 / (1 + ridge), weight = weight, post_sd = post_sd,
    prob_positive = stats::pnorm(weight / post_sd), marginal = numbers$beta - ridge * weight,
    draw = seq_along(rows)
  )
  attr(posterior$draws, "weight") <- weight
  new_posterior(
    lapply(columns, `[`, order(rows)), normal_fit(prior, tau, alpha), posterior$draws
  )
}

fixed_at_zero <- function(study, prior) {
  result <- independent_posterior(prior, study_numbers(study), 0.95)
  columns <- as.list(result$columns)[c("kappa", "weight", "post_sd", "prob_positive")]
  columns[c("marginal", "draw")] <- list(columns$weight, seq_along(columns$weight))
  draws <- structure(matrix(raw(1), 2, length(columns$weight)), weight = columns$weight)
  new_posterior(columns, result$fit, draws)
}

# A draw for each variant gives a person's SD without Monte Carlo error.
exact_draw_count <- function(variants) if (variants <= 1000) variants else draw_count(variants)

exact_tau <- function(envelope, kept, z, unit, numbers, alpha) {
  # Ignoring LD gives an upper bound, and is all that a table of hits allows.
  marginal <- estimate_tau(numbers, prior_het(numbers, alpha))
  if (numbers$z_threshold > 0) {
    return(marginal)
  }
  log_likelihood <- function(log_tau2) {
    ridge <- exp(-log_tau2) / unit
    # A matrix that is not quite positive definite rules out only the widest priors.
    evidence <- tryCatch(
      cpp_exact_evidence(envelope, kept, z, ridge, workers("Estimating tau")),
      pgsbayes_error = function(error) -1e300 * (1e-3 * log_tau2 + 1)
    )
    evidence + sum(log(ridge)) / 2
  }
  range <- log(c(tau2_floor(unit), marginal^2)) + c(-1, 1) * clear_z
  sqrt(exp(stats::optimize(log_likelihood, range, maximum = TRUE, tol = 1e-4)$maximum))
}

random_seed <- function() floor(stats::runif(1, 0, 2^32))
