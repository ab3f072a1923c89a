# The residual variance of the GWAS's trait that the standard errors imply. Weights from a
# scoring file have only the figure itself.
trait_variance <- function(weights) {
  if (is.null(weights[["se"]]) || is.null(weights[["n"]])) {
    return(attr(weights, "fit")$trait_variance %||% NA_real_)
  }
  rows <- evenly(seq_len(nrow(weights)), 1000)
  columns <- .subset(weights, intersect(c("n", "se", "freq", "maf", "per_sd"), names(weights)))
  stats::median(implied_variances(list2DF(lapply(columns, `[`, rows))), na.rm = TRUE)
}

implied_variances <- function(weights) {
  weights[["n"]] * weights[["se"]]^2 * genotype_variances(weights)
}

# The variance of the genotype that each variant's effect refers to.
genotype_variances <- function(weights) {
  freq <- weights[["freq"]] %||% rep(NA_real_, NROW(weights))
  if (all(is.na(freq))) freq <- weights[["maf"]] %||% freq
  replace(heterozygosity(freq), which(weights[["per_sd"]] %||% FALSE), 1)
}
