# Human pseudo-autosomal regions, as the Genome Reference Consortium gives them: 1 is in both
# GRCh37 and GRCh38, 2 is in GRCh38, 3 in GRCh37 and 4 in GRCh38. The rest of X is 0.
par_region <- function(pos) {
  starts <- c(10001, 2699521, 2781480, 154931044, 155260561, 155701383, 156030896)
  region <- c(0L, 1L, 2L, 0L, 3L, 0L, 4L, 0L)[findInterval(pos, starts) + 1]
  replace(region, is.na(region), 0L)
}

# Over several variants, heterozygotes less half of the rarer homozygotes. In Hardy-Weinberg
# proportions this is well above 0, and on a haploid chromosome it is not.
heterozygote_excess <- function(called, sum, squares) {
  heterozygotes <- 2 * sum - squares
  sum(heterozygotes - pmin(sum - heterozygotes, 2 * called - sum - heterozygotes) / 4)
}
