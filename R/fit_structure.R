# The panel's LD is within ancestries and families, so it describes a GWAS that was adjusted for
# them. One that was not has z = loadings %*% along + the adjusted z, where `along` is the trait's
# regression on the axes, and the same for every part of the genome.

# `along` and the `loadings`, or NULL if z has no such part. Without adjustment the squares of
# `along` average at least 1, and the `stretches` of the genome agree on it.
find_structure <- function(z, loadings, stretches = 20) {
  at <- which(!is.na(z))
  if (ncol(loadings) == 0 || length(at) < stretches * min_variants) {
    return(NULL)
  }
  known <- loadings[at, , drop = FALSE]
  products <- rowsum(known * z[at], ceiling(seq_along(at) * stretches / length(at)))
  pairs <- tcrossprod(products)[upper.tri(diag(stretches))]
  along <- drop(solve(crossprod(known) + diag(1e-6, ncol(known)), colSums(products)))
  if (mean(along^2) > 1 && sum(pairs) > 4 * sqrt(sum(pairs^2))) {
    list(along = along, loadings = loadings)
  }
}

# Adjusts the GWAS as if the axes had been covariates.
remove_structure <- function(estimates, structure) {
  within <- sqrt(1 - rowSums(structure$loadings^2))
  shift <- drop(structure$loadings %*% structure$along)
  list(z = (estimates$z - shift) / within, se = estimates$se / within)
}

# A few axes are ancestries, whose differences in a trait are as likely to come from the
# environment. This many are families, whose differences are most of what such a GWAS knows.
is_of_families <- function(evidence) length(evidence$structure$along) >= 8

# Updates the weights by the observation along ~ N(t(loadings) %*% u, I). Relatives share more than
# the axes show, so the intervals would still be too narrow. `fitted` are the united variants.
restore_relatedness <- function(posterior, evidence, fitted) {
  structure <- evidence$structure
  if (!is_of_families(evidence)) {
    return(posterior)
  }
  row <- match(fitted, evidence$columns$united)
  at <- which(!is.na(row))
  loadings <- structure$loadings[row[at], , drop = FALSE]
  se <- evidence$columns$scale[row[at]] * sqrt(1 - rowSums(loadings^2))
  u <- posterior$columns$weight[at] / se
  gap <- structure$along - crossprod(loadings, u)
  variance <- mean((posterior$columns$post_sd[at] / se)^2)
  shift <- loadings %*% solve(crossprod(loadings) + diag(1 / variance, ncol(loadings)), gap)
  posterior$columns$weight[at] <- (u + drop(shift)) * se
  posterior$fit$withheld <- paste(
    "the GWAS was run in related individuals without allowing for that, so its errors are shared",
    "across chromosomes. The scores rank relatives of that sample, but may overstate differences"
  )
  new_posterior(posterior$columns, posterior$fit, draws = NULL)
}
