# z values alone give no Fst, as variants that were measured in different people differ just as
# ancestries do. But such errors take no account of how far apart two variants lie. Recombination
# does: of two pairs that a panel correlates alike, the nearer is the likelier to be as correlated
# in another ancestry. In the GWAS's own, distance says nothing that the panel has not.

# Refuses a new_gwas_ld() if the GWAS's pairs part with distance by more than chance, and than the
# `limit`. A right panel gives 0.01 at most, and one of another continent up to 0.1.
check_decay <- function(gwas, ld, limit = 0.02) {
  decay <- excess_decay(strong_pairs(gwas, ld$blocks), ld$people)
  if (isTRUE(decay$slope > max(limit, 3 * decay$se))) {
    refuse_ancestry(
      "The GWAS does not have the ancestry of the LD panel, going by its z values: those of ",
      "variants in LD part with distance in a way that the panel's LD does not."
    )
  }
}

# Each probe's partners in strong LD, from as few blocks as have enough probes. Pairs of one
# `stretch` may share their errors, and each probe has a `weight` of 1 in all.
strong_pairs <- function(gwas, blocks) {
  sizes <- lengths(lapply(blocks, `[[`, "variant"))
  before <- cumsum(sizes) - sizes
  data.table::rbindlist(Map(function(block, before) {
    z <- abs(gwas$z[match(block$variant, gwas$variant)])
    pairs <- cpp_strong_pairs(block$band, evenly(which(!is.na(z)), max_probes))
    pairs <- lapply(pairs, `[`, !is.na(z[pairs$partner]))
    list(
      z = z[pairs$row], other = z[pairs$partner], lag = abs(pairs$row - pairs$partner),
      r = pairs$r, stretch = before + pairs$stretch, weight = 1 / tabulate(pairs$row)[pairs$row]
    )
  }, blocks[before < max_probes], before[before < max_probes]))
}

# The `slope` of the log gap between a pair's z values, for each SD of their log lag that their r
# leaves open, and its `se` by chance. A gap has the variance of z_evidence(). Signs are left out,
# as some may be wrong.
excess_decay <- function(pairs, people) {
  squares <- (pairs$z - pairs$other)^2 / typical_variance(pairs$z^2)
  gap <- log(squares / 2 + near_duplicate) / 2
  if (length(gap) < min_probes || !all(is.finite(gap))) {
    return(NULL)
  }
  weight <- proportions(pairs$weight)
  apart <- 1 - pairs$r + near_duplicate
  fit <- stats::lm.wfit(cbind(1, log(apart)), cbind(log(pairs$lag), gap), weight)
  parts <- rowsum(weight * fit$residuals[, 1] * fit$residuals[, 2], pairs$stretch)
  # The panel's r has a variance of about (1 - r) / n, and the lag makes up for some of that error.
  dilution <- prod(fit$coefficients[2, ]) * sum(weight * (1 - pairs$r) / apart^2) / people
  spread <- sqrt(sum(weight * fit$residuals[, 1]^2))
  list(slope = (sum(parts) - dilution) / spread, se = sqrt(sum(parts^2)) / spread)
}
