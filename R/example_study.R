#' A small simulated study
#'
#' Files to try the package on, in `system.file("extdata", package = "pgsbayes")`. No real person or
#' variant is in them.
#'
#' | file | contents |
#' | --- | --- |
#' | `cohort.bed`, `.bim`, `.fam` | 1,000 people at 3,000 variants; 0.1% of calls are missing |
#' | `gwas.tsv.gz` | a GWAS of 12,000 other people, in the GWAS Catalog's layout |
#' | `outcomes.tsv` | the cohort's `id`, `age`, `sex`, `trait`, `case` and true `genetic_value` |
#' | `score.txt` | the estimates of the GWAS's lead variants, as a PGS Catalog scoring file |
#' | `effects.tsv` | the true effect, as `weight`, of each of the 150 causal variants |
#'
#' There are four chromosomes of about 15 Mb. Each haplotype is a mosaic of 120 founders, whose
#' genealogy changes along the chromosome, mostly at recombination hotspots. So linkage
#' disequilibrium comes in blocks, as it does in people.
#'
#' The genetic value is centred, and explains a quarter of the trait's variance in the GWAS. In the
#' cohort, age and sex add to the trait, and `case` is 1 where it is above 1. For half of the
#' variants, the GWAS and the cohort count different alleles.
#'
#' @source Simulated by `data-raw/example_study.R` in the package's repository.
#' @name example_study
#' @examples
#' study <- function(file) system.file("extdata", file, package = "pgsbayes")
#' scores <- pgs_score(study("score.txt"), study("cohort.bed"))
#' outcomes <- read.delim(study("outcomes.tsv"))
#' cor(scores$score, outcomes$genetic_value)
NULL
