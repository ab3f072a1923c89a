#' Hard-thresholded weights, clumped or not
#'
#' The classical alternative to shrinkage, for comparison: keep the estimates that are significant
#' as they are, and give the rest no weight. The kept ones suffer from the winner's curse, and there
#' is no posterior SD.
#'
#' @section Clumping:
#' With `ld`, the significant variants are taken from the smallest p-value up, and each is kept
#' unless it is in LD with one that was kept before. Given genotypes, these are the index variants
#' of PLINK's `--clump`, whose r2 is that of the likeliest haplotype frequencies. Of a larger panel,
#' 4,000 people are used; they should have the ancestry of the GWAS. An [ld_reference()] or a matrix
#' gives the correlations that it holds, which a reference has tapered, so it keeps a few more.
#'
#' A significant variant that `ld` lacks cannot be clumped, and is left out as `not_in_panel`. So
#' the cohort to be scored makes the best `ld`: every clump is then led by a variant that it has.
#'
#' @inheritParams pgs_weights
#' @param p The largest two-sided p-value to keep, as computed from `beta` and `se`.
#' @param ld `NULL` for no clumping, else genotypes, an [ld_reference()] or anything it takes.
#' @param r2,window Two variants are in LD if their squared correlation is at least `r2` and they
#'   are at most `window` base pairs apart. Without positions, there is no window.
#' @return Weights as from [pgs_weights()], with a row for every variant. `kappa` is 1 or 0.
#' @examples
#' gwas <- data.frame(beta = c(0.10, -0.06, 0.02), se = c(0.04, 0.08, 0.02))
#' pgs_threshold(gwas, p = 0.05)
#'
#' study <- function(file) system.file("extdata", file, package = "pgsbayes")
#' clumped <- pgs_threshold(study("gwas.tsv.gz"), p = 1e-4, ld = study("cohort.bed"))
#' sum(clumped$kappa)
#' @export
pgs_threshold <- function(sumstats, p, ld = NULL, effects = c("allele", "standardized"), r2 = 0.1,
                          window = 250000) {
  check_given()
  check_number(p, "p", function(x) x > 0 && x <= 1, "above 0 and at most 1")
  effects <- check_choice(effects, "effects", c("allele", "standardized"))
  check_number(r2, "r2", function(x) x > 0 && x <= 1, "above 0 and at most 1")
  check_number(window, "window", function(x) x >= 1000, "of base pairs, from 1000")
  if (is.null(ld) && !(missing(r2) && missing(window))) abort("Clumping needs `ld`.")
  study <- convert_study(new_study(sumstats, effects), needs_frequencies = FALSE)
  kept <- abs(study$table$beta / study$table$se) >= stats::qnorm(p / 2, lower.tail = FALSE)
  if (!is.null(ld)) {
    significant <- which(kept & study$status == "used")
    kept[significant] <- clump(study$table, significant, ld, r2, window)
    study <- set_rows_aside(study, significant[is.na(kept[significant])], "not_in_panel")
  }
  rows <- which(study$status == "used")
  kappa <- as.numeric(kept[rows])
  fit <- new_fit("threshold", c(p = p, if (!is.null(ld)) c(r2 = r2, window = window)))
  columns <- list(kappa = kappa, weight = kappa * study$table$beta[rows])
  new_weights(list(study), new_posterior(columns, fit))
}
