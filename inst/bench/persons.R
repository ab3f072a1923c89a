# Scores people who each have a variants-only VCF, beside bcftools merge followed by plink2 --score,
# with two threads each. The peers' indexes are made beforehand, and not timed.
#
#   Rscript persons.R [people = 1000] [variants = 20000]
arguments <- as.numeric(commandArgs(trailingOnly = TRUE))
people <- c(arguments, 1000)[1]
variants <- c(arguments[-1], 20000)[1]
dir.create(folder <- tempfile("persons"))
setwd(folder)
run <- function(tool, ...) stopifnot(system2(tool, shQuote(c(...)), stdout = FALSE) == 0)

set.seed(1)
freq <- runif(variants, 0.05, 0.6)
weights <- data.frame(
  id = paste0("rs", seq_len(variants)), effect_allele = "G", weight = rnorm(variants), chr = 1L,
  pos = 100L * seq_len(variants), other_allele = "A", ref_allele = "A"
)
header <- c(
  "##fileformat=VCFv4.2", "##contig=<ID=1>", '##FORMAT=<ID=GT,Number=1,Type=String,Description="">'
)
sites <- sprintf("1\t%d\t%s\tA\tG\t.\t.\t.\tGT\t", weights$pos, weights$id)
paths <- vapply(paste0("p", seq_len(people)), function(id) {
  copies <- rbinom(variants, 2, freq)
  columns <- paste0("#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\t", id)
  writeLines(c(header, columns, paste0(sites[copies > 0], c("0/1", "1/1")[copies])), "person.vcf")
  run("bcftools", "view", "-Oz", "-o", path <- paste0(id, ".vcf.gz"), "person.vcf")
  run("bcftools", "index", path)
  path
}, "")
writeLines(paths, "paths")
write.table(weights[1:3], "weights", quote = FALSE, row.names = FALSE, col.names = FALSE)

ours <- system.time({
  cohort <- pgsbayes::open_genotypes(paths, absent = "reference")
  scores <- pgsbayes::pgs_score(weights, cohort)
})[["elapsed"]]
peers <- system.time({
  run("bcftools", "merge", "-0", "--threads", 2, "-l", "paths", "-Ou", "-o", "all.bcf")
  run("plink2", "--bcf", "all.bcf", "--score", "weights", "cols=scoresums", "--threads", 2)
})[["elapsed"]]
print(round(c(pgsbayes = ours, peers = peers, ratio = peers / ours), 1))
cat("Largest difference:", max(abs(scores$score - read.delim("plink2.sscore")$SCORE1_SUM)), "\n")
