# The panel's LD is within ancestries and families, so it describes a GWAS that was adjusted for
# them. One that was not has z = loadings %*% along + the adjusted z, where `along` is the trait's
# regression on the axes, and the same for every part of the genome.

batch_loadings <- function(segments) do.call(rbind, lapply(segments, \(x) x$band$loadings))

# `along`, or NULL if z has no such part. Without adjustment its squares average at least 1.
find_structure <- function(z, loadings) {
  at <- which(!is.na(z))
  if (ncol(loadings) == 0 || length(at) < 200) {
    return(NULL)
  }
  products <- rowsum(loadings[at, , drop = FALSE] * z[at], ceiling(seq_along(at) * 20 / length(at)))
  pairs <- tcrossprod(products)[upper.tri(diag(20))]
  along <- drop(
    solve(crossprod(loadings[at, , drop = FALSE]) + diag(1e-6, ncol(loadings)), colSums(products))
  )
  if (mean(along^2) > 1 && sum(pairs) > 4 * sqrt(sum(pairs^2))) along
}

# Adjusts the GWAS as if the axes had been covariates.
remove_structure <- function(data, along, loadings) {
  within <- sqrt(1 - rowSums(loadings^2))
  data$z <- drop(data$z - loadings %*% along) / within
  data$scale <- data$scale / within
  data
}

# A few axes are ancestries, whose differences in a trait are as likely to come from the
# environment. This many are families, whose differences are most of what such a GWAS knows.
family_axes <- 8

# What restore_relatedness() needs of a screened batch, or NULL. Its loadings turn weights, and not
# z values, into shifts along the axes.
structure_of_kept <- function(screened) {
  if (length(screened$structure) < family_axes) {
    return(NULL)
  }
  segments <- screened$segments
  loadings <- batch_loadings(segments)
  at <- which(!is.na(collect(segments, "z")))
  se <- collect(segments, "scale") * sqrt(1 - rowSums(loadings^2))
  list(
    along = screened$structure, row = collect(segments, "row")[at], se = se[at],
    loadings = loadings[at, , drop = FALSE]
  )
}

# Updates the weights by the observation along ~ N(t(loadings) %*% u, I), once for the whole genome.
# Relatives share more than the axes show, so the intervals would still be too narrow.
restore_relatedness <- function(result, parts) {
  if (length(parts) == 0) {
    return(result)
  }
  every <- function(name) lapply(parts, `[[`, name)
  at <- match(collect(parts, "row"), which(result$study$status == "used"))
  se <- collect(parts, "se")
  loadings <- do.call(rbind, every("loadings"))
  u <- result$columns$weight[at] / se
  variance <- mean((result$columns$post_sd[at] / se)^2)
  gap <- rowMeans(do.call(cbind, every("along"))) - crossprod(loadings, u)
  shift <- loadings %*% solve(crossprod(loadings) + diag(1 / variance, ncol(loadings)), gap)
  result$columns$weight[at] <- (u + drop(shift)) * se
  result$fit$withheld <- paste(
    "the GWAS was run in related individuals without allowing for that, so its errors are shared",
    "across chromosomes. The scores rank relatives of that sample, but may overstate differences"
  )
  replace(result, "draws", list(NULL))
}
