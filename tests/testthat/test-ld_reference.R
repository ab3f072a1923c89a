near <- function(x, lag = 3) x[abs(row(x) - col(x)) <= lag]

set.seed(1)
cohort <- simulate_cohort(523, 601, rho = 0.9)
truth <- unname(cor(cohort))

test_that("the band is the tapered correlation matrix, on every kernel path", {
  bed <- cohort_bed(cohort)
  for_each_simd(function() {
    found <- band_matrix(ld_reference(bed)$bands[[1]])
    # The narrowest window takes (3 pi / 128)^2 / 2 off a correlation at this lag.
    expect_lt(max(abs(near(found / truth - 1))), 0.003)
    expect_true(all(abs(found) < abs(truth) + 1e-4))
    expect_identical(found, t(found))
    expect_gt(min(eigen(found, only.values = TRUE)$values), 0)
  })
  expect_identical(ld_reference(cohort, cohort_variants(cohort))$bands, ld_reference(bed)$bands)
})

test_that("every kernel path gives cor() at any number of people, however alike their calls", {
  set.seed(9)
  for (people in c(100, 256, 321, 1471, max_panel_people)) {
    calls <- matrix(rbinom(people * 12, 2, rep(c(0.02, 0.5, 0.98), each = people)), people)
    calls <- cbind(calls, 2 - calls[, 1], calls[, 1])
    source <- genotype_source(open_genotypes(calls))
    for_each_simd(function() {
      panel <- cpp_open_panel(source, seq_len(people), 1:14, numeric(), quiet_workers())
      expect_equal(cpp_correlation_matrix(panel$pointer, 1:14, 1:14), cor(calls), tolerance = 1e-4)
    })
  }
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

test_that("so do those of a cohort that was typed on two arrays", {
  set.seed(10)
  tied <- unname(cohort[, rep(1:200, each = 3)])
  merged <- tied
  merged[1:230, c(rep(TRUE, 3), rep(FALSE, 3))] <- NA
  merged[294:523, c(rep(FALSE, 3), TRUE, TRUE, FALSE)] <- NA
  found <- band_matrix(ld_reference(merged)$bands[[1]])
  expect_gt(min(found[cbind(seq(1, 600, 3), seq(2, 600, 3))]), 0.98)
  expect_equal(sum(near(found)) / sum(near(cor(tied))), 1, tolerance = 0.1)
})

test_that("repeated samples count as the people that they are", {
  set.seed(11)
  once <- simulate_cohort(200, 600, rho = 0.5, chromosomes = 2)
  people_in <- function(rows) ld_reference(unname(once[rows, ]), cohort_variants(once))$people
  expect_equal(people_in(1:200), 200)
  expect_equal(people_in(rep(1:200, 3)), 200, tolerance = 0.15)
})

test_that("the window follows the decay of LD", {
  set.seed(3)
  width <- function(rho) {
    band <- ld_reference(cohort_bed(simulate_cohort(200, 3000, rho)))$bands[[1]]
    mean(band$end - band$first)
  }
  expect_gt(width(0.995), 2 * width(0.5))
})

test_that("the LD of an inversion is kept whole, however long it is", {
  set.seed(8)
  x <- simulate_cohort(500, 1500, rho = 0.5)
  inversion <- rbinom(500, 2, 0.5)
  for (j in seq(300, 1200, 5)) x[, j] <- ifelse(runif(500) < 0.95, inversion, x[, j])
  others <- seq(400, 1100, 100)
  found <- band_matrix(ld_reference(cohort_bed(x))$bands[[1]])[750, others]
  expect_gt(min(found / cor(x[, 750], x[, others])), 0.95)
})

test_that("differences between ancestries are not taken for LD", {
  set.seed(4)
  freq <- runif(2000, 0.3, 0.7)
  groups <- lapply(c(-1, 1), function(side) {
    simulate_cohort(200, 2000, chromosomes = 4, freq = freq + side * 0.2 * (-1)^(1:2000))
  })
  mixed <- rbind(groups[[1]], groups[[2]])
  mixed[sample(length(mixed), 2000)] <- NA
  ld <- quietly(ld_reference(unname(mixed), cohort_variants(groups[[1]])))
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
  local_replacement("widest_window", function(variants) 300)
  places <- data.frame(chr = "1", pos = 1:14000)
  gwas <- replace(blank_gwas(1:14000), "favoured", 1:14000 %% 20 == 1)
  status <- ld_for_gwas(ld_source(open_genotypes(unname(dense), variants = places)), gwas)$status
  # A stretch that is thinned on its own may start with one more.
  expect_lte(sum(status[!gwas$favoured] != "thinned"), 1)
  expect_gt(sum(status == "used"), 650)
})

test_that("some of a file's people give the band that they give alone, on any path or threads", {
  set.seed(6)
  holes <- replace(cohort, runif(length(cohort)) < 0.02, NA)
  source <- genotype_source(open_genotypes(cohort_bed(holes)))
  for (people in list(sort(sample(523, 333)), 33:160)) {
    alone <- genotype_source(open_genotypes(holes[people, ]))
    axes <- orthonormal(scale(matrix(rnorm(5 * length(people)), ncol = 5), scale = FALSE))
    band <- function(source, people, threads) {
      withr::local_options(pgsbayes.threads = threads)
      x <- panel_correlations(source, people, axes, 1:601, 1:601, logical(601))
      tapered_block(x, in_passing, 1)$band
    }
    for_each_simd(function() {
      expect_identical(band(source, people, 5), band(alone, seq_along(people), 1))
    })
  }
})

test_that("axes are projected out as a regression would", {
  set.seed(7)
  axes <- orthonormal(scale(matrix(rnorm(5 * 523), 523), scale = FALSE))
  source <- genotype_source(open_genotypes(cohort))
  for_each_simd(function() {
    x <- panel_correlations(source, 1:523, axes, 1:50, 1:50, logical(50))
    expected <- unname(cor(residuals(lm(cohort[, 1:50] ~ axes))))
    found <- cpp_correlation_matrix(x$pointer, 50:1, 3:20)
    expect_equal(found, expected[50:1, 3:20], tolerance = 1e-4)
    expect_equal(x$loadings, unname(cor(cohort[, 1:50], axes)), tolerance = 1e-4)
  })
})

test_that("sparse genotypes are genotypes", {
  skip_if_not_installed("Matrix")
  for (x in list(cohort[, 1:40], cohort[1:120, 1:120])) {
    expect_identical(ld_reference(Matrix::Matrix(x, sparse = TRUE))$bands, ld_reference(x)$bands)
  }
})

test_that("bad panels and matrices are refused", {
  expect_refusal(ld_reference(cohort[1:50, ]), "50 people.*`ld =`")
  expect_refusal(ld_reference(matrix(c(1, 0.5, 0.2, 1), 2)), "symmetric")
  expect_refusal(ld_reference(matrix(c(1, NA, NA, 1), 2)), "no NA")
  expect_refusal(ld_reference(diag(0.5, 3)), "cov2cor")
  expect_refusal(ld_reference(diag(3), cohort_variants(cohort)), "3 variants")
  expect_refusal(ld_reference(list(diag(2), "a")), "square")
  expect_refusal(ld_reference(cohort, n = 500), "`n` is for a matrix")
  expect_refusal(ld_reference(diag(3), n = 0), "`n` must be")
  withr::local_options(pgsbayes.memory = 2e5)
  expect_refusal(ld_reference(cohort), "Without `file =`.*needs about")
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
