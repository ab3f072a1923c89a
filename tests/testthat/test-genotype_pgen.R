record_types <- function(pgen) {
  bytes <- as.integer(read_bytes(pgen))
  sites <- bytes[4] + 256 * bytes[5]
  types <- bytes[-(1:20)]
  if (bitwAnd(bytes[12], 4) == 0) types <- c(rbind(types %% 16, types %/% 16))
  types[seq_len(sites)]
}

test_that("calls equal those of the VCF that PLINK 2 imported, in every record type", {
  withr::local_seed(1)
  vcf <- file.path(withr::local_tempdir(), "x.vcf")
  seen <- NULL
  for (people in c(1, 255, 256, 257, 1203)) {
    cohort <- random_cohort(people, 80)
    write_cohort(cohort, vcf, phased = people %% 2 / 2)
    pgen <- convert(vcf, "x", ".pgen", "--make-pgen")
    seen <- c(seen, record_types(pgen) %% 8)
    expect_identical(dosages_of(pgen), cohort$counts)
    rows <- sample(80, 200, replace = TRUE)
    source <- genotype_source(open_genotypes(pgen))
    expect_identical(source_dosages(source, rows, TRUE), cohort$counts[, rows, drop = FALSE])
  }
  expect_setequal(seen, c(0:4, 6:7))
  expect_true(all(source_variants(source)$other_is_ref))
})

test_that("each ALT allele of a multiallelic site is counted", {
  withr::local_seed(2)
  vcf <- file.path(withr::local_tempdir(), "x.vcf")
  for (most_alts in c(3, 20)) {
    cohort <- random_cohort(400, 60, most_alts)
    pgen <- convert(write_cohort(cohort, vcf, phased = 0.7), "x", ".pgen", "--make-pgen")
    expect_identical(dosages_of(pgen), cohort$counts)
    expect_identical(variants_of(pgen), variants_of(vcf))
  }
})

test_that("dosages are read past any phase, as lists and as bit arrays", {
  withr::local_seed(3)
  vcf <- file.path(withr::local_tempdir(), "x.vcf")
  cohort <- random_cohort(333, 60)
  dosages <- blurred(cohort$counts)
  for (phased in c(0, 0.5, 1)) {
    write_cohort(cohort, vcf, dosages, phased)
    pgen <- convert(vcf, "x", ".pgen", "--make-pgen", dosage = TRUE)
    expect_identical(dosages_of(pgen), round(dosages * 16384) / 16384)
    expect_identical(dosages_of(pgen, as_calls = TRUE), cohort$counts)
    expect_true(all(c(0, 1, 3) %in% (record_types(pgen) %/% 32 %% 4)))
  }
})

test_that("variants past the first block of 65,536 are found", {
  prefix <- file.path(withr::local_tempdir(), "x")
  plink2("--dummy", 9, 66000, 0.1, "--seed", 1, "--make-pgen", "--out", prefix)
  plink2("--pfile", prefix, "--make-bed", "--out", prefix)
  expect_identical(dosages_of(paste0(prefix, ".pgen")), dosages_of(paste0(prefix, ".bed")))
})

test_that("the fixed-width modes and a separate index are read", {
  prefix <- file.path(withr::local_tempdir(), "x")
  pgen <- paste0(prefix, ".pgen")
  writeLines(c("#IID", "a", "b", "c"), paste0(prefix, ".psam"))
  writeLines(c("#CHROM POS ID REF ALT", "1 5 v A G", "1 6 w C T"), paste0(prefix, ".pvar"))
  header <- function(mode, layout) c(0x6c, 0x1b, mode, 2, 0, 0, 0, 3, 0, 0, 0, layout)
  calls <- cbind(c(0, 1, NA), c(2, 2, 1))
  track <- list(c(0, 0x04, 0, 0x40, 0xff, 0xff), c(0, 0x80, 0, 0x7c, 0, 0x40))
  dosages <- cbind(c(1 / 16, 1, NA), c(2, 2 - 1 / 16, 1))

  writeBin(as.raw(c(header(2, 0xc0), 0x01, 0x34, 0x1a)), pgen)
  expect_identical(dosages_of(pgen), calls)
  expect_identical(variants_of(pgen)$other_is_ref, c(FALSE, TRUE))
  writeBin(as.raw(c(header(3, 0x40), 0x34, track[[1]], 0x1a, track[[2]])), pgen)
  expect_identical(dosages_of(pgen), dosages)
  writeBin(as.raw(c(header(4, 0), 0x34, track[[1]], 1:6, 0x1a, track[[2]], 1:6)), pgen)
  expect_identical(dosages_of(pgen), dosages)
  writeBin(as.raw(c(0x6c, 0x1b, 0x20, 0x34, 0x1a)), pgen)
  writeBin(as.raw(c(header(0x30, 0x40), 3, rep(0, 7), 0, 1, 1)), paste0(pgen, ".pgi"))
  expect_identical(dosages_of(pgen), calls)

  writeBin(as.raw(header(0x80, 0)), pgen)
  expect_refusal(open_genotypes(pgen), "x.pgen' has an unsupported storage mode")
  writeBin(as.raw(c(header(2, 0), 0x34, 0x1a)), pgen)
  writeLines(c("#IID", "a", "b"), paste0(prefix, ".psam"))
  expect_refusal(open_genotypes(pgen), "holds 3 people, but .*x.psam' lists 2")
})

test_that("real files agree with PLINK 2's export and with their .bed", {
  expect_identical(
    dosages_of(real_file("genotypes", "regenie-example.pgen")),
    dosages_of(real_file("genotypes", "regenie-example.bed"))
  )
  out <- file.path(withr::local_tempdir(), "x")
  for (name in c("chr21-phased", "all-ploidy")) {
    prefix <- real_file("genotypes", name)
    plink2("--pfile", prefix, "vzs", "--export", "bcf", "--out", out)
    expect_identical(dosages_of(prefix), dosages_of(paste0(out, ".bcf")))
  }
})

test_that("rare variants, stored as lists of carriers, score as their dosages do", {
  withr::local_seed(4)
  freq <- sample(c(0.001, 0.004, 0.3, 0.999), 120, replace = TRUE)
  cohort <- simulate_cohort(3000, 120, chromosomes = 2, missing = 0.001, freq = freq)
  table <- cohort_variants(cohort)
  files <- vapply(1:2, function(chr) {
    prefix <- sub(".bed$", "", cohort_bed(subset_cohort(cohort, variants = table$chr == chr)))
    plink2("--bfile", prefix, "--make-pgen", "--out", prefix)
    paste0(prefix, ".pgen")
  }, "")
  expect_true(all(c(0, 4, 6) %in% record_types(files[1])))
  weights <- data.frame(table, weight = rnorm(120), post_sd = runif(120))
  lists <- list(
    weights[1:7], weights, list(a = weights, b = transform(weights, weight = -weight^2))
  )
  for (center in c(FALSE, TRUE)) {
    for (sets in lists) {
      score <- function(genotypes) {
        c(quietly(pgs_score(sets, genotypes, center = center)))
      }
      expected <- score(cohort_handle(cohort))
      for_each_simd(\() expect_equal(score(files), expected, tolerance = 1e-11))
    }
  }
})
