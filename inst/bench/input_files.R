# The inputs of cases.R that other tools make or read. Source this file; it runs nothing.

# Each haplotype copies one of 200 founders, and switches now and then. A variant's carriers are
# founders that are neighbours in a slowly changing order, which makes nearby variants correlated.
write_realistic <- function(prefix, people, variants) {
  set.seed(1)
  founder <- sample(200, 2 * people, replace = TRUE)
  rank <- sample(200)
  doubts <- round(stats::rexp(people + 1e5, 25) * (stats::runif(people + 1e5) < 0.3), 3) %% 0.5
  pgen <- file(paste0(prefix, "-fixed.pgen"), "wb")
  writeBin(as.raw(c(0x6c, 0x1b, 3)), pgen)
  writeBin(c(variants, people), pgen, endian = "little")
  writeBin(as.raw(0x40), pgen)
  for (j in seq_len(variants)) {
    switching <- sample.int(2 * people, people %/% 100, useHash = TRUE)
    founder[switching] <- sample(200, length(switching), replace = TRUE)
    rank <- if (stats::runif(1) < 0.1) sample(200) else rank
    carries <- rank[founder] <= ceiling(200^stats::runif(1) * 0.7)
    calls <- carries[seq_len(people)] + carries[-seq_len(people)]
    doubt <- doubts[sample(1e5, 1) + seq_len(people)]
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

# "uniform" is PLINK's dummy cohort: it has no LD, a fifth of its genotypes are dosages, and 12% are
# missing. "realistic" has LD, mostly rare alleles, and complete dosages of three decimals. The .bim
# is for weights_for().
dosage_cohort <- function(kind, people, variants) {
  prefix <- kept_path(kind, people, variants)
  if (!file.exists(paste0(prefix, ".bim"))) {
    size <- as.integer(c(people, variants))
    if (kind == "realistic") {
      write_realistic(prefix, size[1], size[2])
    } else {
      plink2("--dummy", size, "acgt", "dosage-freq=0.2", "--seed", 1, "--out", prefix)
    }
    plink2("--pfile", prefix, "--make-just-bim", "--out", prefix)
  }
  paste0(prefix, ".pgen")
}

# How PLINK writes a format, and how it reads it, with the path after the first word.
new_format <- function(ending, writing, reading) {
  list(ending = ending, writing = writing, reading = reading)
}

formats <- list(
  ".pgen, calls" = new_format("-calls.pgen", c("--make-pgen", "erase-dosage"), "--pfile"),
  ".pgen, dosages" = new_format(".pgen", NULL, "--pfile"),
  "BGEN, zlib, 8 bits" =
    new_format("-8.bgen", c("--export", "bgen-1.2", "bits=8"), c("--bgen", "ref-last")),
  "BGEN, zstd, 16 bits" =
    new_format("-16.bgen", c("--export", "bgen-1.3"), c("--bgen", "ref-last")),
  "VCF, GT" = new_format("-gt.vcf.gz", c("--export", "vcf", "bgz"), "--vcf"),
  "VCF, DS" = new_format(
    "-ds.vcf.gz", c("--export", "vcf", "bgz", "vcf-dosage=DS-force"), c("--vcf", "dosage=DS")
  ),
  "BCF, GT" = new_format("-gt.bcf", c("--export", "bcf"), "--bcf"),
  "BCF, DS" =
    new_format("-ds.bcf", c("--export", "bcf", "vcf-dosage=DS-force"), c("--bcf", "dosage=DS"))
)

in_format <- function(pgen, format) {
  path <- with_ending(pgen, format$ending)
  prefix <- sub("[.][a-z.]+$", "", path)
  if (!file.exists(path)) plink2("--pfile", with_ending(pgen, ""), format$writing, "--out", prefix)
  path
}

# A joint fit to a GWAS of noise in the cohort itself.
joint_weights_for <- function(pgen) {
  prefix <- with_ending(pgen, "")
  gwas <- paste0(prefix, ".PHENO1.glm.linear")
  ids <- data.table::fread(paste0(prefix, ".psam"))[[1]]
  if (!file.exists(gwas)) {
    writeLines(c("#IID PHENO1", paste(ids, rnorm(length(ids)))), trait <- tempfile())
    plink2(
      "--pfile", prefix, "--no-psam-pheno", "--pheno", trait, "--glm", "allow-no-covars",
      "--out", prefix
    )
  }
  pgs_weights(gwas, ld = open_genotypes(pgen, people = ids[1:1000]), ambiguous = "keep")
}

# A variants-only VCF for each person, with its index. Gives their `paths` and some `weights`.
person_files <- function(people, variants) {
  set.seed(1)
  freq <- runif(variants, 0.05, 0.6)
  weights <- reweigh(data.frame(
    id = paste0("rs", seq_len(variants)), chr = 1L, pos = 100L * seq_len(variants),
    effect_allele = "G", other_allele = "A", ref_allele = "A"
  ))
  dir.create(folder <- kept_path("persons", variants), showWarnings = FALSE)
  ids <- paste0("p", seq_len(people))
  paths <- file.path(folder, paste0(ids, ".vcf.gz"))
  header <- c(
    "##fileformat=VCFv4.2", "##contig=<ID=1>",
    '##FORMAT=<ID=GT,Number=1,Type=String,Description="">'
  )
  sites <- sprintf("1\t%d\t%s\tA\tG\t.\t.\t.\tGT\t", weights$pos, weights$id)
  records <- outer(sites, c("0/1", "1/1"), paste0)
  plain <- tempfile()
  for (k in which(!file.exists(paste0(paths, ".csi")))) {
    copies <- rbinom(variants, 2, freq)
    columns <- paste0("#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\t", ids[k])
    writeLines(c(header, columns, records[cbind(seq_len(variants), copies)]), plain)
    run_tool("bcftools", "view", "-Oz", "-o", paths[k], plain)
    run_tool("bcftools", "index", paths[k])
  }
  list(paths = paths, weights = weights)
}

merge_people <- function(paths, merged) {
  writeLines(paths, listing <- tempfile())
  run_tool("bcftools", "merge", "-0", "--threads", 2, "-l", listing, "-Ou", "-o", merged)
}

# A stretch of variants, each of which mostly copies the one before it.
linked_bytes <- function(people, count) {
  latent <- rnorm(2 * people)
  vapply(qnorm(runif(count, 0.05, 0.5)), function(threshold) {
    latent <<- 0.97 * latent + sqrt(1 - 0.97^2) * rnorm(2 * people)
    codes <- c(3L, 2L, 0L)[colSums(matrix(latent < threshold, 2)) + 1]
    as.raw(colSums(matrix(codes, 4) * 4^(0:3)))
  }, raw(people / 4))
}

# Gives the .bed of a panel whose variants are 3 kb apart. A GWAS lies beside it, as a .tsv.
clumping_panel <- function(people, variants) {
  path <- function(ending) paste0(kept_path("clump", people, variants), ending)
  if (file.exists(path(".tsv"))) {
    return(path(".bed"))
  }
  set.seed(1)
  stretch <- linked_bytes(people, 5000)
  writeBin(c(as.raw(c(108, 27, 1)), rep_len(stretch, variants * people / 4)), path(".bed"))
  writeLines(paste(seq_len(people), seq_len(people), "0 0 2 -9"), path(".fam"))
  chr <- sort(rep_len(1:22, variants))
  gwas <- data.frame(
    CHR = chr, SNP = paste0("rs", seq_len(variants)), CM = 0L,
    BP = 3000L * data.table::rowid(chr), effect_allele = "A", other_allele = "G"
  )
  write_plain(gwas, path(".bim"))
  z <- as.numeric(stats::filter(rnorm(variants, sd = 0.8), 0.8, "recursive"))
  gwas$CM <- NULL
  gwas[c("BETA", "SE", "P")] <- list(signif(z / 100, 9), 0.01, signif(2 * pnorm(-abs(z)), 9))
  data.table::fwrite(gwas, path(".tsv"), sep = "\t")
  path(".bed")
}

plink_clump <- function(bed, p) {
  run_tool(
    "plink1.9", "--bfile", with_ending(bed, ""), "--clump", with_ending(bed, ".tsv"),
    "--clump-p1", p, "--clump-p2", p, "--clump-r2", 0.1, "--clump-kb", 250, "--threads", 2,
    "--out", tempfile()
  )
}

# A chain file with 50,000 blocks, a hundredth of them reversed.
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
