# ancestry_pcs() beside plink2 --pca, exact and approximate, with two threads each, on a cohort of
# four populations.
#
#   Rscript ancestry.R [people = 4000] [variants = 50000]
source(system.file("bench", "measure.R", package = "pgsbayes"))
arguments <- as.numeric(commandArgs(trailingOnly = TRUE))
people <- 4 * ceiling(c(arguments, 4000)[1] / 4)
variants <- c(arguments[-1], 50000)[1]
prefix <- tempfile("cohort")

# Each byte of the .bed holds one person of each population.
write_cohort <- function() {
  set.seed(1)
  bed <- file(paste0(prefix, ".bed"), "wb")
  on.exit(close(bed))
  writeBin(as.raw(c(108, 27, 1)), bed)
  for (ancestral in runif(variants, -2, 2)) {
    freq <- plogis(rnorm(4, ancestral, c(0.1, 0.2, 0.3, 0.5)))
    codes <- c(3L, 2L, 0L)[rbinom(people, 2, freq) + 1L]
    writeBin(as.raw(colSums(matrix(codes, 4) * 4^(0:3))), bed)
  }
  rows <- seq_len(variants)
  chr <- sort(rep_len(1:22, variants))
  writeLines(paste(chr, rows, 0, rows * 2000L, "A G"), paste0(prefix, ".bim"))
  writeLines(paste(seq_len(people), seq_len(people), "0 0 2 -9"), paste0(prefix, ".fam"))
}

plink_pca <- function(...) {
  options <- c("--bfile", prefix, "--maf", 0.01, "--pca", 10, ..., "--threads", 2, "--out", prefix)
  system.time(stopifnot(system2("plink2", shQuote(options), stdout = FALSE) == 0))[["elapsed"]]
}

write_cohort()
ours <- system.time(pcs <- pgsbayes::ancestry_pcs(prefix))[["elapsed"]]
peer <- c(approx = plink_pca("approx"), exact = plink_pca())
print_table(data.frame(PCA = names(peer), plink2 = peer, ancestry_pcs = ours, ratio = peer / ours))
theirs <- read.delim(paste0(prefix, ".eigenvec"))
cat("Correlation with the exact components:\n")
print(round(abs(diag(cor(pcs[-1], theirs[names(pcs)[-1]]))), 4))
