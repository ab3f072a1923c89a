# What intervals and many scores cost on imputed dosages, beside one plain score of the same file.
#
#   Rscript dosages.R [people = 20000] [variants = 20000] [threads = 2] [folder]
arguments <- commandArgs(trailingOnly = TRUE)
given <- as.numeric(head(arguments, 3))
numbers <- replace(c(20000, 20000, 2), seq_along(given), given)
options(pgsbayes.threads = numbers[3])
folder <- c(arguments[-(1:3)], tempdir())[1]
prefix <- file.path(folder, sprintf("dosages-%d-%d", numbers[1], numbers[2]))

plink2 <- function(...) {
  options <- c(..., "--threads", numbers[3], "--memory", 2000, "--silent", "--out", prefix)
  stopifnot(system2("plink2", shQuote(options)) == 0)
}

if (!file.exists(paste0(prefix, ".bgen"))) {
  modifiers <- c(0.01, "acgt", "dosage-freq=0.2", "scalar-pheno")
  plink2("--dummy", sprintf("%d", numbers[1:2]), modifiers, "--seed", 1)
  plink2("--pfile", prefix, "--glm", "allow-no-covars")
  plink2("--pfile", prefix, "--export", "bgen-1.2", "bits=8")
}

set.seed(1)
panel <- pgsbayes::open_genotypes(paste0(prefix, ".pgen"), people = sprintf("per%d", 0:999))
gwas <- paste0(prefix, ".PHENO1.glm.linear")
joint <- suppressMessages(pgsbayes::pgs_weights(gwas, ld = panel, ambiguous = "keep"))
plain <- data.frame(unclass(joint)[c("id", "effect_allele", "other_allele", "weight")])
many <- lapply(stats::setNames(nm = 1:100), \(k) transform(plain, weight = rnorm(nrow(plain))))

time_file <- function(ending) {
  seconds <- function(weights) {
    score <- \() pgsbayes::pgs_score(weights, paste0(prefix, ending), ambiguous = "keep")
    times <- replicate(3, system.time(suppressMessages(score())))
    c(wall = min(times["elapsed", ]), cpu = min(colSums(times[c("user.self", "sys.self"), ])))
  }
  times <- vapply(list(plain = plain, intervals = joint, hundred = many), seconds, numeric(2))
  data.frame(file = ending, clock = rownames(times), times, ratio = times[, 2] / times[, 1])
}

print(do.call(rbind, lapply(c(".pgen", ".bgen"), time_file)), digits = 3, row.names = FALSE)
