test_that("one cohort gives PLINK 2's sums through every format", {
  withr::local_seed(1)
  files <- write_every_format(withr::local_tempdir(), people = 131, sites = 30)
  weights <- data.frame(
    id = paste0("rs", 1:30), effect_allele = sample(c("A", "G"), 30, TRUE),
    weight = round(stats::rnorm(30), 3)
  )
  weights <- weights[colSums(!is.na(dosages_of(files[1]))) >= 50, ]
  vcf <- function(name) file.path(dirname(files[1]), name)
  truths <- list(
    calls = plink_sums(weights, "--vcf", vcf("calls.vcf")),
    dosages = plink_sums(weights, "--vcf", vcf("dosages.vcf"), "dosage=DS")
  )
  for (file in files[!startsWith(basename(files), "multi")]) {
    truth <- truths[[if (grepl("^(bed|calls|gzip)", basename(file))) "calls" else "dosages"]]
    precision <- if (grepl("v12|bits11", file)) 0.03 else 1e-3
    expect_lt(max(abs(sums_of(weights, file) - truth)), precision, label = basename(file))
  }
  expect_message(pgs_score(weights, vcf("dosages.vcf")), "Genotypes are from DS")
  by_calls <- quietly(pgs_score(weights, open_genotypes(vcf("dosages.vcf"), dosage_field = "GT")))
  expect_identical(attr(by_calls, "scoring")$dosage_field, "GT")
  expect_equal(by_calls$score, truths$calls, tolerance = 1e-5)
})

test_that("multiallelic sites give PLINK 2's sums, joined or split, for REF or any ALT", {
  withr::local_seed(2)
  cohort <- random_cohort(90, 40, 4)
  vcf <- write_cohort(cohort, file.path(withr::local_tempdir(), "x.vcf"))
  split <- file.path(dirname(vcf), "split.vcf")
  bcftools("norm", "-m-", "-o", split, vcf)
  alleles <- c("A", "G", "C", "AT", "ATT")
  effect <- vapply(cohort$alts + 1, \(n) if (stats::runif(1) < 0.5) 1 else sample(n, 1), 0)
  weights <- data.frame(
    id = paste0("rs", 1:40), effect_allele = alleles[effect],
    other_allele = ifelse(effect == 1, "G", "A"), weight = round(stats::rnorm(40), 3)
  )[colSums(!is.na(cohort$first)) >= 50, ]
  truth <- plink_sums(weights, "--vcf", vcf)
  files <- c(
    vcf, split, convert(vcf, "x", ".pgen", "--make-pgen"),
    convert(split, "s", ".bed", "--make-bed"),
    convert(split, "s", ".bgen", "--export", "bgen-1.2", "ref-first")
  )
  for (file in files) {
    expect_equal(sums_of(weights, file), truth, tolerance = 1e-5)
    expect_equal(sums_of(weights[-3], file), truth, tolerance = 1e-5)
  }
})

test_that("each allele of a site is counted for itself", {
  vcf <- small_vcf("1 10 . A G,C . GT 0/0 0/1 1/2 2/2", "1 20 . CAT C,CGT . GT 0/0 0/1 1/2 2/2")
  copies <- function(pos, effect, other, genotypes = vcf) {
    weights <- data.frame(chr = 1, pos, effect_allele = effect, other_allele = other, weight = 1)
    sums_of(weights, genotypes)
  }
  expect_equal(copies(10, "A", "G"), c(2, 1, 0, 0))
  expect_equal(copies(10, "C", "G"), c(0, 0, 1, 2))
  expect_equal(copies(21, "G", "A"), c(0, 0, 1, 2))
  separate <- small_vcf("1 10 . A G . GT 0/0 1/1", "1 10 . A C . GT 0/1 0/1")
  expect_equal(copies(10, "A", "G", separate), c(2, 0))
})

test_that("an insertion is never taken for the deletion at its position", {
  both <- small_vcf("1 10 . A AT . GT 0/0 0/1 0/0", "1 10 . AT A . GT 1/1 0/0 0/0")
  deletion <- small_vcf("1 10 . AT A . GT 1/1 0/0 0/0")
  weights <- data.frame(chr = 1, pos = 10, effect_allele = "AT", other_allele = "A", weight = 1)
  expect_identical(quietly(match_alleles(weights, both))$status, "ambiguous")
  for (insertion in list(cbind(weights, ref_allele = "A"), cbind(weights, id = "1:10:A:AT"))) {
    expect_equal(sums_of(insertion, both), c(0, 1, 0))
    expect_false(quietly(match_alleles(insertion, deletion))$used)
  }
  expect_equal(sums_of(cbind(weights, ref_allele = "AT"), both), c(0, 2, 2))
})

test_that("every vector path sums dosages as the formulas do", {
  withr::local_seed(3)
  for (people in c(63, 64, 1100)) {
    dosages <- matrix(stats::runif(people * 45, 0, 2), people)
    weights <- data.frame(effect_allele = "A", weight = stats::rnorm(45), post_sd = 0.1)
    gaps <- replace(dosages, sample(length(dosages), 200), NA)
    filled <- ifelse(is.na(gaps), rep(colMeans(gaps, na.rm = TRUE), each = people), gaps)
    for_each_simd(function() {
      expect_equal(quietly(pgs_score(weights, dosages))$sd, 0.1 * sqrt(rowSums(dosages^2)))
      expect_equal(sums_of(weights, gaps), c(filled %*% weights$weight))
      dominant <- cbind(weights, is_dominant = TRUE)
      expect_equal(sums_of(dominant, dosages), c(pmin(dosages, 1) %*% weights$weight))
    })
  }
})

test_that("a VCF that has none of the variants explains why", {
  vcf <- small_vcf("1 10 rs1 A G . GT 0/0 0/0 0/1", "1 20 rs2 A G . GT 0/0 0/0 0/1")
  weights <- data.frame(id = "1_11", chr = 1, pos = 11, effect_allele = "G", weight = 1)
  expect_refusal(pgs_score(weights, vcf), 'another genome build.*"1_11" against "rs2"')
  expect_refusal(pgs_score(transform(weights, chr = 2), vcf), "the genotypes lack 2")
})

test_that("a published score comes out the same from .bed, .pgen and VCF", {
  weights <- quietly(read_scorefile(real_file("sets", "cineca", "pgs001229-chr22.txt")))
  files <- real_file("sets", "cineca", paste0("cineca", c(".bed", ".pgen", ".vcf.gz")))
  scores <- lapply(files, \(file) quietly(pgs_score(weights, file))$score)
  expect_equal(scores[[2]], scores[[1]])
  expect_equal(scores[[3]], scores[[1]])
})

test_that("scores that cannot fit in memory are refused at once", {
  withr::local_options(pgsbayes.memory = 1e4)
  weights <- data.frame(effect_allele = "A", weight = 1)
  expect_refusal(pgs_score(weights, matrix(1, 1000)), "1 score for 1,000 people needs about")
})
