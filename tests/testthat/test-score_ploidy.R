# Sixty males and fifty females on an autosome, both pseudo-autosomal regions, X, Y and MT.
sex_cohort <- function(dir) {
  chr <- rep(c("1", "X", "X", "X", "Y", "MT"), each = 5)
  pos <- rep(c(0, 1e5, 5e7, 1551e5, 5e6, 0), each = 5) + 1:5
  is_male <- sample(rep(c(TRUE, FALSE), c(60, 50)))
  ploidy <- cbind(2, 2, 2 - is_male, 2, is_male, 1)[, rep(1:6, each = 5)]
  copies <- matrix(stats::rbinom(length(ploidy), ploidy, 0.4), nrow(ploidy))
  copies[stats::runif(length(copies)) < 0.05 | ploidy == 0] <- NA
  calls <- ifelse(ploidy == 2, c("0/0", "0/1", "1/1")[copies + 1], copies)
  calls[is.na(copies)] <- ifelse(ploidy == 2, "./.", ".")[is.na(copies)]
  ids <- paste0("p", seq_along(is_male))
  weights <- data.frame(
    id = paste0("v", 1:30), effect_allele = sample(c("A", "G"), 30, TRUE),
    weight = round(stats::rnorm(30), 3)
  )
  genotypes <- apply(calls, 2, paste, collapse = "\t")
  vcf <- file.path(dir, "x.vcf")
  lines <- paste(chr, as.integer(pos), weights$id, "A\tG\t.\t.\t.\tGT", genotypes, sep = "\t")
  writeLines(c(vcf_header(ids), lines), vcf)
  writeLines(c("#IID SEX", paste(ids, 2 - is_male)), file.path(dir, "sex.psam"))
  is_ref <- weights$effect_allele == "A"
  copies[, is_ref] <- (ploidy - copies)[, is_ref]
  list(vcf = vcf, weights = weights, copies = copies, ploidy = ploidy, on_x = chr == "X")
}

test_that("X, Y and MT give the defining sums in every format, with either coding of males", {
  withr::local_seed(1)
  dir <- withr::local_tempdir()
  cohort <- sex_cohort(dir)
  from_vcf <- function(name, ending, ...) {
    convert(cohort$vcf, name, ending, "--psam", file.path(dir, "sex.psam"), ...)
  }
  split <- c("--split-par", "b37")
  files <- c(
    cohort$vcf, as_bcf(cohort$vcf), from_vcf("a", ".pgen", "--make-pgen", split),
    from_vcf("b", ".bed", "--make-bed"),
    from_vcf("c", ".bed", "--make-bed", split, "--output-chr", "26"),
    from_vcf("d", ".bgen", "--export", "bgen-1.2", split)
  )
  unlink(file.path(dir, "d.sample"))
  called <- cohort$ploidy * !is.na(cohort$copies)
  freq <- colSums(cohort$copies, na.rm = TRUE) / colSums(called)
  filled <- ifelse(is.na(cohort$copies), cohort$ploidy * rep(freq, each = 110), cohort$copies)
  doubled <- filled * ifelse(cohort$ploidy == 1 & rep(cohort$on_x, each = 110), 2, 1)
  for (file in files) {
    expect_equal(sums_of(cohort$weights, file), c(doubled %*% cohort$weights$weight))
    expect_equal(sums_of(cohort$weights, file, male_x = 1), c(filled %*% cohort$weights$weight))
  }
  scores <- quietly(pgs_score(cohort$weights, open_genotypes(files[3], male_x = 1)))
  expect_equal(scores$n_missing, rowSums(is.na(cohort$copies) & cohort$ploidy > 0))
  expect_identical(attr(scores, "scoring")$male_x, 1)
  truth <- plink_sums(cohort$weights, "--pfile", file.path(dir, "a"))
  expect_equal(sums_of(cohort$weights, files[3]), truth, tolerance = 1e-5)
})

test_that("a male's interval and a missing call are on the scale of his calls", {
  vcf <- small_vcf("X 5000000 a A G . GT 1 . 1/1 ./.", "X 5000001 b A G . GT 0 0 0/0 0/0")
  weights <- data.frame(
    id = c("a", "b"), effect_allele = "G", weight = 1, post_sd = 0.1, freq = 0.3
  )
  scores <- quietly(pgs_score(weights, open_genotypes(vcf, male_x = 1)))
  expect_equal(scores$score, c(1, 0.3, 2, 0.6))
  expect_equal(scores$sd[c(1, 3)], c(0.1, 0.2))
  expect_equal(sums_of(weights, vcf), c(2, 0.6, 2, 0.6))
  recessive <- data.frame(id = "a", effect_allele = "G", weight = 1, is_recessive = TRUE)
  expect_equal(sums_of(recessive, vcf, male_x = 1)[c(1, 3)], c(1, 1))
})

test_that("coding males 0 or 1 needs to know who they are", {
  vcf <- small_vcf("X 5000000 a A G . GT 1/1 1/1 0/1")
  weights <- data.frame(id = "a", effect_allele = "G", weight = 1)
  expect_refusal(sums_of(weights, vcf, male_x = 1), "open_genotypes\\(sex = \\)")
  expect_equal(sums_of(weights, vcf, male_x = 1, sex = c(p1 = "M")), c(1, 2, 1))
  expect_equal(sums_of(weights, vcf, male_x = 1, people = "p3"), 1)
})

test_that("chromosomes 23 to 26 of another species are autosomes", {
  withr::local_seed(2)
  counts <- matrix(stats::rbinom(240, 2, 0.4), 40)
  for (chr in c(23, 24, 26, "Z", "scaffold_1")) {
    bed <- write_fileset(counts, file.path(withr::local_tempdir(), "x"), chr = chr, sex = 1:2)
    writeLines(paste(chr, 1:6, 0, 5000000L + 1:6, "G", "A"), sub("bed$", "bim", bed))
    weights <- data.frame(chr = chr, pos = 5e6 + 1:6, effect_allele = "G", weight = 1:6)
    expect_equal(sums_of(weights, bed, male_x = 1), c(counts %*% 1:6))
  }
})

test_that("real sex chromosomes give PLINK 2's sums", {
  withr::local_seed(3)
  prefix <- file.path(withr::local_tempdir(), "x")
  plink2(
    "--pfile", real_file("genotypes", "all-ploidy"), "vzs", "--set-all-var-ids", "@:#:$r:$a",
    "--new-id-max-allele-len", 200, "--make-pgen", "--out", prefix
  )
  variants <- variants_of(prefix)
  variants <- variants[!duplicated(variants$id, fromLast = TRUE), ]
  is_ref <- stats::runif(nrow(variants)) < 0.5
  weights <- data.frame(
    id = variants$id, effect_allele = ifelse(is_ref, variants$other_allele, variants$effect_allele),
    weight = round(stats::rnorm(nrow(variants)), 3)
  )
  truth <- plink_sums(weights, "--pfile", prefix, "--nonfounders")
  expect_equal(sums_of(weights, prefix), truth, tolerance = 1e-5)
})
