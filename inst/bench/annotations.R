# Reads and matches a table of 96 annotations in SBayesRC's layout, beside fread() of the same file,
# which only parses it. Seven eighths of its variants are in the GWAS.
#
#   Rscript annotations.R [millions of rows = 8] [folder = tempdir()]
#
# Peak memory includes the GWAS's variants, and is reported on Linux only.
source(system.file("bench", "measure.R", package = "pgsbayes"))
arguments <- commandArgs(trailingOnly = TRUE)
rows <- 1e6 * as.numeric(c(arguments, 8)[1])
path <- file.path(c(arguments[-1], tempdir())[1], sprintf("annotations-%.0f.txt", rows))
data.table::setDTthreads(2)
set.seed(1)

if (!file.exists(path)) {
  size <- 20000
  block <- data.frame(
    Intercept = 1L, binary = matrix(rbinom(82 * size, 1, 0.1), size),
    continuous = matrix(signif(rnorm(14 * size), 6), size)
  )
  for (before in seq(0, rows - size, size)) {
    ids <- sprintf("rs%.0f", before + seq_len(size))
    data.table::fwrite(data.frame(SNP = ids, block), path, append = before > 0, sep = "\t")
  }
}

kept <- sort(sample(rows, 7 / 8 * rows))
variants <- data.frame(
  id = sprintf("rs%d", kept), chr = "1", pos = kept, effect_allele = "A", other_allele = "G"
)
report <- function(name, code) {
  seconds <- system.time(code)[["elapsed"]]
  data.frame(reader = name, seconds, peak_mb_so_far = own_peak())
}
print_table(rbind(
  report("pgsbayes", stopifnot(all(pgsbayes:::match_annotations(path, variants)$known))),
  report("fread()", data.table::fread(path, showProgress = FALSE))
))
