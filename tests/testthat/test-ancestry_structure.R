axes_of <- function(genotypes, people = seq_len(dim(genotypes)[1])) {
  genotypes <- open_genotypes(genotypes)
  structure_axes(genotype_source(genotypes), people, seq_len(dim(genotypes)[2]))
}

share_explained <- function(x, axes) summary(lm(x ~ axes))$r.squared

test_that("each further population adds one orthonormal, centred axis", {
  for (groups in 1:4) {
    cohort <- mixed_cohort(groups = groups, seed = groups)
    axes <- axes_of(open_cohort(cohort))
    expect_equal(crossprod(axes), diag(groups - 1), ignore_attr = TRUE)
    expect_equal(colSums(axes), numeric(groups - 1))
    if (groups > 1) expect_gt(share_explained(cohort$group == 1, axes), 0.95)
  }
})

test_that("local LD does not pass for structure", {
  cohort <- mixed_cohort(groups = 1)
  for (region in list(1:200, 500:700, 1000:1200)) {
    expect_equal(ncol(axes_of(open_cohort(with_ld_region(cohort, region)))), 0)
  }
  short <- with_ld_region(cohort, 1:1200)
  short$variants[c("chr", "pos")] <- list("6", 28e6 + 1:1200 * 4000)
  expect_equal(ncol(axes_of(open_cohort(short))), 0)
  expect_equal(ncol(axes_of(open_genotypes(short$calls[, 1:200]))), 0)
})

test_that("two distant regions of strong LD do not confirm each other by chance", {
  cohort <- mixed_cohort(groups = 1, variants = 200)
  found <- vapply(1:20, function(seed) {
    regions <- with_ld_region(with_ld_region(cohort, 1:100, seed), 101:200, -seed)
    ncol(axes_of(open_cohort(regions)))
  }, 0)
  expect_equal(found, numeric(20))
})

test_that("structure is found beside a stronger region of LD, and is kept free of it", {
  cohort <- with_ld_region(mixed_cohort(people = 600, fst = 0.03), 100:160)
  axes <- axes_of(open_cohort(cohort))
  expect_equal(ncol(axes), 1)
  expect_gt(share_explained(cohort$group, axes), 0.9)
  expect_lt(share_explained(rowSums(cohort$calls[, 100:160]), axes), 0.05)
})

test_that("the axes depend on neither threads nor the random state, which they leave alone", {
  genotypes <- open_cohort(mixed_cohort(groups = 3))
  withr::local_seed(1)
  before <- .Random.seed
  axes <- axes_of(genotypes)
  expect_identical(.Random.seed, before)
  expect_identical(withr::with_options(list(pgsbayes.threads = 1), axes_of(genotypes)), axes)
})

test_that("only the people asked for count, and tiny inputs have no axes", {
  cohort <- mixed_cohort()
  genotypes <- open_cohort(cohort)
  expect_equal(dim(axes_of(genotypes, which(cohort$group == 1))), c(150, 0))
  expect_gt(share_explained(cohort$group[201:3], axes_of(genotypes, 201:3)), 0.95)
  expect_equal(dim(axes_of(open_cohort(cohort, 1:5))), c(5, 0))
  expect_equal(dim(axes_of(open_cohort(cohort, variants = 1))), c(300, 0))
  expect_equal(dim(axes_of(open_genotypes(matrix(1, 50, 1000)))), c(50, 0))
})

test_that("real cohorts have the structure that they are known to have", {
  axes <- axes_of(open_genotypes(real_file("sets", "case-control", "chr10.bed")))
  stratum <- read.delim(real_file("sets", "case-control", "subjects.tsv"))$stratum
  expect_equal(ncol(axes), 1)
  expect_gt(share_explained(stratum == "CEU", axes), 0.95)
  expect_lte(ncol(axes_of(open_genotypes(real_file("sets", "height", "eur-chr22.bed")))), 1)
  expect_gt(ncol(axes_of(open_genotypes(real_file("sets", "mice", "mice.bed")))), 10)
})

test_that("the axes of a large cohort cover people beyond those who found them", {
  cohort <- mixed_cohort(people = 4400, variants = 300)
  axes <- cohort_structure(genotype_source(open_cohort(cohort)))
  expect_equal(dim(axes), c(4400, 1))
  expect_gt(share_explained(cohort$group, axes), 0.9)
})
