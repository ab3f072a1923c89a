band_matrix <- function(band) {
  size <- length(band$first)
  lengths <- band$end - band$first
  dense <- matrix(0, size, size + 16)
  at <- cbind(rep(seq_len(size), lengths), sequence(lengths, band$first + 1))
  dense[at] <- readBin(band$values, "integer", sum(lengths), size = 2) / 32767
  dense[, seq_len(size)]
}
near <- function(x, lag = 3) x[abs(row(x) - col(x)) <= lag]

set.seed(1)
cohort <- simulate_cohort(523, 601, rho = 0.9)
truth <- unname(cor(cohort))

test_that("the band is the tapered correlation matrix, on every kernel path", {
  bed <- cohort_bed(cohort)
  for_each_simd(function() {
    found <- band_matrix(ld_reference(bed)$bands[[1]])
    expect_lt(max(abs(near(found - truth))), 5e-4)
    expect_true(all(abs(found) < abs(truth) + 1e-4))
    expect_lt(max(abs(found - t(found))), 1e-3)
    expect_gt(min(eigen(found, only.values = TRUE)$values), 0)
  })
  expect_identical(ld_reference(cohort, cohort_variants(cohort))$bands, ld_reference(bed)$bands)
})

test_that("missing calls leave strong LD nearly whole", {
  set.seed(2)
  holes <- replace(cohort, runif(length(cohort)) < 0.15, NA)
  found <- band_matrix(ld_reference(cohort_bed(holes))$bands[[1]])
  filled <- apply(holes, 2, function(x) replace(x, is.na(x), mean(x, na.rm = TRUE)))
  expect_gt(sum(near(found, 1)), sum(near(cor(filled), 1)))
  expect_equal(sum(near(found, 1)) / sum(near(truth, 1)), 1, tolerance = 0.06)
  expect_gt(min(eigen(found, only.values = TRUE)$values), -0.01)
})

test_that("the window follows the decay of LD", {
  set.seed(3)
  width <- function(rho) {
    band <- ld_reference(cohort_bed(simulate_cohort(200, 3000, rho)))$bands[[1]]
    mean(band$end - band$first)
  }
  expect_gt(width(0.995), 2 * width(0.5))
})

test_that("differences between ancestries are not taken for LD", {
  set.seed(4)
  freq <- runif(2000, 0.3, 0.7)
  groups <- lapply(c(-1, 1), function(side) {
    simulate_cohort(200, 2000, chromosomes = 4, freq = freq + side * 0.2 * (-1)^(1:2000))
  })
  mixed <- rbind(groups[[1]], groups[[2]])
  mixed[sample(length(mixed), 2000)] <- NA
  ld <- ld_reference(unname(mixed), cohort_variants(groups[[1]]))
  expect_identical(ld$axes, 1L)
  neighbours <- function(x) mean(x[row(x) - col(x) == 2])
  expect_gt(neighbours(cor(mixed[, 1:500], use = "pairwise")), 0.2)
  expect_lt(abs(neighbours(band_matrix(ld$bands[[1]]))), 0.01)
})

test_that("variants can be chosen, and those that do not vary are logged", {
  cohort[, 5] <- 0
  chosen <- rbind(cohort_variants(cohort)[c(9, 5, 2), ], list("x", "2", 1L, "A", "G", 0.5))
  ld <- ld_reference(cohort_bed(cohort), chosen)
  expect_identical(variant_log(ld)$status, c("used", "rare_in_panel", "used", "absent"))
  expect_equal(band_matrix(ld$bands[[1]])[1, 2], truth[2, 9], tolerance = 1e-3)
  expect_output(print(ld), "2 variants, from 523 people")
})

test_that("near-duplicates are thinned where variants are very dense", {
  set.seed(5)
  sparse <- simulate_cohort(120, 700, rho = 0.97)
  dense <- sparse[, rep(1:700, each = 20)]
  source <- genotype_source(open_genotypes(unname(dense)))
  built <- cpp_panel_band(
    source, 1:120, 1:14000, 1:14000, numeric(), logical(14000), 300, workers("")
  )
  expect_true(all(built$outcome[-seq(1, 14000, 20)] == 3))
  expect_gt(sum(built$outcome == 1), 350)
})

test_that("bad panels and matrices are refused", {
  expect_refusal(ld_reference(cohort[1:50, ]), "50 people.*`ld =`")
  expect_refusal(ld_reference(matrix(c(1, 0.5, 0.2, 1), 2)), "symmetric")
  expect_refusal(ld_reference(matrix(c(1, NA, NA, 1), 2)), "no NA")
  expect_refusal(ld_reference(diag(0.5, 3)), "cov2cor")
  expect_refusal(ld_reference(diag(3), cohort_variants(cohort)), "3 variants")
  withr::local_options(pgsbayes.memory = 1e5)
  expect_refusal(ld_reference(cohort), "needs about 0.001 GB")
})

test_that("the variants to keep may be the path of a GWAS", {
  study <- function(file) system.file("extdata", file, package = "pgsbayes")
  gwas <- withr::local_tempfile(lines = readLines(study("gwas.tsv.gz"), 51))
  expect_equal(nrow(variant_log(quietly(ld_reference(study("cohort.bed"), gwas)))), 50)
})

test_that("a correlation matrix counts the alleles that its names give", {
  gwas <- data.frame(
    id = c("rs1", "rs2"), effect_allele = "A", other_allele = "G", beta = c(0.1, 0.2), se = 0.1
  )
  fit <- function(ld) pgs_weights(gwas, prior_normal(0.1), ld)$weight
  expected <- 0.1 * solve(matrix(c(2, 0.5, 0.5, 2), 2), 1:2)
  ld <- matrix(c(1, -0.5, -0.5, 1), 2, dimnames = list(c("rs2_G", "rs1_A"), NULL))
  expect_equal(fit(ld), expected)
  variants <- data.frame(id = gwas$id, effect_allele = c("A", "G"))
  expect_equal(fit(ld_reference(ld, variants)), expected)
})
