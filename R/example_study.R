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
#' @section A second ancestry, a related trait and annotations:
#' The people above are of ancestry A. These files have the same variants.
#'
#' | file | contents |
#' | --- | --- |
#' | `gwas_b.tsv.gz` | a GWAS of the same trait in 4,000 people of ancestry B |
#' | `diverse.bed`, `.bim`, `.fam` | 200 more people of A, 200 of B and 140 admixed |
#' | `diverse.tsv` | their `id`, `ancestry`, `share_b` of the genome, `trait` and `genetic_value` |
#' | `effects_b.tsv` | the true effects in B |
#' | `gwas_related.tsv.gz` | a GWAS of another trait, in the same 12,000 and 8,000 more of A |
#' | `annotations.tsv.gz` | six annotations of each variant; see [annotation_files] |
#'
#' B has other frequencies and other linkage disequilibrium, and is about as far from A as one
#' continent's people are from another's. The same 150 variants are causal, with effects that
#' correlate at 0.9. In admixed people, an allele has the effect of the ancestry that it came from.
#' Genetic values are measured from the mean of A. `diverse.bed` serves both as a cohort and as one
#' LD panel for the two GWAS.
#'
#' The related trait has the same causal variants too. Its effects correlate with the trait's at
#' 0.7, and its environment at 0.3.
#'
#' Causal variants are more often `coding`, and have a higher `conservation`. The other annotations
#' have nothing to do with the trait.
#'
#' @source Simulated by the scripts in `data-raw` in the package's repository.
#' @name example_study
#' @examples
#' study <- function(file) system.file("extdata", file, package = "pgsbayes")
#' scores <- pgs_score(study("score.txt"), study("cohort.bed"))
#' outcomes <- read.delim(study("outcomes.tsv"))
#' cor(scores$score, outcomes$genetic_value)
#'
#' # The score does less well in people unlike those of its GWAS.
#' people <- merge(
#'   pgs_score(study("score.txt"), study("diverse.bed")), read.delim(study("diverse.tsv"))
#' )
#' sapply(split(people, people$ancestry), function(x) cor(x$score, x$genetic_value))
NULL
