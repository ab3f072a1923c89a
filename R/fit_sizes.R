# 1 / (se^2 2f(1 - f)) is a variant's sample size, less what poor imputation has cost, up to a
# factor. For the rows of a study's bands, this gives:
# * `scale`: the standard error that the full sample would have given;
# * `shortfall`: the variance that a smaller sample adds to a z on that scale;
# * `doubt`: the relative variance of that z, from the scale's own error and from being
#   imputed worse than others;
# * `het`, and the rows whose estimate `contradicts` the panel.
sample_sizes <- function(study, row, se, panel) {
  log_precision <- -2 * log(se)
  quality <- study$table[["info"]][row] %||% 1
  log_n <- log_stated(study$table$n[row])
  stated <- log_n + log_stated(quality)
  het <- genotype_spread(study$own_het[row], panel, log_precision - stated)
  per_allele <- is_per_allele(log_precision - stated, het$log)
  surprise <- if (per_allele) log_precision - stated - het$log else 0 * log_precision
  unstated <- unstated_sizes(surprise, per_allele * het$error, rounding_error(study$table$se[row]))
  relative <- stated + unstated$mean
  relative <- relative - full_size(relative) - log_headroom(log_n)
  log_scale <- (relative - log_precision + unstated$rounded) / 2
  by_het <- if (per_allele) -het$log / 2 else numeric(length(row))
  typical <- stats::median(sample_of((log_scale - by_het)[!is.na(row)]))
  freq <- abs(study$own_freq[row] - study$match$swapped[row])
  reversed <- abs(freq - panel$freq) - abs(1 - freq - panel$freq) > frequency_tolerance
  worse <- pmax(1 - quality / full_size(quality), 0)
  list(
    scale = exp(first_known(log_scale, by_het + typical)), shortfall = abs(exp(-relative) - 1),
    doubt = data.table::fcoalesce(unstated$variance / 4 + worse^2, 0),
    het = exp(het$log), contradicts = which(surprise - full_size(surprise) > log(4) | reversed)
  )
}

# A variant that explains much of the trait lowers its own standard error, so that its z is no
# longer linear in the LD. This gives the standard errors that it would have had with no effect.
null_errors <- function(study, row) {
  se <- study$table$se[row]
  n <- people_measured(study$table)
  if (is.null(n)) se else sqrt(se^2 + study$table$beta[row]^2 / fill_with_mean(n[row]))
}

# NULL if there is no `n`, or one so small that it counts studies and not people.
people_measured <- function(table) {
  if (isTRUE(stats::median(sample_of(table$n), na.rm = TRUE) >= 100)) table$n
}

log_stated <- function(x) if (any(x > 0, na.rm = TRUE)) fill_with_mean(log(x / (x > 0))) else 0

# The log of each variant's variance within ancestries, and the variance of its `error`. The GWAS's
# `own` may be rounded or borrowed, and the panel's is a sample's. The log precision that is
# `implied` by the standard errors shows how far to trust each.
genotype_spread <- function(own, panel, implied) {
  theirs <- heterozygosity(panel$freq)
  within <- log(pmax(1 - rowSums(panel$loadings^2), least_ridge))
  gap <- log(theirs / own)
  size <- implied - within - log(own)
  both <- sample_of(which(is.finite(gap + size)))
  trust <- stats::cov(size[both], gap[both]) / stats::var(gap[both])
  trust <- if (is.finite(trust)) min(max(trust, 0), 1) else 0
  error <- 2 * (1 - theirs) / theirs / panel$called * ifelse(is.na(own), 1, trust)
  list(
    log = fill_with_mean(first_known(log(own) + trust * gap, log(own), log(theirs))) + within,
    error = data.table::fcoalesce(error, 0)
  )
}

# Standard errors that do not fall as the frequency rises are not per allele, and tell no size.
is_per_allele <- function(log_precision, log_het) {
  known <- sample_of(which(!is.na(log_precision + log_het)))
  spread <- function(x) mean(abs(x[known] - stats::median(x[known])))
  length(known) >= min_variants && spread(log_precision - log_het) <= spread(log_precision)
}

# The variance that printing few digits adds to the log of a squared standard error.
rounding_error <- function(se) {
  steps <- diff(sort(unique(sample_of(se))))
  if (length(steps) > 0) (min(steps) / se)^2 / 3 else 0
}

# The posterior of log sizes, under a normal prior. They were `measured` with errors of these
# variances, from the `frequency` and from `rounding`, and `rounded` is what the second added. One
# that is clearly unusual is believed all the same.
unstated_sizes <- function(measured, frequency, rounding) {
  error <- frequency + rounding + 1e-9 + 0 * measured
  known <- sample_of(which(!is.na(measured)))
  average <- function(x) stats::weighted.mean(x, 1 / (error[known] + stats::median(error[known])))
  centre <- average(measured[known])
  squares <- (measured - centre)^2
  spread <- pmax(average((squares - error)[known]), squares - clear_z^2 * error, 0)
  kept <- spread / (spread + error)
  mean <- centre + kept * (measured - centre)
  list(mean = mean, variance = kept * error, rounded = (measured - mean) * rounding / error)
}

# A few variants may have been measured in far more people than the full sample, as on a custom
# array. To keep what those add, z is scaled to this much more. Inferred sizes are too rough to show
# it, and beyond tenfold the rest would be too noisy for their partners to mend.
log_headroom <- function(log_n) {
  gain <- stats::quantile(sample_of(log_n), 0.99, names = FALSE) - full_size(log_n)
  if (gain > log(clear_factor)) min(gain, log(10)) else 0
}
