# A study whose errors correlate with an earlier one's by more than this adds nothing. It is muted,
# since its difference from that one would pass for exact knowledge.
most_overlap <- 0.95

repeated_studies <- function(errors) colSums(abs(errors) * upper.tri(errors) > most_overlap) > 0

# The correlations for the sampler. They can be inverted even if one study is the sum of two others.
sampler_errors <- function(errors) {
  kept <- !repeated_studies(errors)
  parts <- eigen(errors * tcrossprod(kept) + diag(1 - kept, length(kept)), symmetric = TRUE)
  stats::cov2cor(parts$vectors %*% (pmax(parts$values, 1 - most_overlap) * t(parts$vectors)))
}

# Studies that share people share errors, which shows in their contrasts at the same variants.
error_correlations <- function(evidence) {
  errors <- diag(length(evidence))
  for (s in seq_along(evidence)[-1]) {
    for (t in seq_len(s - 1)) {
      errors[s, t] <- errors[t, s] <- error_correlation(evidence[[t]], evidence[[s]])
    }
  }
  errors
}

error_correlation <- function(one, other) {
  contrasts <- one$contrasts
  at <- match(one$columns$united[contrasts$rows], other$columns$united, incomparables = NA)
  sign <- sign(one$columns$scale[contrasts$rows] * other$columns$scale[at])
  theirs <- colSums(contrasts$weights * other$columns$z[at] * sign)
  known <- which(!is.na(theirs))
  if (length(known) < min_variants) {
    return(0)
  }
  variance <- one$errors$variance[known]
  standard <- function(x, scale) {
    pmin(pmax(x[known] / sqrt(variance * scale / one$errors$scale), -clear_z), clear_z)
  }
  x <- standard(contrasts$value, one$errors$scale)
  y <- standard(theirs, other$errors$scale)
  # The second column takes up the signal that the studies share.
  design <- contrasts$terms[known, c("scale", "signal")] / variance
  inverse <- solve(crossprod(design) + diag(c(0, 1e-3)))
  sampling <- (inverse %*% crossprod(design, cbind(x * y, x^2, y^2)))[1, ]
  clear <- sampling[1]^2 > clear_z^2 * inverse[1, 1] * stats::var(x * y) && all(sampling[-1] > 0)
  if (clear) max(min(sampling[1] / sqrt(sampling[2] * sampling[3]), 1), -1) else 0
}
