# 1 / (se^2 2f(1 - f)) is a variant's sample size, less what poor imputation has cost, up to a
# factor. For the rows of a study's bands, this gives:
# * `scale`: the standard error that the full sample would have given;
# * `shortfall`: the variance that a smaller sample adds to a z on that scale;
# * `doubt`: the relative variance of that z, from the scale's own error and from imputation;
# * `het`, and the rows whose estimate `contradicts` the panel.
sample_sizes <- function(study, row, se, panel) {
  log_precision <- -2 * log(se)
  stated <- stated_sizes(study$table, row)
  het <- genotype_spread(study, row, panel, log_precision - rowSums(stated))
  per_allele <- is_per_allele(log_precision - rowSums(stated), het$log)
  size <- if (per_allele) {
    shrink_sizes(log_precision - het$log, het$error, stated)
  } else {
    list(log = rowSums(stated), error = 0, surprise = 0)
  }
  # The full sample is one that a tenth of the variants reach.
  relative <- size$log - stats::quantile(evenly(size$log[!is.na(row)], 1e4), 0.9, names = FALSE)
  log_scale <- (relative - log_precision) / 2
  by_het <- if (per_allele) -het$log / 2 else numeric(length(row))
  typical <- stats::median(evenly((log_scale - by_het)[!is.na(row)], 1e4))
  quality <- if (is.null(study$table[["info"]])) 1 else pmin(study$table$info[row], 1)
  list(
    scale = exp(first_known(log_scale, by_het + typical)), shortfall = abs(exp(-relative) - 1),
    doubt = data.table::fcoalesce(size$error / 4 + 1 - quality + 0 * row, 0), het = exp(het$log),
    contradicts = which(size$surprise > log(4) | het$reversed)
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
  if (isTRUE(stats::median(evenly(table$n, 1e4), na.rm = TRUE) >= 100)) table$n
}

# A column for the log of each of `n` and `info` that varies.
stated_sizes <- function(table, row) {
  columns <- lapply(list(table$n, table[["info"]]), function(x) {
    x <- log(replace(x[row], x[row] <= 0, NA) %||% numeric())
    if (isTRUE(stats::sd(x, na.rm = TRUE) > 0)) fill_with_mean(x)
  })
  do.call(cbind, c(columns, list(numeric(length(row)))))
}

# The log of each variant's variance within ancestries, and the variance of its `error`. The GWAS's
# frequency may be rounded, or be that of the few cohorts that had the variant; the panel's is a
# sample's. Where they disagree, the standard error, whose log precision is `implied`, decides.
genotype_spread <- function(study, row, panel, implied) {
  own <- study$own_het[row]
  theirs <- heterozygosity(panel$freq)
  within <- log(pmax(1 - rowSums(panel$loadings^2), 0.01))
  if (all_missing(own) && all_missing(theirs)) {
    return(list(log = NA_real_ * row, error = NA_real_, reversed = FALSE))
  }
  printed <- evenly(first_known(study$own_freq, study$table[["maf"]]), 1e4)
  steps <- diff(sort(unique(round(printed, 6))))
  rounding <- if (length(steps) > 20) min(steps)^2 / 12 else 0
  own_error <- rounding * 4 * pmax(1 - 2 * own, 0) / own^2 + 1e-6
  panel_error <- 2 * (1 - theirs) / theirs / panel$called + 1e-6
  gap <- log(theirs / own)
  trust <- own_error / (own_error + panel_error)
  size <- implied - within - log(first_known(own, theirs))
  size <- size - stats::median(evenly(size, 1e4), na.rm = TRUE)
  apart <- which(gap^2 > 9 * (own_error + panel_error))
  trust[apart] <- size[apart] / gap[apart] > 0.5
  freq <- abs(study$own_freq[row] - study$match$swapped[row])
  list(
    log = fill_with_mean(first_known(log(own) + trust * gap, log(own), log(theirs))) + within,
    error = fill_with_mean(first_known(
      (1 - trust)^2 * own_error + trust^2 * panel_error, own_error, panel_error
    )),
    reversed = abs(freq - panel$freq) - abs(1 - freq - panel$freq) > frequency_tolerance
  )
}

# Standard errors that do not fall as the frequency rises are not per allele, and tell no size.
is_per_allele <- function(log_precision, log_het) {
  known <- evenly(which(!is.na(log_precision + log_het)), 1e4)
  spread <- function(x) mean(abs(x - stats::median(x)))
  length(known) >= 10 && spread((log_precision - log_het)[known]) <= spread(log_precision[known])
}

# Shrinks each `measured` log size, whose error has this variance, towards its regression on the
# `stated` sizes. One that is three errors away is believed all the same.
shrink_sizes <- function(measured, error, stated) {
  known <- evenly(which(!is.na(measured)), 1e4)
  design <- cbind(1, stated)
  slopes <- stats::lm.wfit(
    design[known, , drop = FALSE], measured[known], 1 / (error[known] + stats::median(error[known]))
  )$coefficients
  expected <- drop(design %*% replace(slopes, is.na(slopes), 0))
  surprise <- measured - expected
  spread <- stats::weighted.mean(pmin(surprise^2, 1)[known] - error[known], 1 / error[known])
  spread <- pmax(spread, surprise^2 - 9 * error, 0)
  kept <- spread / (spread + error)
  list(log = expected + kept * surprise, error = kept * error, surprise = surprise)
}
