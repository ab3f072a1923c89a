# pgs() on a whole genome, with 2,000 people as both panel and cohort, and two threads.
#
#   Rscript genome.R [millions of variants = 1.1] [trait = dense] [folder = tempdir()]
#
# The genome has 3,300 cM. It repeats one simulated stretch, each time with other effects and with
# the people shuffled. Peak memory is read from /proc, so it is reported on Linux only. Above 2
# million variants it also shows, on one stretch, what thinning costs.
arguments <- commandArgs(trailingOnly = TRUE)
arguments <- replace(c("1.1", "dense", tempdir()), seq_along(arguments), arguments)
source(system.file("bench", "simulate.R", package = "pgsbayes"))
suppressMessages(library(pgsbayes))
dir.create(arguments[3], showWarnings = FALSE, recursive = TRUE)
setwd(arguments[3])
variants <- 1e6 * as.numeric(arguments[1])
stretch <- 25000
copies <- round(variants / stretch)
studied <- 1:10000
scored <- 10001:12000

if (!file.exists("truth.rds")) {
  set.seed(1)
  simulate_cohort("stretch", 12000, 1, stretch, cm_per_variant = 3300 / variants)
  # A stretch gets its share of the signal of a genome with a million variants.
  traits <- simulate_traits(
    "stretch.bed", studied, rep(arguments[2], min(copies, 44)), density = variants / 1.1e6
  )
  calls <- matrix(readBin("stretch.bed", "raw", 3 + 3000 * stretch)[-(1:3)], 3000)[2501:3000, ]
  bim <- data.table::fread("stretch.bim")
  bed <- file("genome.bed", "wb")
  writeBin(as.raw(c(108, 27, 1)), bed)
  truth <- 0
  for (k in seq_len(copies)) {
    trait <- traits[[(k - 1) %% length(traits) + 1]]
    shuffle <- sample(500) # bytes, each of four people
    writeBin(as.vector(calls[shuffle, ]), bed)
    truth <- truth + as.vector(matrix(trait$value[scored], 4)[, shuffle])
    place <- function(id, pos) {
      list((k - 1) %% 22 + 1, paste0(id, "_", k), pos + (k - 1L) %/% 22L * max(bim$V4))
    }
    bim_copy <- bim
    bim_copy[, c(1, 2, 4)] <- place(bim$V2, bim$V4)
    trait$gwas[c("chr", "id", "pos")] <- place(trait$gwas$id, trait$gwas$pos)
    data.table::fwrite(bim_copy, "genome.bim", k > 1, sep = "\t", col.names = FALSE, scipen = 20)
    data.table::fwrite(trait$gwas, "genome.tsv", k > 1, sep = "\t", scipen = 20)
  }
  close(bed)
  writeLines(readLines("stretch.fam")[scored], "genome.fam")
  saveRDS(list(truth = truth, traits = traits[1:3]), "truth.rds")
}

code <- quote({
  seconds <- system.time(fit <- pgsbayes::pgs("genome.tsv", "genome.bed"))[["elapsed"]]
  status <- if (file.exists("/proc/self/status")) readLines("/proc/self/status")
  peak <- as.numeric(gsub("\\D", "", c(grep("VmHWM", status, value = TRUE), NA)[1])) / 2^20
  truth <- drop(scale(readRDS("truth.rds")$truth, scale = FALSE))
  covered <- mean(fit$scores$lower < truth & truth < fit$scores$upper)
  print(
    c(seconds = seconds, peak_gb = peak, r2 = cor(fit$scores$score, truth)^2, coverage = covered),
    digits = 3
  )
})
writeLines(deparse(code), "run.R")
system2(file.path(R.home("bin"), "Rscript"), "run.R")

if (variants > 2e6) {
  r2 <- function(trait) {
    cohort <- open_genotypes("stretch.bed", people = paste0("p", scored))
    cor(suppressMessages(pgs(trait$gwas, cohort))$scores$score, trait$value[scored])^2
  }
  traits <- readRDS("truth.rds")$traits
  thinned <- sapply(traits, r2)
  assignInNamespace("max_window", Inf, "pgsbayes")
  print(c(r2_thinned = mean(thinned), r2_unthinned = mean(sapply(traits, r2))), digits = 3)
}
