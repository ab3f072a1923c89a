# A study whose errors correlate with the earlier ones' by more than this adds nothing. It is muted,
# since its difference from them would pass for exact knowledge.
most_overlap <- 0.95

# Regresses each study's errors on the earlier ones', given their `correlations` and the `scale` of
# each one's z. Gives the `slopes`, the share `explained`, and whether the study is `repeated`.
shared_errors <- function(correlations, scale = diag(correlations)) {
  slopes <- 0 * correlations
  explained <- numeric(length(scale))
  for (s in seq_along(scale)[-1]) {
    earlier <- which(seq_along(scale) < s & explained <= most_overlap^2)
    slopes[s, earlier] <- solve(correlations[earlier, earlier], correlations[earlier, s])
    explained[s] <- sum(slopes[s, ] * correlations[s, ])
  }
  repeated <- explained > most_overlap^2
  list(
    slopes = slopes * sqrt(outer(scale, scale, "/")), explained = explained * !repeated,
    repeated = repeated
  )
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
  at <- match(one$columns$united, other$columns$united, incomparables = NA)
  own <- one$columns$z / sqrt(one$errors$scale)
  theirs <- other$columns$z[at] * sign(one$columns$scale * other$columns$scale[at]) /
    sqrt(other$errors$scale)
  # The contrasts are among the variants that both have, and `peak` is the larger study's.
  one$columns$z <- pmax(abs(own), abs(theirs))
  if (sum(!is.na(one$columns$z)) < min_variants) {
    return(0)
  }
  contrasts <- sample_contrasts(one)
  variance <- contrast_variance(contrasts, one$errors$weights) / one$errors$scale
  standard <- function(z) {
    value <- colSums(contrasts$weights * z[contrasts$rows])
    pmin(pmax(value / sqrt(variance), -clear_z), clear_z)
  }
  x <- standard(own)
  y <- standard(theirs)
  # Signal that the studies share is kept out by its own term, and by the weights.
  design <- contrasts$terms[, c("scale", "signal")] / variance
  weighted <- design / (1 + contrasts$peak)^2
  lever <- solve(crossprod(weighted, design) + diag(1e-6, 2), t(weighted))[1, ]
  sampling <- drop(lever %*% cbind(x * y, x^2, y^2))
  clear <- sampling[1]^2 > clear_z^2 * sum((lever * x * y)^2) && all(sampling[-1] > 0)
  if (clear) max(min(sampling[1] / sqrt(sampling[2] * sampling[3]), 1), -1) else 0
}
