test_that("the components equal those of svd(), with missing calls, on every vector path", {
  cohort <- mixed_cohort(people = 131, variants = 703, groups = 3)
  withr::local_seed(1)
  cohort$calls[sample(length(cohort$calls), 2000)] <- NA
  freq <- colMeans(cohort$calls, na.rm = TRUE) / 2
  x <- scale(cohort$calls, 2 * freq, sqrt(2 * freq * (1 - freq)))[, abs(freq - 0.5) <= 0.49]
  expected <- svd(replace(x, is.na(x), 0) / sqrt(ncol(x)), nu = 5, nv = 0)
  for_each_simd(function() {
    pcs <- ancestry_pcs(open_cohort(cohort), k = 5)
    expect_equal(pcs$id, rownames(cohort$calls))
    expect_equal(attr(pcs, "eigenvalues"), expected$d[1:5]^2, tolerance = 1e-6)
    overlap <- abs(crossprod(as.matrix(pcs[-1]), expected$u))
    expect_equal(overlap, diag(expected$d[1:5]), tolerance = 1e-3, ignore_attr = TRUE)
    expect_equal(attr(pcs, "structure"), 1:5 <= 2)
  })
})

test_that("the components equal those of plink2 --pca", {
  prefix <- real_file("sets", "case-control", "chr10")
  out <- withr::local_tempfile()
  plink2("--bfile", prefix, "--maf", 0.01, "--pca", 5, "meanimpute", "--out", out)
  pcs <- ancestry_pcs(prefix, k = 5)
  theirs <- read.delim(paste0(out, ".eigenvec"))
  expect_true(all(abs(diag(cor(pcs[-1], theirs[paste0("PC", 1:5)]))) > 0.999))
  eigenvalues <- scan(paste0(out, ".eigenval"), quiet = TRUE)
  expect_equal(attr(pcs, "eigenvalues"), eigenvalues, tolerance = 1e-3)
})

test_that("every format gives the same components, also when projected", {
  file <- function(extension) real_file("sets", "cineca", paste0("cineca.", extension))
  expected <- ancestry_pcs(file("bed"), k = 3)
  for (format in c("pgen", "vcf.gz")) {
    expect_equal(ancestry_pcs(file(format), k = 3)[-1], expected[-1], tolerance = 1e-3)
    projected <- ancestry_pcs(file(format), file("bed"), k = 3)
    expect_equal(projected[-1], attr(projected, "reference")[-1], tolerance = 0.03)
  }
})

test_that("people beyond max_people land where their own population does", {
  cohort <- mixed_cohort(people = 600, variants = 2000, fst = 0.015)
  pc <- ancestry_pcs(open_cohort(cohort), k = 1, max_people = 200)$PC1
  fitted <- seq_len(600) %in% scattered(1:600, 200)
  gap <- function(people) diff(tapply(pc[people], cohort$group[people], mean))
  expect_equal(gap(!fitted), gap(fitted), tolerance = 0.07)
})

test_that("sex chromosomes and rare variants are left out", {
  cohort <- mixed_cohort(people = 100, groups = 1)
  cohort$variants$chr[901:1200] <- "X"
  cohort$calls[1:50, 901:1200] <- 2
  cohort$calls[, setdiff(1:900, 1:180 * 5)] <- 0
  pcs <- ancestry_pcs(open_cohort(cohort), k = 1, max_variants = 150)
  expect_gt(attr(pcs, "variants"), 120)
  expect_lt(abs(cor(pcs$PC1, 1:100 > 50)), 0.4)
})

test_that("small or degenerate cohorts give what components they have, or an error", {
  cohort <- mixed_cohort()
  expect_named(ancestry_pcs(open_cohort(cohort, 1:4)), c("id", "PC1", "PC2", "PC3"))
  expect_named(ancestry_pcs(open_cohort(cohort, variants = 1:2)), c("id", "PC1", "PC2"))
  expect_refusal(ancestry_pcs(open_cohort(cohort, 1)), "reference =")
  expect_refusal(ancestry_pcs(matrix(0, 20, 20)), "No variant")
  expect_refusal(ancestry_pcs(cohort$calls, k = 0.5), "`k`")
  expect_output(print(ancestry_pcs(open_cohort(cohort))), "structure: PC1\\.")
})

test_that("a cohort is projected on a panel, whatever its variant order and counted alleles", {
  cohort <- mixed_cohort(people = 400, variants = 2000, fst = 0.02)
  panel <- open_cohort(cohort, 1:200)
  pcs <- ancestry_pcs(open_cohort(cohort), panel, k = 2)
  expect_equal(attr(pcs, "reference"), ancestry_pcs(panel, k = 2))
  expect_equal(pcs$PC1[1:200], attr(pcs, "reference")$PC1, tolerance = 1e-4)
  gap <- function(people) diff(tapply(pcs$PC1[people], cohort$group[people], mean))
  expect_equal(gap(201:400), gap(1:200), tolerance = 0.07)

  cohort$calls[, 1:900] <- 2 - cohort$calls[, 1:900]
  cohort$variants[1:900, c("effect_allele", "other_allele")] <- list("G", "A")
  alone <- ancestry_pcs(open_cohort(cohort, 400, 2000:1), panel, k = 2)
  expect_equal(unlist(alone[-1]), unlist(pcs[400, -1]))

  cohort$variants[c("id", "pos")] <- list(paste0("x", 1:2000), 1:2000)
  expect_refusal(ancestry_pcs(open_cohort(cohort), panel), "share only 0")
})
