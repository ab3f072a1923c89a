# The mixture that makes independent estimates most likely.

# Without frequencies, the standard errors stand in for 2f(1 - f).
het_from_se <- function(se) 0.5 * (min(abs(se), na.rm = TRUE) / se)^2

mixture_het <- function(study) if (study$per_sd) 1 else study$het %||% het_from_se(study$se)

# Studies of human traits put alpha between -1 and 0.
alpha_prior <- c(mean = -0.5, sd = 0.5)

# The `share` and `sd` of each component, the point mass first, and `alpha`. The variances double,
# or rise faster to be at `most` so many, from an SD of a quarter of an error to the largest effect.
best_mixture <- function(study, most = 40) {
  cells <- cpp_gather_cells(study$beta, study$se, mixture_het(study), study$z_threshold, 0.2, 0.2)
  typical <- stats::weighted.mean(cells$log_het, cells$count)
  cells$log_het <- cells$log_het - typical
  log_error <- 2 * cells$log_se - alpha_prior[["mean"]] * cells$log_het
  least <- stats::weighted.mean(log_error, cells$count) - 2 * log(4)
  largest <- max(log_error + log(pmax(cells$z2, 1)))
  count <- min(ceiling((largest - least) / log(2)) + 1, most)
  sizes <- c(0, exp(seq(least, largest, length.out = count)))
  alpha <- alpha_prior * (diff(range(cells$log_het)) > 1e-8)
  # The point mass is favoured, as a GWAS cannot tell it from the narrowest normal.
  found <- cpp_learn_from_cells(cells, sizes, study$z_threshold, list(
    mean = c(0, -log1p(seq_len(count)^2), alpha[["mean"]]),
    sd = c(0, rep(Inf, count), alpha[["sd"]]),
    pseudo_count = c(5, rep(size_count / count, count), 0)
  ))
  alpha <- found[count + 2]
  list(
    share = proportions(exp(found[seq_along(sizes)])), sd = sqrt(sizes * exp(-alpha * typical)),
    alpha = alpha
  )
}
