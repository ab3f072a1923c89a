# Checks of the GWAS estimates alone.

diagnose_p_values <- function(estimates) {
  log_p <- estimates[["log_p"]]
  # A p-value near 1 is too coarsely rounded to give a z value, and one at a floor is no measure.
  rows <- evenly(which(log_p < log(0.5) & log_p > log(1e-15)), 50000)
  if (length(rows) < 5) {
    return(finding(NA, "There are too few p-values to compare with."))
  }
  own <- abs(estimates$beta[rows] / estimates$se[rows])
  stated <- z_of_log_p(log_p[rows])
  ratio <- stats::median(own / stated)
  off <- mean(abs(own - stated) > 0.4 + 0.2 * stated)
  finding(
    abs(log(ratio)) < 0.1 && off < 0.02,
    "beta/se is ", sprintf("%.2f", ratio), " times the p-value's z",
    if (off > 0) paste0("; ", format_share(off), " are far off"), ".",
    advice = "Effect, SE and p must come from one test. Name them in `read_sumstats(columns = )`."
  )
}

format_share <- function(share) format_percent(signif(share, 2))

# n * se^2 * 2f(1 - f) estimates the trait's variance, which is the same for every variant.
diagnose_sample_sizes <- function(estimates) {
  implied <- implied_variances(estimates)
  implied <- implied[which(implied > 0 & genotype_variances(estimates) > 0.02)]
  if (length(implied) < 20) {
    return(finding(NA, "This needs sample sizes and frequencies for 20 common variants."))
  }
  distance <- abs(log(implied / stats::median(implied)))
  off <- mean(distance > log(1.5))
  finding(
    off < 0.1 && mean(distance > log(3)) < 0.02,
    format_share(1 - off), " of SEs follow from n and the frequency.",
    advice = paste(
      "Some variants have another sample size or frequency than stated, or were poorly imputed.",
      "Use the per-variant n, and filter on imputation quality."
    )
  )
}

# Under any prior centred on zero, small z values outnumber those twice as large.
diagnose_selection <- function(estimates) {
  fit <- attr(estimates, "fit")
  advice <- "Use the GWAS's full results: variants below the threshold carry much of a score."
  if (identical(fit$prior, "threshold")) {
    return(finding(FALSE, "Variants were kept by p-value, and their effects not shrunk.",
      advice = "Selected effects are overestimated. Use pgs_weights(), which shrinks them."
    ))
  }
  if (isTRUE(fit$z_threshold > 0)) {
    return(finding(FALSE, "Only variants with |z| above ", format_number(fit$z_threshold, 2),
      " were given; the fit allowed for that.",
      advice = advice
    ))
  }
  z <- abs(estimates$beta / estimates$se)
  if (length(z) < 20) {
    return(finding(NA, "There are too few variants to tell."))
  }
  limits <- 2^(-3:3)
  below <- cumsum(tabulate(findInterval(z, limits) + 1L, length(limits)))
  inner <- utils::head(below, -1)
  outer <- diff(below)
  lacking <- inner < outer / 3 & stats::pbinom(inner, inner + outer, 0.5) < 1e-4
  if (!any(lacking)) {
    return(finding(TRUE, "Small z values are as common as they should be."))
  }
  limit <- limits[max(which(lacking))]
  finding(FALSE, "Too few variants have |z| below ", limit, ".", advice = advice)
}

# Independent variants have unrelated z values, whatever their effects.
diagnose_independence <- function(weights, fit) {
  if (is_joint(weights)) {
    return(finding(TRUE, "Variants were fitted jointly, with LD."))
  }
  pairs <- neighbour_pairs(weights)
  if (nrow(pairs) == 0) {
    return(finding(NA, "This needs the variants' positions."))
  }
  advice <- "Each signal is counted once for each variant that tags it. Use pgs(), or pass `ld =`."
  crowding <- mean(pairs$close)
  pairs <- pairs[evenly(which(pairs$close), 50000), ]
  size <- function(at) data.table::frank(abs(weights$beta[at] / weights$se[at]))
  r <- if (nrow(pairs) > 2) suppressWarnings(stats::cor(size(pairs$left), size(pairs$right)))
  correlated <- isTRUE(r * crowding > 0.03 & r > 4 / sqrt(nrow(pairs)))
  hits <- isTRUE(fit$z_threshold > 0)
  if (correlated || nrow(pairs) >= 200 && !hits) {
    found <- sprintf("Neighbours' |z| values correlate at %.2f.", r)
    return(finding(!correlated, found, advice = advice))
  }
  # Hits that crowd together are in LD. Other variants may be, but are too few to tell.
  finding(
    if (crowding < 0.2) TRUE else if (hits) FALSE else NA,
    format_share(crowding), " of variants are within 100 kb of the next.",
    advice = advice
  )
}

neighbour_pairs <- function(weights) {
  chr <- weights[["chr"]]
  pos <- weights[["pos"]]
  rows <- which(!is.na(chr) & !is.na(pos))
  rows <- rows[order(chr[rows], pos[rows], method = "radix")]
  left <- utils::head(rows, -1)
  right <- rows[-1]
  data.frame(left, right, close = chr[left] == chr[right] & pos[right] - pos[left] < 1e5)
}
