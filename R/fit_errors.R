# The errors of a GWAS and its LD, estimated from a sample of `contrasts`: each z less its
# prediction from its partners in LD. The variance of a sound one is linear in these:
# * `scale`, the variance of a z where there is no effect. Genomic control lowers it.
# * `unshared`, the part of a smaller sample's noise that neighbours do not share.
# * `panel` and `misfit`, the noise that the LD's errors add: for rare alleles, and for all.
# * `signal` and `leak`, for the effects that the partners fail to cancel: small ones, and peaks.
# * `doubt`, the weight of a variant's own doubt.
# `shares` are those of sound, reversed and outlying variants.
estimate_errors <- function(contrasts, learns_scale) {
  terms <- contrasts$terms
  squares <- contrasts$value^2
  errors <- error_priors["mean", ]
  typical <- stats::median(squares / drop(terms %*% errors)) / stats::qchisq(0.5, 1)
  errors <- errors * if (learns_scale && isTRUE(typical > 0)) typical else 1
  shares <- proportions(state_counts)
  for (step in 1:10) {
    scale <- errors[["scale"]]
    variance <- pmax(drop(terms %*% errors), scale * least_ridge)
    states <- cpp_infer_states(contrasts, variance, shares)
    shares <- proportions(rowSums(states) + state_counts)
    # Nearly perfect partners would otherwise outweigh all the rest.
    weight <- sqrt(states[1, ] / 2) / (variance + scale / 10)
    sd <- c(learns_scale * scale_sd(scale) + 1e-6, error_priors["sd", -1]) * scale
    centre <- c(1, error_priors["mean", -1] * scale)
    errors <- nonnegative_fit(
      rbind(terms * weight, diag(1 / sd)), c(winsorised(squares, variance) * weight, centre / sd)
    )
    errors[["scale"]] <- max(errors[["scale"]], scale / 2)
  }
  c(as.list(errors), list(shares = shares))
}

# In units of the scale. They decide only where the variants are few or uncorrelated.
error_priors <- cbind(
  scale = c(mean = 1, sd = NA), unshared = c(0.5, 1), panel = c(1, 1), misfit = c(0, 0.05),
  signal = c(0, Inf), leak = c(0.015, 0.003), doubt = c(0, 1)
)

# Hits were chosen for their z, so they cannot show its scale. What families add to that predicts
# their relatives, and is left to the effects.
shows_scale <- function(evidence) evidence$study$z_threshold == 0 && !is_of_families(evidence)

# The log of the scale has a Cauchy prior, so that one that is far from 1 is not drawn towards it.
scale_sd <- function(scale) sqrt((log(clear_factor)^2 + log(scale)^2) / 2)

# Prior counts of sound, reversed and outlying variants.
state_counts <- c(200, 0.2, 0.2)

# Huber's second proposal: the squares, cut at `clear_z` SDs, and raised to have the same mean.
winsorised <- function(squares, variance, cut = clear_z^2) {
  kept <- stats::pchisq(cut, 3) + cut * stats::pchisq(cut, 1, lower.tail = FALSE)
  pmin(squares, cut * variance) / kept
}

# Least squares, dropping the most negative coefficient until none is left.
nonnegative_fit <- function(x, y) {
  cross <- crossprod(x)
  target <- drop(crossprod(x, y))
  unit <- 1 / sqrt(diag(cross))
  kept <- seq_along(target)
  repeat {
    found <- solve(stats::cov2cor(cross)[kept, kept], (target * unit)[kept], tol = 0)
    if (all(found >= 0) || length(kept) == 1) break
    kept <- kept[-which.min(found)]
  }
  replace(0 * target, kept, pmax(found, 0) * unit[kept])
}
