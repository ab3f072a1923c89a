# Times the whole pgs_score() call against `plink2 --score` on the same file, in each format.
#   Rscript formats.R [FOLDER [PEOPLE VARIANTS [CASE...]]]
# FOLDER keeps the cohorts between runs. "uniform" is PLINK's dummy cohort, with uniform allele
# frequencies and no LD. "realistic" has mostly rare alleles, LD, and dosages of three decimals.
library(pgsbayes)
options(pgsbayes.threads = 2)
arguments <- commandArgs(trailingOnly = TRUE)
folder <- if (length(arguments) > 0) arguments[1] else tempdir()
size <- if (length(arguments) > 2) as.integer(arguments[2:3]) else c(20000L, 20000L)
dir.create(folder, showWarnings = FALSE)

plink2 <- function(...) {
  stopifnot(system2("plink2", shQuote(c(..., "--threads", 2, "--memory", 4000, "--silent"))) == 0)
}

# Each haplotype copies one of 200 founders, and switches now and then. A variant's carriers are
# founders that are neighbours in a slowly changing order, which makes nearby variants correlated.
write_realistic <- function(prefix, people, variants) {
  set.seed(1)
  founder <- sample(200, 2 * people, replace = TRUE)
  rank <- sample(200)
  pgen <- file(paste0(prefix, "-fixed.pgen"), "wb")
  writeBin(as.raw(c(0x6c, 0x1b, 3)), pgen)
  writeBin(c(variants, people), pgen, endian = "little")
  writeBin(as.raw(0x40), pgen)
  for (j in seq_len(variants)) {
    switching <- sample(2 * people, people %/% 100)
    founder[switching] <- sample(200, length(switching), replace = TRUE)
    rank <- if (stats::runif(1) < 0.1) sample(200) else rank
    carries <- rank[founder] <= ceiling(200^stats::runif(1) * 0.7)
    calls <- carries[seq_len(people)] + carries[-seq_len(people)]
    doubt <- round(stats::rexp(people, 25) * (stats::runif(people) < 0.3), 3) %% 0.5
    writeBin(as.raw(colSums(matrix(c(calls, integer(-people %% 4)), 4) * 4^(0:3))), pgen)
    writeBin(as.integer(round(16384 * abs(calls - doubt))), pgen, size = 2, endian = "little")
  }
  close(pgen)
  sites <- sprintf("1\t%d000\trs%1$d\tA\tG", seq_len(variants))
  writeLines(c("#CHROM\tPOS\tID\tREF\tALT", sites), paste0(prefix, "-fixed.pvar"))
  writeLines(c("#IID", paste0("p", seq_len(people))), paste0(prefix, "-fixed.psam"))
  plink2("--pfile", paste0(prefix, "-fixed"), "--make-pgen", "--out", prefix)
  unlink(paste0(prefix, "-fixed.", c("pgen", "pvar", "psam")))
}

# For each format: its goal, its ending, how PLINK writes it, and how PLINK reads it.
formats <- list(
  pgen_calls = list(10, ".pgen", c("--make-pgen", "erase-dosage"), "--pfile"),
  pgen_dosages = list(2, ".pgen", "--make-pgen", "--pfile"),
  bgen_zlib_8 = list(2, ".bgen", c("--export", "bgen-1.2", "bits=8"), c("--bgen", "ref-last")),
  bgen_zstd_16 = list(2, ".bgen", c("--export", "bgen-1.3"), c("--bgen", "ref-last")),
  vcf_gt = list(2, ".vcf.gz", c("--export", "vcf", "bgz"), "--vcf"),
  vcf_ds = list(
    3, ".vcf.gz", c("--export", "vcf", "bgz", "vcf-dosage=DS-force"), c("--vcf", "dosage=DS")
  ),
  bcf_gt = list(2, ".bcf", c("--export", "bcf"), "--bcf"),
  bcf_ds = list(2, ".bcf", c("--export", "bcf", "vcf-dosage=DS-force"), c("--bcf", "dosage=DS"))
)

make_case <- function(cohort, format) {
  base <- file.path(folder, paste(c(cohort, size), collapse = "-"))
  if (!file.exists(paste0(base, ".pgen"))) {
    if (cohort == "realistic") {
      write_realistic(base, size[1], size[2])
    } else {
      plink2("--dummy", size, 0.01, "acgt", "dosage-freq=0.2", "--seed", 2, "--out", base)
    }
  }
  prefix <- paste0(base, "-", format)
  path <- paste0(prefix, formats[[format]][[2]])
  if (!file.exists(path)) plink2("--pfile", base, formats[[format]][[3]], "--out", prefix)
  variants <- data.table::fread(paste0(base, ".pvar"), skip = "#CHROM")
  list(path = path, prefix = prefix, variants = variants)
}

# Linux only. Writing 5 resets the high-water mark.
peak_megabytes <- function(run) {
  gc()
  if (file.exists("/proc/self/clear_refs")) cat("5", file = "/proc/self/clear_refs")
  run()
  status <- if (file.exists("/proc/self/status")) readLines("/proc/self/status") else "VmHWM:"
  as.numeric(gsub("\\D", "", grep("^VmHWM", status, value = TRUE))) / 1024
}

time_case <- function(cohort, format) {
  case <- make_case(cohort, format)
  set.seed(1)
  weights <- data.frame(
    id = case$variants$ID, effect_allele = case$variants$ALT, other_allele = case$variants$REF,
    weight = round(stats::rnorm(nrow(case$variants)), 4)
  )
  out <- tempfile()
  utils::write.table(weights, out, quote = FALSE, row.names = FALSE, col.names = FALSE)
  reading <- formats[[format]][[4]]
  input <- c(reading[1], if (reading[1] == "--pfile") case$prefix else case$path, reading[-1])
  peer <- system.time(plink2(input, "--score", out, 1, 2, 4, "cols=scoresums", "--out", out))
  ours <- scores <- NULL
  memory <- peak_megabytes(function() {
    ours <<- system.time(scores <<- suppressMessages(pgs_score(weights, case$path)))
  })
  theirs <- data.table::fread(paste0(out, ".sscore"))$SCORE1_SUM
  cat(sprintf(
    "%-9s %-12s plink2 %6.2f s  pgsbayes %6.3f s  %5.1fx (goal %2.0fx)  %3.0f MB  gap %.0e SD\n",
    cohort, format, peer[["elapsed"]], ours[["elapsed"]], peer[["elapsed"]] / ours[["elapsed"]],
    formats[[format]][[1]], memory, max(abs(scores$score - theirs)) / stats::sd(theirs)
  ))
}

# A CASE is a cohort or a format to keep.
chosen <- function(all) if (any(all %in% arguments)) intersect(all, arguments) else all
for (cohort in chosen(c("uniform", "realistic"))) {
  for (format in chosen(names(formats))) time_case(cohort, format)
}
