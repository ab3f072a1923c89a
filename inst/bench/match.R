# Times match_alleles() against bigsnpr::snp_match(), on a GWAS with ten times a cohort's variants.
#   Rscript match.R [ROWS]
library(pgsbayes)
rows <- as.numeric(c(commandArgs(trailingOnly = TRUE), 1e7)[1])
set.seed(1)
pair <- sample(4, rows, replace = TRUE)
gwas <- data.frame(
  chr = as.integer(ceiling(22 * seq_len(rows) / rows)), pos = 100L * seq_len(rows),
  effect_allele = c("A", "G", "C", "T")[pair], other_allele = c("G", "T", "A", "C")[pair], beta = 1
)
typed <- gwas[seq(1, rows, 10), ]
swapped <- seq(1, nrow(typed), 2)
typed[swapped, 3:4] <- typed[swapped, 4:3]
genotypes <- open_genotypes(matrix(0, 1, nrow(typed)), variants = typed)
as_bigsnpr <- function(x) stats::setNames(x, c("chr", "pos", "a1", "a0", "beta"))

ours <- system.time(matched <- match_alleles(gwas, genotypes))[["elapsed"]]
peer <- system.time(theirs <- bigsnpr::snp_match(as_bigsnpr(gwas), as_bigsnpr(typed)[1:4]))
stopifnot(identical(as.numeric(matched$sign[matched$used]), theirs$beta))
peer <- peer[["elapsed"]]
cat(sprintf("snp_match %.2f s  pgsbayes %.2f s  %.1fx (goal 5x)\n", peer, ours, peer / ours))
