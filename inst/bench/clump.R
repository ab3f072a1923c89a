# pgs_threshold(ld = ) beside plink1.9 --clump, from the files to the lead variants.
#
#   Rscript clump.R [people = 2000] [variants = 1000000]
arguments <- as.numeric(commandArgs(trailingOnly = TRUE))
people <- 4 * ceiling(c(arguments, 2000)[1] / 4)
variants <- c(arguments[-1], 1e6)[1]
prefix <- tempfile("panel")
path <- function(ending) paste0(prefix, ending)

# A stretch of variants 3 kb apart, each of which mostly copies the one before it.
linked_bytes <- function(count) {
  latent <- rnorm(2 * people)
  vapply(qnorm(runif(count, 0.05, 0.5)), function(threshold) {
    latent <<- 0.97 * latent + sqrt(1 - 0.97^2) * rnorm(2 * people)
    codes <- c(3L, 2L, 0L)[colSums(matrix(latent < threshold, 2)) + 1]
    as.raw(colSums(matrix(codes, 4) * 4^(0:3)))
  }, raw(people / 4))
}

write_inputs <- function() {
  set.seed(1)
  stretch <- linked_bytes(5000)
  writeBin(c(as.raw(c(108, 27, 1)), rep_len(stretch, variants * people / 4)), path(".bed"))
  writeLines(paste(seq_len(people), seq_len(people), "0 0 2 -9"), path(".fam"))
  chr <- sort(rep_len(1:22, variants))
  gwas <- data.frame(
    CHR = chr, SNP = paste0("rs", seq_len(variants)), CM = 0L,
    BP = 3000L * data.table::rowid(chr), effect_allele = "A", other_allele = "G"
  )
  data.table::fwrite(gwas, path(".bim"), sep = "\t", col.names = FALSE)
  z <- as.numeric(stats::filter(rnorm(variants, sd = 0.8), 0.8, "recursive"))
  gwas$CM <- NULL
  gwas[c("BETA", "SE", "P")] <- list(signif(z / 100, 9), 0.01, signif(2 * pnorm(-abs(z)), 9))
  data.table::fwrite(gwas, path(".tsv"), sep = "\t")
}

compare <- function(p) {
  options <- c(
    "--bfile", prefix, "--clump", path(".tsv"), "--clump-p1", p, "--clump-p2", p,
    "--clump-r2", 0.1, "--clump-kb", 250, "--threads", 2, "--out", prefix
  )
  peer <- system.time(stopifnot(system2("plink1.9", shQuote(options), stdout = FALSE) == 0))
  ours <- system.time(
    weights <- suppressMessages(pgsbayes::pgs_threshold(path(".tsv"), p, path(".bed")))
  )
  reading <- system.time(suppressMessages(pgsbayes::read_sumstats(path(".tsv"))))
  leads <- list(weights$id[weights$kappa == 1], read.table(path(".clumped"), header = TRUE)$SNP)
  data.frame(
    p, leads = length(leads[[1]]),
    shared = length(do.call(intersect, leads)) / length(do.call(union, leads)),
    plink = peer[["elapsed"]], pgsbayes = ours[["elapsed"]], of_it_reading = reading[["elapsed"]],
    ratio = peer[["elapsed"]] / ours[["elapsed"]],
    cpu_ratio = sum(peer[c("user.child", "sys.child")]) / sum(ours[c("user.self", "sys.self")])
  )
}

write_inputs()
invisible(loadNamespace("pgsbayes"))
print(do.call(rbind, lapply(c(1e-4, 0.05, 1), compare)), digits = 3, row.names = FALSE)
