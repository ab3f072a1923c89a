# read_sumstats() beside data.table::fread() on one gzipped file, each in a fresh R process with
# two threads. Peak memory is read from /proc, so it is reported on Linux only.
#
#   Rscript read.R [rows = 1e7] [folder = tempdir()]
#
# fread() needs the R.utils package to read gzip.
arguments <- commandArgs(trailingOnly = TRUE)
source(system.file("bench", "measure.R", package = "pgsbayes"))
rows <- as.numeric(c(arguments, "1e7")[1])
file <- file.path(c(arguments[-1], tempdir())[1], sprintf("gwas-%.0f.tsv.gz", rows))

# fastGWA's columns, with a few failed fits and repeated positions, as real files have.
write_gwas <- function(rows, file) {
  set.seed(1)
  chr <- sort(sample(22, rows, replace = TRUE))
  first <- sample(4, rows, replace = TRUE)
  freq <- runif(rows, 0.01, 0.99)
  n <- 450000L - sample(5000, rows, replace = TRUE)
  se <- 1 / sqrt(2 * freq * (1 - freq) * n)
  z <- replace(rnorm(rows, sd = 1.3), sample(rows, rows / 1000), NA)
  bases <- c("A", "C", "G", "T")
  data.table::fwrite(list(
    CHR = chr, SNP = paste0("rs", sample(8e8, rows)),
    POS = ave(sample(0:500, rows, replace = TRUE), chr, FUN = cumsum) + 1L,
    A1 = bases[first], A2 = bases[(first + sample(0:2, rows, replace = TRUE)) %% 4 + 1],
    N = n, AF1 = signif(freq, 6), BETA = signif(z * se, 6), SE = signif(se, 6),
    P = signif(2 * pnorm(-abs(z)), 6)
  ), file, sep = "\t", na = "NA", quote = FALSE, nThread = 2)
}

time_reader <- function(call) {
  code <- bquote({
    megabytes <- function(key) {
      status <- if (file.exists("/proc/self/status")) readLines("/proc/self/status")
      as.numeric(gsub("\\D", "", c(grep(key, status, value = TRUE), NA)[1])) / 1024
    }
    loadNamespace("data.table")
    heap <- sum(gc()[, 2])
    seconds <- system.time(result <- .(call))[["elapsed"]]
    memory <- c(megabytes("VmHWM"), sum(gc()[, 2]) - heap)
    cat(seconds, memory, "\n")
  })
  script <- tempfile(fileext = ".R")
  writeLines(deparse(code), script)
  output <- system2(file.path(R.home("bin"), "Rscript"), shQuote(script), stdout = TRUE)
  figures <- c("seconds", "peak_mb", "result_mb")
  stats::setNames(scan(text = output, quiet = TRUE), figures)
}

if (!file.exists(file)) write_gwas(rows, file)
peer <- time_reader(bquote(data.table::fread(.(file), nThread = 2, showProgress = FALSE)))
ours <- time_reader(bquote(suppressMessages(pgsbayes::read_sumstats(.(file)))))
print_table(data.frame(reader = c("fread()", "read_sumstats()"), rbind(peer, ours)))
cat(sprintf(
  "\n%.0f rows: %.2f times the speed of fread(); peak memory %.2f times the result\n",
  rows, peer[["seconds"]] / ours[["seconds"]], ours[["peak_mb"]] / ours[["result_mb"]]
))
