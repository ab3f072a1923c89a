# Compares a batch of segments with the GWAS, and sets aside the variants that would mislead the
# sampler. Gives the `study`, the `segments` with their `z`, `se` and `slack`, and the `misfit`.
screen_batch <- function(study, segments, people) {
  column <- function(name) unlist(lapply(segments, `[[`, name))
  if (!is.null(column("asked"))) study <- set_rows_aside(study, column("asked"), column("status"))
  row <- column("row")
  row[which(study$status[row] != "used")] <- NA
  scale <- study$table$se[row] * ld_signs(study, row)
  if (people == Inf) {
    # The slack covers the rounding of the correlations to 16 bits.
    data <- list(row = row, z = study$table$beta[row] / scale, scale = scale, slack = rep(1e-3, length(row)))
    data$noise <- data$tolerance <- numeric(length(row))
    return(list(study = study, segments = distribute(segments, data), misfit = 0))
  }

  loadings <- do.call(rbind, lapply(segments, function(segment) segment$band$loadings))
  structure <- find_structure(study$table$beta[row] / scale, loadings)
  freq <- ifelse(scale > 0, column("freq"), 1 - column("freq"))
  copies <- 2 * column("called") * pmin(freq, 1 - freq)
  sizes <- relative_sizes(study, row, freq, copies)
  study <- set_rows_aside(study, row, size_status(study, row, sizes, freq))
  # Each z is put on the scale of its region's sample size, where a smaller sample shows as noise.
  scale <- replace(scale * sqrt(sizes), which(study$status[row] != "used"), NA)
  noise <- pmax(abs(1 / sizes - 1) - tune("nz", 0.05), 0)
  data <- list(row = row, z = study$table$beta[row] / scale, scale = scale, noise = noise, tolerance = 0.01 + 2 / copies)

  if (!is.null(structure)) data <- remove_structure(data, structure, loadings)

  misfit <- measure_misfit(distribute(segments, data))
  data$tolerance <- data$tolerance + misfit
  bad <- which(unlist(cpp_contradictions(distribute(segments, data), people, workers("Checking z against LD"))))
  check_contradictions(length(bad), sum(!is.na(scale)), misfit)
  data$z[bad] <- data$scale[bad] <- NA
  data$slack <- tune("eps", 0.005) + tune("epsc", 0.5) / copies + tune("mis", 1) * misfit
  list(
    study = set_rows_aside(study, row[bad], "z_contradicts_panel"), segments = distribute(segments, data),
    structure = structure, misfit = misfit, freq_agreement = correlation(study$own_freq[row], freq)
  )
}

# Adds to each segment its stretch of each of the `columns`.
distribute <- function(segments, columns) {
  sizes <- lengths(lapply(segments, `[[`, "row"))
  Map(function(segment, size, before) {
    replace(segment, names(columns), lapply(columns, `[`, before + seq_len(size)))
  }, segments, sizes, cumsum(sizes) - sizes)
}

correlation <- function(x, y) {
  known <- which(!is.na(x + y))
  if (length(known) < 10 || stats::sd(x[known]) * stats::sd(y[known]) == 0) {
    NA_real_
  } else {
    stats::cor(x[known], y[known])
  }
}

# Each variant's sample size, over that of its region. The model needs them to be alike. A standard
# error tells the size, as 1 / (se^2 2f(1 - f)), and also what poor imputation has cost.
relative_sizes <- function(study, row, panel_freq, copies) {
  n <- study$table$n[row]
  log_n <- if (all(is.na(n))) numeric(length(row)) else log(fill_with_mean(n))
  # A large effect lowers its own standard error.
  log_variance <- log(
    study$table$se[row]^2 + if (all(is.na(n))) 0 else study$table$beta[row]^2 / exp(log_n)
  )
  own <- study$own_het[row]
  log_het <- log(data.table::fcoalesce(own, heterozygosity(panel_freq)))
  if (!follows_frequency(log_variance + log_n, log_het)) {
    return(exp(log_n - regional_level(log_n)))
  }
  excess <- -log_variance - log_het - log_n
  excess <- excess - stats::median(excess, na.rm = TRUE)
  doubt <- ifelse(is.na(own), 0.1 + 2.5 / sqrt(copies), 0)
  log_size <- log_n + sign(excess) * pmax(abs(excess) - doubt, 0)
  exp(log_size - regional_level(log_size))
}

# Standard errors that do not fall as the frequency rises are not per allele, and tell no size.
follows_frequency <- function(log_variance, log_het) {
  known <- which(!is.na(log_variance + log_het))
  spread <- stats::var(log_het[known])
  length(known) >= 10 && (spread < 1e-3 || stats::cov(log_variance[known], log_het[known]) / spread < -0.4)
}

# The log size to aim at in each stretch of the genome. A higher one means more people but fewer
# variants, which count for less as their neighbours tag them.
regional_level <- function(log_size) {
  best_level <- function(values) {
    values <- sort(values)
    if (length(values) < 20) {
      return(NA_real_)
    }
    cut <- which.max(values + log(rev(seq_along(values))) / 2)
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

size_status <- function(study, row, sizes, panel_freq) {
  status <- rep("used", length(row))
  status[which(sizes < tune("drop", 0.25))] <- "small_sample"
  gap <- abs(study$own_freq[row] - panel_freq)
  other_allele <- gap > max(frequency_tolerance, 8 * stats::median(gap, na.rm = TRUE))
  n <- study$table$n[row]
  unexplained <- sizes < 0.3 * ifelse(is.na(n), 0.3, pmin(n / stats::median(n, na.rm = TRUE), 1))
  replace(status, which(sizes > 3 | unexplained | other_allele), "se_contradicts_panel")
}

# The variance by which z values stray from what their partners predict, beyond the expected. It is
# near 0 for a panel of the right ancestry. The median ignores single bad variants.
measure_misfit <- function(segments) {
  stride <- max(1, sum(lengths(lapply(segments, `[[`, "z"))) %/% 3000)
  parts <- lapply(segments, cpp_sample_residuals, stride)
  squared <- unlist(lapply(parts, `[[`, "squared"))
  expected <- unlist(lapply(parts, `[[`, "expected"))
  if (length(squared) < 50) {
    return(0)
  }
  max(0, stats::median(squared / stats::qchisq(0.5, 1) - expected))
}

check_contradictions <- function(bad, total, misfit) {
  if (total == 0) {
    return(invisible())
  }
  if ((bad > 0.15 * total && bad > 20) || misfit > 1) {
    abort(
      "The GWAS contradicts the LD panel: ", format_percent(bad / total),
      " of its z values disagree ",
      "with their neighbours', and the misfit is ", signif(misfit, 2), ". Likely causes: effects ",
      "that are not all for the allele given, or a panel of another ancestry.",
      class = "pgsbayes_ld_mismatch"
    )
  }
}
