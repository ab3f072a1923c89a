# Compares a batch of segments with the GWAS, and sets aside the variants that would mislead the
# sampler. Gives the `study`, the `misfit` and the `segments`, with these for each variant:
# * `z`, for the allele that the LD counts, or NA if it is not in play;
# * `scale`, which turns its u into a weight;
# * `noise` and `tolerance`, the variances by which its z may stray, as in src/ld/consistency.h;
# * `slack`, added to its diagonal entry for the sampler.
screen_panel <- function(study, segments, people) {
  study <- set_rows_aside(study, collect(segments, "asked"), collect(segments, "status"))
  row <- rows_in_play(study, segments)
  se <- null_errors(study, row)
  data <- aligned_z(study, row, se)

  freq <- abs(collect(segments, "freq") - (data$scale < 0))
  copies <- 2 * collect(segments, "called") * pmin(freq, 1 - freq)
  sizes <- relative_sizes(study, row, se, freq, copies)
  study <- set_rows_aside(study, row, size_status(study, row, sizes, freq))
  data$z[which(study$status[row] != "used")] <- NA
  loadings <- batch_loadings(segments)
  structure <- find_structure(data$z, loadings)
  if (!is.null(structure)) data <- remove_structure(data, structure, loadings)
  data <- equalise_sizes(data, sizes)

  # The fewer copies of an allele the panel has, the less its LD is to be trusted.
  data$tolerance <- 0.01 + 2 / copies
  misfit <- max(
    measure_misfit(distribute(segments, data)), divergence(study$own_freq[row], freq, people)
  )
  data$tolerance <- data$tolerance + misfit
  data$slack <- 0.003 + 0.5 / copies + misfit
  bad <- cpp_contradictions(distribute(segments, data), people, workers("Checking z against LD"))
  bad <- which(unlist(bad))
  check_contradictions(length(bad), sum(!is.na(data$z)), misfit)
  data$z[bad] <- NA
  list(
    study = set_rows_aside(study, row[bad], "z_contradicts_panel"),
    segments = distribute(segments, data), structure = structure, misfit = misfit,
    freq_agreement = correlation(study$own_freq[row], freq)
  )
}

# As screen_panel(), for a correlation matrix, which says nothing to judge a variant by.
screen_matrix <- function(study, segments, people) {
  row <- rows_in_play(study, segments)
  data <- aligned_z(study, row, study$table$se[row])
  data$noise <- data$tolerance <- numeric(length(row))
  data$slack <- rep(matrix_slack(people), length(row))
  list(study = study, segments = distribute(segments, data), misfit = 0)
}

rows_in_play <- function(study, segments) {
  row <- collect(segments, "row")
  replace(row, which(study$status[row] != "used"), NA)
}

aligned_z <- function(study, row, se) {
  scale <- se * ld_signs(study, row)
  list(row = row, z = study$table$beta[row] / scale, scale = scale)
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

# The variance by which z values stray from what their partners predict, beyond the expected. It is
# near 0 for a panel of the right ancestry. The median ignores single bad variants.
measure_misfit <- function(segments) {
  stride <- max(1, sum(lengths(lapply(segments, `[[`, "z"))) %/% 3000)
  parts <- lapply(segments, cpp_sample_residuals, stride)
  squared <- collect(parts, "squared")
  expected <- collect(parts, "expected")
  if (length(squared) < 50) {
    return(0)
  }
  # A variant's own effect is what its partners cannot predict. That counts where most have one.
  z2 <- stats::median(evenly(collect(segments, "z"), 20000)^2, na.rm = TRUE) / stats::qchisq(0.5, 1)
  expected <- expected + expected^2 * max(z2 - 1, 0) / mean(collect(parts, "ld_score"))
  below_median <- 0.5 - 1 / sqrt(length(squared)) # by two standard errors
  max(0, stats::quantile(squared / stats::qchisq(0.5, 1) - expected, below_median, names = FALSE))
}

# Fst between the GWAS and the panel. Where frequencies have drifted apart, so has LD. They are
# folded, as the GWAS's may be of the minor allele.
divergence <- function(gwas, panel, people) {
  gap <- abs(gwas - 0.5) - abs(panel - 0.5)
  typical <- stats::median(evenly(gap^2 / heterozygosity((gwas + panel) / 2), 5000), na.rm = TRUE)
  min(max(typical / stats::qchisq(0.5, 1) - 1 / people, 0, na.rm = TRUE), 0.2)
}

check_contradictions <- function(bad, total, misfit) {
  if (total == 0) {
    return(invisible())
  }
  if ((bad > 0.15 * total && bad > 20) || misfit > 0.6) {
    abort(
      "The GWAS contradicts the LD panel: ", format_percent(bad / total),
      " of its z values disagree ",
      "with their neighbours', and the misfit is ", signif(misfit, 2), ". Likely causes: effects ",
      "that are not all for the allele given, or a panel of another ancestry.",
      class = "pgsbayes_ld_mismatch"
    )
  }
}
