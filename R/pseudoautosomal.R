# Human pseudo-autosomal regions, as the Genome Reference Consortium gives them: 1 is in both
# GRCh37 and GRCh38, 2 is in GRCh38, 3 in GRCh37 and 4 in GRCh38. The rest of X is 0.
par_region <- function(pos) {
  starts <- c(10001, 2699521, 2781480, 154931044, 155260561, 155701383, 156030896)
  region <- c(0L, 1L, 2L, 0L, 3L, 0L, 4L, 0L)[findInterval(pos, starts) + 1]
  replace(region, is.na(region), 0L)
}
