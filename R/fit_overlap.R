# Studies that share people share errors, which shows in their contrasts at the same variants.
error_correlations <- function(evidence) {
  correlation <- diag(length(evidence))
  for (s in seq_along(evidence)[-1]) {
    for (t in seq_len(s - 1)) {
      correlation[s, t] <- correlation[t, s] <- error_correlation(evidence[[t]], evidence[[s]])
    }
  }
  # Even one study given twice leaves the matrix invertible.
  parts <- eigen(correlation, symmetric = TRUE)
  stats::cov2cor(parts$vectors %*% (pmax(parts$values, 0.02) * t(parts$vectors)))
}

error_correlation <- function(one, other) {
  contrasts <- one$contrasts
  at <- match(one$columns$united[contrasts$rows], other$columns$united, incomparables = NA)
  sign <- sign(one$columns$scale[contrasts$rows] * other$columns$scale[at])
  theirs <- colSums(contrasts$weights * other$columns$z[at] * sign)
  known <- which(!is.na(theirs))
  if (length(known) < 100) {
    return(0)
  }
  variance <- one$errors$variance[known]
  standard <- function(x) {
    x <- x[known] / sqrt(variance)
    pmin(pmax(x, -3 * stats::mad(x)), 3 * stats::mad(x))
  }
  x <- standard(contrasts$value)
  y <- standard(theirs)
  # The second column takes up the signal that the studies share.
  terms <- contrasts$terms[known, ] / variance
  design <- cbind(terms[, "scale"] + terms[, "panel"], terms[, "signal"])
  inverse <- solve(crossprod(design) + diag(c(0, 1e-3)))
  sampling <- (inverse %*% crossprod(design, cbind(x * y, x^2, y^2)))[1, ]
  clear <- sampling[1]^2 > 9 * inverse[1, 1] * stats::var(x * y) && all(sampling[-1] > 0)
  if (clear) max(min(sampling[1] / sqrt(sampling[2] * sampling[3]), 1), -1) else 0
}

# A study with nearly the same errors as an earlier one adds nothing. It is muted,
# since its difference from that one would pass for exact knowledge.
repeated_studies <- function(correlation) {
  colSums(abs(correlation) * upper.tri(correlation) > 0.95) > 0
}
