# The prior as the sampler takes it. The variance of u = effect / se is
# variance * (typical se / se)^2 * (het / typical het)^(alpha + fixed_alpha).
sampler_model <- function(study, prior) {
  numbers <- study_numbers(study)
  if (is.null(prior$tau)) check_enough_variants(numbers, "Give `prior_normal(tau = )`")
  alpha <- if (is_normal(prior)) normal_alpha(prior, numbers)
  het <- if (is_normal(prior)) prior_het(numbers, alpha) else mixture_het(numbers)
  het <- rep_len(het, length(numbers$se))
  model <- list(
    log_het = replace(numeric(length(study$status)), numbers$rows, log(het) - mean(log(het))),
    typical_log_het = mean(log(het)), typical_se = exp(mean(log(numbers$se))),
    variants = length(het),
    alpha = 0, fixed_alpha = 0, learn_shares = FALSE, least_scale = 0,
    alphas = numeric(), alpha_log_prior = numeric()
  )
  own <- if (is_normal(prior)) {
    normal_model(prior, numbers, model, het, alpha)
  } else if (numbers$z_threshold > 0) {
    hits_model(numbers, model, het)
  } else {
    mixture_model(numbers, het)
  }
  replace(model, names(own), own)
}

# The sampler's variance for a prior SD of 1 at het = 1.
variance_per_sd <- function(model, alpha) exp(alpha * model$typical_log_het) / model$typical_se^2

normal_model <- function(prior, numbers, model, het, alpha) {
  if (identical(prior$tau, Inf)) {
    abort("With `tau = Inf`, `ld` must be an exact correlation matrix. Give a finite `tau`.")
  }
  variance <- (prior$tau %||% estimate_tau(numbers, het))^2 * variance_per_sd(model, alpha)
  if (!is.null(prior$tau) || numbers$z_threshold > 0) {
    return(list(share = 1, variance = variance, fixed_alpha = alpha))
  }
  # An estimate that ignores LD is too large, and so is its floor, by about the LD score.
  least <- tau2_floor(het^alpha / numbers$se^2) * variance_per_sd(model, alpha)
  list(
    share = 1, variance = variance / usual_ld_score, fixed_alpha = alpha,
    least_scale = least / variance
  )
}

usual_ld_score <- 20

# The most that the sampler takes, the point mass included.
max_components <- 8

# Selection leaves the posterior under a given prior as it is, so only the prior needs the
# truncated likelihood.
hits_model <- function(numbers, model, het) {
  best <- best_mixture(mixture_cells(numbers, het), numbers$z_threshold, max_components)
  variance <- best$sd^2 * variance_per_sd(model, best$alpha)
  list(share = pmax(best$share, 1e-12), variance = variance, fixed_alpha = best$alpha)
}

# The variances rise fourfold, or faster if need be, from that of one z's noise to the largest
# signal. Under LD, a narrower normal cannot be told from a smaller share of the first.
mixture_model <- function(numbers, het) {
  z2 <- (numbers$beta / numbers$se)^2
  widest <- max(z2, 16) / 2
  steps <- min(ceiling(log(widest, 4)), max_components - 2)
  variance <- max(4, widest^(1 / steps))^(0:steps)
  signal <- max(mean(pmin(z2, 100)) - 1, 0.1) / usual_ld_score
  share <- pmin(signal / length(variance) / variance, 0.1)
  log_prior <- alpha_log_prior(alpha_grid)
  c(
    list(share = c(1 - sum(share), share), variance = c(0, variance), learn_shares = TRUE),
    if (diff(range(log(het))) > 0.01) {
      list(
        alpha = alpha_grid[which.max(log_prior)], alphas = alpha_grid, alpha_log_prior = log_prior
      )
    }
  )
}

# The next batch starts from what this one learned. There is one tau, so the first batch's holds.
carry_forward <- function(model, result) {
  if (is.null(result)) {
    return(model)
  }
  replace(
    model, c("share", "variance", "alpha", "least_scale"),
    c(result[c("share", "variance", "alpha")], 0)
  )
}
