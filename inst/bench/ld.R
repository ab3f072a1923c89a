# Building LD, writing it and opening it, for 2,000 people.
#
#   Rscript ld.R [folder = tempdir()] [millions of variants = 1.1]
#
# The genome repeats one simulated stretch, with the people shuffled. It is kept in the folder.
arguments <- commandArgs(trailingOnly = TRUE)
arguments <- replace(c(tempdir(), "1.1"), seq_along(arguments), arguments)
source(system.file("bench", "measure.R", package = "pgsbayes"))
source(system.file("bench", "simulate.R", package = "pgsbayes"))
suppressMessages(library(pgsbayes))
options(cli.progress_show_after = Inf)
stretch <- 25000
copies <- max(round(1e6 * as.numeric(arguments[2]) / stretch), 1)
path <- function(ending) file.path(arguments[1], paste0("ld", copies, ending))

make_panel <- function() {
  set.seed(1)
  simulate_cohort(path(""), 2000, 1, stretch)
  calls <- matrix(readBin(path(".bed"), "raw", 3 + 500 * stretch)[-(1:3)], 500)
  one <- data.table::fread(path(".bim"), data.table = FALSE)
  copy <- rep(seq_len(copies) - 1, each = stretch)
  bim <- data.frame(
    copy %/% 2 + 1, paste0("rs", seq_along(copy)), 0, one$V4 + copy %% 2 * max(one$V4), "A", "G"
  )
  data.table::fwrite(bim, path(".bim"), sep = "\t", col.names = FALSE, scipen = 20)
  bed <- file(path(".bed"), "ab")
  on.exit(close(bed))
  for (k in seq_len(copies - 1)) writeBin(c(calls[sample(500), ]), bed)
}

timed <- function(job, code) {
  gc()
  time <- system.time(code)
  data.frame(job, seconds = time[[3]], user = time[[1]], system = time[[2]])
}

if (!file.exists(path(".bed"))) make_panel()
panel <- open_genotypes(path(".bed"))
print_table(rbind(
  timed("build in memory", ld_reference(panel)),
  timed("build into a file", ld_reference(panel, file = path(".ld"))),
  timed("open the file", ld <- ld_reference(path(".ld"))),
  timed("check every band", lapply(ld$bands, pgsbayes:::check_band))
))
cat(sprintf("\nThe file has %.2f GB.\n", file.size(path(".ld")) / 1e9))
unlink(path(".ld"))
