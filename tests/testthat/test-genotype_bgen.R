expect_within <- function(actual, expected, tolerance) {
  expect_identical(is.na(actual), is.na(expected))
  expect_lte(max(abs(actual - expected), na.rm = TRUE), tolerance)
}

test_that("every version and bit depth gives the dosages, phased or not", {
  withr::local_seed(1)
  vcf <- file.path(withr::local_tempdir(), "x.vcf")
  cohort <- random_cohort(101, 30)
  dosages <- blurred(cohort$counts)
  read <- function(...) {
    dosages_of(convert(vcf, "x", ".bgen", "--export", ..., "ref-first", dosage = TRUE))
  }
  for (phased in 0:1) {
    write_cohort(cohort, vcf, dosages, phased)
    for (bits in c(2, 3, 8, 13, 16)) {
      expect_within(read("bgen-1.2", paste0("bits=", bits)), dosages, 1 / (2^bits - 1) + 1e-4)
    }
  }
  expect_within(read("bgen-1.1"), dosages, 1e-4)
  compressed <- read("bgen-1.2")
  expect_identical(dosages_of(without_compression(sub("vcf$", "bgen", vcf))), compressed)
  expect_within(read("bgen-1.3"), dosages, 1e-4)
})

test_that("a variant may be asked for again, and in any order", {
  withr::local_seed(2)
  cohort <- random_cohort(20, 9)
  vcf <- write_cohort(cohort, file.path(withr::local_tempdir(), "x.vcf"))
  bgen <- convert(vcf, "x", ".bgen", "--export", "bgen-1.2", "bits=8", "ref-first")
  rows <- c(7, 7, 7, 2, 9, 2)
  source <- genotype_source(open_genotypes(bgen))
  expect_identical(source_dosages(source, rows), cohort$counts[, rows])
  expect_false(any(source_variants(source)$other_is_ref))
})

test_that("the sample file is checked against the BGEN file", {
  vcf <- small_vcf("1 5 v A G . GT 0/0 0/1 1/1")
  bgen <- convert(vcf, "x", ".bgen", "--export", "bgen-1.2")
  beside <- sub("bgen$", "sample", bgen)
  write_sample <- function(...) writeLines(c("ID_1 ID_2 missing sex", "0 0 0 D", ...), beside)
  expect_identical(ids_of(bgen), c("p1", "p2", "p3"))
  write_sample("p1 p1 0 1", "p2 p2 0 2")
  expect_refusal(open_genotypes(bgen), "x.sample' lists 2 people, but .*x.bgen' holds 3")
  write_sample("p2 p2 0 1", "p1 p1 0 2", "p3 p3 0 2")
  expect_refusal(open_genotypes(bgen, sample_file = beside), "in another order")
  write_sample("01 01 0 1", "02 02 0 2", "03 03 0 0")
  expect_refusal(open_genotypes(bgen), "name it in `sample_file`")
  handle <- open_genotypes(bgen, sample_file = beside)
  expect_identical(source_ids(genotype_source(handle)), c("01", "02", "03"))
  expect_identical(source_sex(genotype_source(handle), handle), c(1L, 2L, NA))
  unlink(beside)
  expect_identical(ids_of(bgen), c("p1", "p2", "p3"))
})

test_that("false counts and unknown layouts are refused", {
  vcf <- small_vcf("1 5 v A G . GT 0/0 0/1 1/1", "1 6 w A G . GT 0/0 0/1 1/1")
  damaged <- function(at, bytes, version = "bgen-1.2") {
    bgen <- convert(vcf, "x", ".bgen", "--export", version)
    change_bytes(bgen, at, bytes)
    open_genotypes(bgen)
  }
  expect_refusal(damaged(9, rep(255, 4)), "x.bgen' is truncated or corrupt at variant 3")
  expect_refusal(damaged(9, 1), "counts fewer variants")
  expect_refusal(damaged(13, rep(255, 4)), "miscounts its IDs")
  expect_refusal(damaged(13, rep(255, 4), "bgen-1.1"), "another number of people")
  expect_refusal(damaged(17, 1:4), "is not a BGEN file")
  expect_refusal(damaged(21, 13), "unsupported layout \\(3\\)")
})

test_that("real files give the probabilities that they were made from", {
  gen <- as.matrix(utils::read.table(real_file("genotypes", "example.gen"))[, -(1:6)])
  p <- lapply(1:3, \(k) t(unname(gen[, seq(k, 1500, 3)])))
  truth <- (p[[2]] + 2 * p[[3]]) / (p[[1]] + p[[2]] + p[[3]])
  limits <- c("v11" = 1e-4, "3bit" = 0.2, "8bit" = 0.006, "16bit" = 1e-4, "32bit" = 1e-5)
  limits["16bit-zstd"] <- 1e-4
  for (name in names(limits)) {
    bgen <- real_file("genotypes", paste0("example-", name, ".bgen"))
    expect_within(dosages_of(bgen), truth, limits[[name]])
  }
  expect_within(2 - dosages_of(real_file("genotypes", "example-dosage.pgen")), truth, 1e-4)
  v11 <- real_file("genotypes", "example-v11.bgen")
  expect_identical(ids_of(v11)[1:2], c("1", "2"))
  ids <- ids_of(v11, sample_file = real_file("genotypes", "example.sample"))
  expect_identical(ids[2], "sample_002")

  haps <- as.matrix(utils::read.table(real_file("genotypes", "haplotypes.haps"))[, -(1:6)])
  expect_equal(
    dosages_of(real_file("genotypes", "haplotypes.bgen")),
    t(unname(haps[, c(1, 3, 5, 7)] + haps[, c(2, 4, 6, 8)]))
  )
  complex <- dosages_of(real_file("genotypes", "complex.bgen"))
  expect_equal(complex, dosages_of(real_file("genotypes", "complex.vcf")))
  expect_equal(complex, dosages_of(real_file("genotypes", "complex.vcf"), dosage_field = "GT"))
  expect_identical(complex[, ncol(complex)], c(0, 0.5, 1, 1.5))
})
