bcftools <- function(...) run_tool("bcftools", ...)

dosages_of <- function(x, ..., as_calls = FALSE) {
  source_dosages(genotype_source(open_genotypes(x, ...)), as_calls = as_calls)
}

variants_of <- function(x, ...) source_variants(genotype_source(open_genotypes(x, ...)))

ids_of <- function(x, ...) source_ids(people_source(open_genotypes(x, ...)))

read_bytes <- function(path) readBin(path, "raw", file.size(path))

change_bytes <- function(path, at, bytes) {
  writeBin(replace(read_bytes(path), at + seq_along(bytes) - 1, as.raw(bytes)), path)
}

vcf_header <- function(ids, contigs = c(1:22, "X", "Y", "MT")) {
  format <- function(id, number, type) {
    sprintf('##FORMAT=<ID=%s,Number=%s,Type=%s,Description="a, ID=b">', id, number, type)
  }
  columns <- c("#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT", ids)
  c(
    "##fileformat=VCFv4.3", sprintf("##contig=<ID=%s>", contigs),
    '##INFO=<ID=END,Number=1,Type=Integer,Description="">',
    format(c("GT", "GQ"), 1, c("String", "Integer")), format(c("DS", "GP"), c("A", "G"), "Float"),
    paste(columns, collapse = "\t")
  )
}

# Each record is "CHROM POS ID REF ALT INFO FORMAT genotypes...", with spaces between.
small_vcf <- function(..., frame = parent.frame()) {
  fields <- strsplit(c(...), " +")
  path <- file.path(withr::local_tempdir(.local_envir = frame), "small.vcf")
  lines <- vapply(fields, \(x) paste(c(x[1:5], ".", ".", x[-(1:5)]), collapse = "\t"), "")
  writeLines(c(vcf_header(paste0("p", seq_len(length(fields[[1]]) - 7))), lines), path)
  path
}

as_bcf <- function(vcf, type = "b") {
  path <- sub("vcf$", "bcf", vcf)
  bcftools("view", "-O", type, "-o", path, vcf)
  path
}

as_bgzip <- function(vcf) {
  run_tool("bgzip", "-kf", vcf)
  paste0(vcf, ".gz")
}

# Rare, common and nearly fixed alleles, copies of neighbours, and sites that are mostly missing,
# so that PLINK 2 uses every kind of record. `first` and `second` are each person's two alleles.
random_cohort <- function(people, sites, most_alts = 1) {
  alts <- sample(most_alts, sites, replace = TRUE)
  haplotype <- function(j, freq, rarer) {
    stats::rbinom(people, 1, freq) * sample(alts[j], people, TRUE, rarer^seq_len(alts[j]))
  }
  first <- second <- matrix(0L, people, sites)
  for (j in seq_len(sites)) {
    freq <- sample(c(0.005, 0.04, 0.3, 0.5, 0.99), 1)
    rarer <- sample(c(0.02, 0.9), 1)
    first[, j] <- haplotype(j, freq, rarer)
    second[, j] <- haplotype(j, freq, rarer)
    if (j > 1 && stats::runif(1) < 0.4) {
      same <- stats::runif(people) < 0.98
      turn <- if (stats::runif(1) < 0.5) \(x) pmin(x, 1L) else \(x) 1L - pmin(x, 1L)
      first[same, j] <- turn(first[same, j - 1])
      second[same, j] <- turn(second[same, j - 1])
    }
    missing <- stats::runif(people) < sample(c(0, 0.01, 0.98), 1, prob = c(5, 4, 1))
    first[missing | is.na(second[, j]), j] <- second[missing | is.na(first[, j]), j] <- NA
  }
  site <- rep(seq_len(sites), alts)
  allele <- rep(sequence(alts), each = people)
  list(
    ids = paste0("p", seq_len(people)), alts = alts, first = first, second = second,
    counts = 0 + (first[, site, drop = FALSE] == allele) + (second[, site, drop = FALSE] == allele)
  )
}

# Blurs a share of each variant's calls, by less than it takes to change them.
blurred <- function(counts, digits = 3) {
  share <- rep(sample(c(0, 0.01, 0.4, 1), ncol(counts), TRUE), each = nrow(counts))
  noise <- stats::runif(length(counts), 0, 0.3) * (stats::runif(length(counts)) < share)
  round(abs(counts - noise), digits)
}

write_cohort <- function(cohort, path, dosages = NULL, phased = 0, chr = 1, pos = NULL) {
  separator <- ifelse(stats::runif(length(cohort$first)) < phased, "|", "/")
  calls <- ifelse(is.na(cohort$first), "./.", paste0(cohort$first, separator, cohort$second))
  if (!is.null(dosages)) calls[] <- paste0(calls, ":", ifelse(is.na(dosages), ".", dosages))
  alleles <- c("G", "C", paste0("A", strrep("T", seq_len(max(cohort$alts)))))
  sites <- seq_along(cohort$alts)
  lines <- paste(
    chr, as.integer(pos %||% (sites * 1000)), paste0("rs", sites), "A",
    vapply(cohort$alts, \(n) paste(alleles[seq_len(n)], collapse = ","), ""), ".", ".", ".",
    if (is.null(dosages)) "GT" else "GT:DS", apply(calls, 2, paste, collapse = "\t"),
    sep = "\t"
  )
  writeLines(c(vcf_header(cohort$ids), lines), path)
  path
}

# Runs PLINK 2 on a VCF, and gives the path of its output with `ending`.
convert <- function(vcf, name, ending, ..., dosage = FALSE) {
  prefix <- file.path(dirname(vcf), name)
  plink2("--vcf", vcf, if (dosage) "dosage=DS", ..., "--out", prefix)
  paste0(prefix, ending)
}

# PLINK 2 always compresses, so this rewrites one of its biallelic BGEN 1.2 files.
without_compression <- function(bgen) {
  bytes <- read_bytes(bgen)
  number <- function(at, size) sum(as.integer(bytes[at + seq_len(size)]) * 256^(seq_len(size) - 1))
  at <- number(0, 4) + 4
  out <- replace(bytes[seq_len(at)], 21, bytes[21] & as.raw(0xfc))
  while (at < length(bytes)) {
    start <- at
    for (text in 1:3) at <- at + 2 + number(at, 2)
    at <- at + 6
    for (allele in 1:2) at <- at + 4 + number(at, 4)
    block <- memDecompress(bytes[at + 9:(number(at, 4) + 4)], "gzip")
    out <- c(out, bytes[(start + 1):at], bytes[at + 5:8], block)
    at <- at + 4 + number(at, 4)
  }
  writeBin(out, bgen)
  bgen
}

# One small cohort in each format. These also seed the fuzzer.
write_every_format <- function(dir, people = 37, sites = 12) {
  cohort <- random_cohort(people, sites)
  calls <- write_cohort(cohort, file.path(dir, "calls.vcf"), phased = 0.5)
  dosages <- write_cohort(cohort, file.path(dir, "dosages.vcf"), blurred(cohort$counts), 0.5)
  multi <- write_cohort(random_cohort(people, sites, 4), file.path(dir, "multi.vcf"), phased = 1)
  bgen <- function(name, ...) convert(dosages, name, ".bgen", "--export", ..., dosage = TRUE)
  gzip <- gzfile(file.path(dir, "gzip.vcf.gz"), "w")
  writeLines(readLines(calls), gzip)
  close(gzip)
  c(
    convert(calls, "bed", ".bed", "--make-bed"), convert(calls, "calls", ".pgen", "--make-pgen"),
    convert(dosages, "dosages", ".pgen", "--make-pgen", dosage = TRUE),
    convert(multi, "multi", ".pgen", "--make-pgen"),
    bgen("v11", "bgen-1.1"), bgen("v12", "bgen-1.2", "bits=8"),
    without_compression(bgen("bits11", "bgen-1.2", "bits=11")),
    bgen("v13", "bgen-1.3"),
    calls, dosages, multi, as_bgzip(dosages), file.path(dir, "gzip.vcf.gz"),
    as_bcf(calls), as_bcf(dosages, "u"), as_bcf(multi)
  )
}

write_fileset <- function(counts, prefix, ids = paste0("p", seq_len(nrow(counts))), family = 0,
                          chr = 1, sex = 0) {
  codes <- matrix(0, 4 * ceiling(nrow(counts) / 4), ncol(counts))
  codes[seq_len(nrow(counts)), ] <- ifelse(is.na(counts), 1, c(3, 2, 0)[counts + 1])
  bed <- paste0(prefix, ".bed")
  writeBin(as.raw(c(0x6c, 0x1b, 1, colSums(matrix(codes, 4) * 4^(0:3)))), bed)
  sites <- seq_len(ncol(counts))
  writeLines(paste(chr, paste0("v", chr, "_", sites), 0, sites, "G", "A"), paste0(prefix, ".bim"))
  writeLines(paste(family, ids, 0, 0, sex, -9), paste0(prefix, ".fam"))
  bed
}

# `...` names the genotypes to PLINK 2.
plink_sums <- function(weights, ...) {
  out <- file.path(withr::local_tempdir(), "score")
  columns <- weights[c("id", "effect_allele", "weight")]
  utils::write.table(columns, out, quote = FALSE, row.names = FALSE, col.names = FALSE)
  plink2(..., "--score", out, "cols=scoresums", "--out", out)
  utils::read.delim(paste0(out, ".sscore"))$SCORE1_SUM
}

sums_of <- function(weights, x, ..., freq = NULL) {
  quietly(pgs_score(weights, open_genotypes(x, ...), freq = freq, ambiguous = "keep"))$score
}

indexed_cohort <- function(dir) {
  cohort <- random_cohort(200, 600)
  cohort$places <- data.frame(chr = rep(c("1", "2"), each = 300), pos = 1:300 * 16384L + 0:1)
  places <- cohort$places
  cohort$vcf <- write_cohort(cohort, file.path(dir, "x.vcf"), chr = places$chr, pos = places$pos)
  cohort
}
