# pgs() at the scale of a genome, with 2,000 people as both panel and cohort, and two threads.
#
#   Rscript genome.R array    [folder = tempdir()] [millions of variants = 0.275,0.55,1.1]
#   Rscript genome.R imputed  [folder = tempdir()] [millions of variants = 10]
#   Rscript genome.R thinning [folder = tempdir()]
#
# A whole genome has 3,300 cM, and 1.1 million variants on an array or 10 million when imputed. It
# repeats one simulated stretch, each time with other effects and with the people shuffled. A
# smaller size is a part of it. "thinning" fits the imputed stretch with and without thinning.
# Set PGSBAYES_BASELINE to a library that has another version of the package, to time that beside
# this one; `speed` is then its seconds over this one's.
# Data are made once and kept in the folder. Peak memory is reported on Linux only.
arguments <- commandArgs(trailingOnly = TRUE)
arguments <- replace(c("array", tempdir(), NA), seq_along(arguments), arguments)
task <- match.arg(arguments[1], c("array", "imputed", "thinning"))
source(system.file("bench", "measure.R", package = "pgsbayes"))
source(system.file("bench", "simulate.R", package = "pgsbayes"))
suppressMessages(library(pgsbayes))
libraries <- c(current = dirname(find.package("pgsbayes")))
if (nzchar(Sys.getenv("PGSBAYES_BASELINE"))) {
  baseline <- dirname(find.package("pgsbayes", Sys.getenv("PGSBAYES_BASELINE")))
  libraries <- c(baseline = normalizePath(baseline), libraries)
}
imputed <- task != "array"
folder <- file.path(arguments[2], if (imputed) "imputed" else "array")
dir.create(folder, showWarnings = FALSE, recursive = TRUE)
setwd(folder)
whole_genome <- if (imputed) 1e7 else 1.1e6
stretch <- 25000
studied <- 1:10000
scored <- 10001:12000

# A stretch gets its share of the signal of a genome.
make_stretch <- function() {
  set.seed(1)
  if (!imputed) {
    simulate_cohort("stretch", 12000, 1, stretch, 3300 / whole_genome)
    return(simulate_traits("stretch.bed", studied, rep("dense", 44), least_freq = 0.001))
  }
  simulate_cohort("true", 12000, 1, stretch, 3300 / whole_genome, sequence_mutations())
  info <- impute_cohort("true", "stretch")
  kinds <- rep(c("medium", "dense"), 22)
  traits <- simulate_traits("true.bed", studied, kinds, whole_genome / 1.1e6, "stretch.bed", 0.001)
  lapply(traits, function(trait) {
    # A GWAS of dosages has the z of these noisy calls, with an unbiased estimate.
    quality <- info[match(trait$gwas$id, trait$effect$id)]
    trait$gwas[c("beta", "se")] <- trait$gwas[c("beta", "se")] / sqrt(quality)
    trait
  })
}

# Writes NAME.bed, .bim, .fam and .tsv, and the true genetic values in NAME.rds.
make_genome <- function(name, copies, traits) {
  set.seed(2)
  calls <- matrix(readBin("stretch.bed", "raw", 3 + 3000 * stretch)[-(1:3)], 3000)[2501:3000, ]
  bim <- data.table::fread("stretch.bim", data.table = FALSE)
  per_chromosome <- ceiling(whole_genome / stretch / 22)
  append_to <- function(extension, table, k, ...) {
    data.table::fwrite(table, paste0(name, extension), k > 0, sep = "\t", scipen = 20, ...)
  }
  bed <- file(paste0(name, ".bed"), "wb")
  on.exit(close(bed))
  writeBin(as.raw(c(108, 27, 1)), bed)
  truth <- 0
  for (k in seq_len(copies) - 1) {
    trait <- traits[[k %% length(traits) + 1]]
    shuffle <- sample(500) # bytes, each of four people
    writeBin(as.vector(calls[shuffle, ]), bed)
    truth <- truth + as.vector(matrix(trait$value[scored], 4)[, shuffle])
    place <- function(id, pos) {
      list(k %/% per_chromosome + 1, paste0(id, "_", k), pos + k %% per_chromosome * max(bim$V4))
    }
    trait$gwas[c("chr", "id", "pos")] <- place(trait$gwas$id, trait$gwas$pos)
    # The stretch's own small sample would make the genome's heritability impossible.
    append_to(".tsv", trait$gwas[names(trait$gwas) != "n"], k)
    moved <- replace(bim, c(1, 2, 4), place(bim$V2, bim$V4))
    append_to(".bim", moved, k, col.names = FALSE)
  }
  writeLines(readLines("stretch.fam")[scored], paste0(name, ".fam"))
  saveRDS(truth - mean(truth), paste0(name, ".rds"))
}

# In a new process, so that the peak is that of this call alone.
time_genome <- function(library, name) {
  code <- bquote({
    loadNamespace("pgsbayes", c(.(library), .libPaths()))
    files <- paste0(.(name), c(".tsv", ".bed", ".rds"))
    options(cli.progress_show_after = Inf)
    time <- system.time(fit <- pgsbayes::pgs(files[1], files[2]))
    status <- if (file.exists("/proc/self/status")) readLines("/proc/self/status")
    peak <- as.numeric(gsub("\\D", "", c(grep("VmHWM", status, value = TRUE), NA)[1])) * 1024
    truth <- readRDS(files[3])
    variants <- nrow(pgsbayes::variant_log(fit))
    saveRDS(file = "run.rds", data.frame(
      variants, fitted = nrow(fit$weights), seconds = time[[3]], user = time[[1]],
      system = time[[2]], per_million = 1e6 * time[[3]] / variants,
      peak_gb = peak / 1e9, r2 = cor(fit$scores$score, truth)^2,
      coverage = mean(fit$scores$lower < truth & truth < fit$scores$upper)
    ))
  })
  writeLines(deparse(code), "run.R")
  stopifnot(system2(file.path(R.home("bin"), "Rscript"), "run.R") == 0)
  readRDS("run.rds")
}

time_versions <- function(name) {
  runs <- data.frame(
    version = names(libraries), do.call(rbind, lapply(unname(libraries), time_genome, name))
  )
  if (nrow(runs) > 1) runs$speed <- runs$seconds[1] / runs$seconds
  runs
}

judge_thinning <- function(traits) {
  cohort <- open_genotypes("stretch.bed", people = paste0("p", scored))
  sapply(traits, function(trait) {
    set.seed(3)
    seconds <- system.time(fit <- suppressMessages(pgs(trait$gwas, cohort)))[["elapsed"]]
    truth <- trait$value[scored] - mean(trait$value[scored])
    status <- variant_log(fit)$status
    c(
      fitted = mean(status == "used"), thinned = mean(status == "thinned"),
      rare = mean(status == "rare_in_panel"), seconds = seconds,
      r2 = cor(fit$scores$score, truth)^2,
      coverage = mean(fit$scores$lower < truth & truth < fit$scores$upper)
    )
  })
}

if (!file.exists("traits.rds")) saveRDS(make_stretch(), "traits.rds", compress = FALSE)

if (task == "thinning") {
  traits <- readRDS("traits.rds")[1:24]
  default <- judge_thinning(traits)
  assignInNamespace("max_window", Inf, "pgsbayes")
  unthinned <- judge_thinning(traits)
  means <- rbind(rowMeans(default), rowMeans(unthinned))
  print_table(data.frame(fit = c("default", "unthinned"), means))
  cost <- unthinned["r2", ] - default["r2", ]
  cat(sprintf("\nCost in r2: %.4f (SE %.4f)\n", mean(cost), sd(cost) / sqrt(length(cost))))
} else {
  if (is.na(arguments[3])) arguments[3] <- if (imputed) "10" else "0.275,0.55,1.1"
  copies <- round(1e6 * as.numeric(strsplit(arguments[3], ",")[[1]]) / stretch)
  names <- paste0("genome", copies)
  for (k in which(!file.exists(paste0(names, ".rds")))) {
    make_genome(names[k], copies[k], readRDS("traits.rds"))
  }
  print_table(do.call(rbind, lapply(names, time_versions)))
}
