# A variant that explains much of the trait lowers its own standard error, so that its z is no
# longer linear in the LD. This gives the standard errors that such variants would have with no
# effect.
null_errors <- function(study, row) {
  se <- study$table$se[row]
  z2 <- (study$table$beta[row] / se)^2
  n <- fill_with_mean(study$table$n[row])
  # So small an n counts studies, not people.
  if (!isTRUE(stats::median(n) >= 100)) n <- implied_size(z2, se^2 * study$own_het[row])
  se * sqrt(1 + z2 / n)
}

# The sample size shows in how far the strongest signals' variances fall short. Inf if they do not.
implied_size <- function(z2, variance) {
  strongest <- which(z2 > max(900, z2 / 2, na.rm = TRUE))
  shortfall <- stats::median(variance, na.rm = TRUE) / variance[strongest] - 1
  if (isTRUE(stats::median(shortfall) > 0.1)) 1 / stats::median(shortfall / z2[strongest]) else Inf
}

# Each variant's sample size, over that of its region. A standard error tells the size, as
# 1 / (se^2 2f(1 - f)), and also what poor imputation has cost.
relative_sizes <- function(study, row, se, panel_freq, copies) {
  n <- study$table$n[row]
  log_n <- if (all(is.na(n))) numeric(length(row)) else log(fill_with_mean(n))
  log_variance <- 2 * log(se)
  own <- study$own_het[row]
  log_het <- log(data.table::fcoalesce(own, heterozygosity(panel_freq)))
  if (!follows_frequency(log_variance + log_n, log_het)) {
    return(exp(log_n - regional_level(log_n)))
  }
  excess <- -log_variance - log_het - log_n
  excess <- excess - stats::median(excess, na.rm = TRUE)
  doubt <- ifelse(is.na(own), 0.05 + 2.5 / sqrt(copies), 0)
  log_size <- log_n + excess * (abs(excess) > doubt)
  exp(log_size - regional_level(log_size))
}

# Standard errors that do not fall as the frequency rises are not per allele, and tell no size.
follows_frequency <- function(log_variance, log_het) {
  known <- which(!is.na(log_variance + log_het))
  spread <- stats::var(log_het[known])
  slope <- function() stats::cov(log_variance[known], log_het[known]) / spread
  length(known) >= 10 && (spread < 1e-3 || slope() < -0.4)
}

# The log size to aim at in each stretch of the genome. A higher one means more people but fewer
# variants, which count for less as their neighbours tag them.
regional_level <- function(log_size) {
  best_level <- function(values) {
    values <- sort(values)
    if (length(values) < 20) {
      return(NA_real_)
    }
    above <- rev(seq_along(values))
    cut <- which.max((values + log(above) / 2)[above > 0.15 * length(values)])
    stats::median(values[values >= values[cut] & values < values[cut] + 0.2])
  }
  overall <- best_level(evenly(log_size, 20000))
  if (is.na(overall)) {
    return(stats::median(log_size, na.rm = TRUE))
  }
  if (mean(abs(log_size - overall) > 0.3, na.rm = TRUE) < 0.002) {
    return(overall)
  }
  stretch <- (seq_along(log_size) - 1L) %/% 250L + 1L
  levels <- vapply(split(log_size, stretch), best_level, 0)
  ifelse(abs(levels - overall) > 0.3 & !is.na(levels), levels, overall)[stretch]
}

# Puts each z on the scale of its region's sample size, where a smaller sample shows as noise.
equalise_sizes <- function(data, sizes) {
  data$z <- data$z / sqrt(sizes)
  data$scale <- data$scale * sqrt(sizes)
  data$noise <- pmax(abs(1 / sizes - 1) - 0.05, 0)
  data
}

size_status <- function(study, row, sizes, panel_freq) {
  status <- rep("used", length(row))
  status[which(sizes < 0.25)] <- "small_sample"
  gap <- abs(study$own_freq[row] - panel_freq)
  other_allele <- gap > max(frequency_tolerance, 8 * stats::median(gap, na.rm = TRUE))
  n <- study$table$n[row]
  unexplained <- sizes < 0.3 * ifelse(is.na(n), 0.3, pmin(n / stats::median(n, na.rm = TRUE), 1))
  replace(status, which(sizes > 3 | unexplained | other_allele), "se_contradicts_panel")
}
