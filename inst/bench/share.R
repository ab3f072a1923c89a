# lift_over() on a GWAS, and write_scorefile() beside data.table::fwrite(), with two threads.
#
#   Rscript share.R [rows = 1e7] [chain]
#
# Without a chain file, it makes one with 50,000 blocks, a hundredth of them reversed. The writers
# get a tenth of the rows.
library(pgsbayes)
arguments <- commandArgs(trailingOnly = TRUE)
rows <- as.numeric(c(arguments, "1e7")[1])
set.seed(1)

random_chain <- function(blocks = 50000, size = 20000L) {
  chr <- rep_len(1:22, blocks)
  start <- (seq_len(blocks) - 1L) %/% 22L * size
  strand <- ifelse(runif(blocks) < 0.01, "-", "+")
  file <- tempfile()
  writeLines(con = file, sprintf(
    "chain 1 %d 90000000 + %d %d %d 90000000 %s %d %d 1\n%d\n",
    chr, start, start + size - 10L, chr, strand, start + 5L, start + size - 5L, size - 10L
  ))
  file
}

chain <- if (length(arguments) > 1) arguments[2] else random_chain()
gwas <- data.frame(
  id = paste0("rs", seq_len(rows)), chr = as.character(1:22)[sample(22, rows, replace = TRUE)],
  pos = sample(17e6:45e6, rows, replace = TRUE),
  effect_allele = sample(c("A", "C", "GT"), rows, replace = TRUE, prob = c(0.45, 0.45, 0.1)),
  other_allele = "G", ref_allele = "G", beta = rnorm(rows), se = 1, n = 1e5, freq = runif(rows)
)
weights <- gwas[seq_len(rows / 10), 1:5]
weights$weight <- gwas$beta[seq_len(rows / 10)]
with_sd <- cbind(weights, post_sd = abs(weights$weight))

seconds <- function(call) {
  times <- system.time(suppressMessages(call))
  c(seconds = times[["elapsed"]], cpu_seconds = times[["user.self"]] + times[["sys.self"]])
}
print(rbind(
  "lift_over()" = seconds(lift_over(gwas, chain)),
  "write_scorefile()" = seconds(write_scorefile(weights, tempfile())),
  "... with post_sd" = seconds(write_scorefile(with_sd, tempfile())),
  "fwrite()" = seconds(data.table::fwrite(weights, tempfile(), sep = "\t", nThread = 2))
))
