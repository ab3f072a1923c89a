set.seed(1)
population <- simulate_cohort(3000, 500, rho = 0.9)
effect <- simulate_effects(population, 1, 0.05)
gwas <- simulate_gwas(population, effect, 3e4)
panel <- cor(population[1:300, ])
target <- population[2001:3000, ]
truth <- drop(scale(target %*% effect, scale = FALSE))

closed_form <- function(gwas, ld, tau) {
  unname(gwas$se * solve(ld + diag(gwas$se^2 / tau^2), gwas$beta / gwas$se))
}

test_that("a panel's cor() gives calibrated scores, in any order and under either prior", {
  best <- cor(target %*% closed_form(gwas, cor(population), sd(effect)), truth)^2
  mixed <- sample(500)
  for (case in list(list(prior_normal(), panel), list(prior_mixture(), panel[mixed, mixed]))) {
    expect_message(weights <- pgs_weights(gwas, case[[1]], case[[2]]), "noise of about [23]")
    scores <- quietly(pgs_score(weights, target, center = TRUE))
    expect_gt(cor(scores$score, truth)^2, 0.85 * best)
    expect_equal(cov(scores$score, truth) / var(scores$score), 1, tolerance = 0.2)
    expect_gt(mean(scores$lower < truth & truth < scores$upper), 0.9)
  }
})

test_that("so does that of one locus, where every pair is in LD", {
  set.seed(3)
  locus <- simulate_cohort(4000, 200, rho = 0.98)
  slopes <- replicate(5, {
    effect <- simulate_effects(locus, 1, 0.03)
    weights <- quietly(pgs_weights(simulate_gwas(locus, effect, 3e4), ld = cor(locus[1:400, ])))
    score <- drop(locus[, weights$id] %*% weights$weight)
    drop(cov(score, locus %*% effect)) / var(score)
  })
  expect_equal(mean(slopes), 1, tolerance = 0.2)
})

test_that("at 20 variants with one strong signal, a panel's matrix is told from the GWAS's own", {
  set.seed(4)
  for (start in c(0, 100, 200, 300)) {
    locus <- subset_cohort(population, TRUE, start + 1:20)
    strong <- simulate_gwas(locus, simulate_effects(locus, 0.05, 0.01), 3e5)
    expect_lt(ld_of(cor(locus[1:300, ]), strong)$people, 1000)
    expect_equal(ld_of(cor(locus), strong)$people, Inf)
  }
})

test_that("a noisy matrix that is too large to sort is refused if it is out of order", {
  local_replacement("max_ordered_variants", function() 100)
  mixed <- sample(500)
  unplaced <- gwas[!names(gwas) %in% c("chr", "pos")]
  expect_refusal(pgs_weights(unplaced, ld = panel[mixed, mixed]), "not in the order of the genome")
  expect_equal(ld_of(panel[mixed, mixed], gwas)$blocks[[1]]$variant, order(mixed))
})

test_that("the GWAS's own cor() keeps the closed form, even with fewer people than variants", {
  own <- subset_cohort(population, 1:300)
  in_sample <- simulate_gwas(own, 5 * effect, 300)
  weights <- expect_silent(pgs_weights(in_sample, prior_normal(0.02), panel))
  expect_equal(weights$weight, closed_form(in_sample, panel, 0.02))

  trait <- own[, 250] + rnorm(300, sd = 0.6)
  fits <- apply(own, 2, function(x) summary(lm(trait ~ x))$coefficients[2, 1:2])
  in_sample[c("beta", "se")] <- t(fits)
  weights <- expect_silent(pgs_weights(in_sample, prior_normal(0.02), panel))
  expect_equal(weights$weight, closed_form(in_sample, panel, 0.02))
})

test_that("a matrix with no noise keeps the closed form, whatever the GWAS", {
  smooth <- 0.97^abs(outer(1:500, 1:500, "-")) * tcrossprod(sample(c(-1, 1), 500, TRUE))
  weights <- pgs_weights(gwas, prior_normal(0.02), smooth)
  expect_equal(weights$weight, closed_form(gwas, smooth, 0.02))
})

test_that("entries are read from a banded matrix, dense or sparse, and are zero outside it", {
  skip_if_not_installed("Matrix")
  banded <- unname(panel[1:30, 1:30]) * (abs(outer(1:30, 1:30, "-")) %in% c(0, 1, 3))
  sparse <- Matrix::Matrix(banded, sparse = TRUE)
  rows <- sample(30)
  for (x in list(banded, sparse, Matrix::t(sparse), methods::as(sparse, "generalMatrix"))) {
    envelope <- matrix_envelope(x)
    whole <- open_envelope(envelope)
    expect_equal(cpp_correlation_matrix(whole, rows, 5:20), banded[rows, 5:20], tolerance = 1e-6)
  }
  expect_identical(matrix_envelope(Matrix::Diagonal(4)), matrix_envelope(diag(4)))
})

test_that("the number of people is read from a matrix's noise, and a formula has none", {
  people_of <- function(x) {
    envelope <- matrix_envelope(x)
    implied_people(open_envelope(envelope), envelope, seq_len(nrow(x)))
  }
  for (people in c(150, 500, 3000)) {
    expect_equal(people_of(cor(population[seq_len(people), ])), people, tolerance = 0.25)
  }
  expect_equal(people_of(panel[1:20, 1:20]), 300, tolerance = 0.7)
  signs <- tcrossprod(rep(c(1, -1, -1), 20))
  for (x in list(diag(60), 0.99^abs(outer(1:60, 1:60, "-")), diag(0.6, 60) + 0.4)) {
    expect_equal(people_of(x * signs), Inf)
  }
})

test_that("`n` settles whether a matrix is a panel's, and blocks are their diagonal matrix", {
  expect_equal(ld_of(ld_reference(panel, n = Inf), gwas)$people, Inf)
  expect_equal(ld_of(ld_reference(unname(panel), n = 250), gwas)$people, 250)
  from_matrix <- ld_reference(panel, cohort_variants(population), n = 300)$bands[[1]]
  from_genotypes <- ld_reference(population[1:300, ], cohort_variants(population))$bands[[1]]
  expect_lt(max(abs(band_matrix(from_matrix) - band_matrix(from_genotypes))), 0.01)
  block <- rep(1:3, c(101, 199, 200))
  blocks <- lapply(split(1:500, block), function(at) panel[at, at])
  expect_identical(ld_reference(blocks), ld_reference(panel * outer(block, block, "==")))
})

test_that("a matrix that is rounded is made definite, and one that is far from it is refused", {
  rounded <- round(cor(population[1:100, 1:200]) * 30) / 30
  ld <- ld_of(ld_reference(rounded, n = Inf), gwas[1:200, ])
  expect_lt(least_of(rounded), -0.1)
  expect_gt(least_of(band_matrix(ld$blocks[[1]]$band)), -0.01)
  impossible <- kronecker(diag(5), diag(1.9, 6) - 0.9)
  expect_refusal(ld_of(impossible, gwas[1:30, ]), "not positive definite")
})

test_that("a matrix that has lost its signs is refused, and one with only positive LD is not", {
  for (x in list(panel^2, round(cor(population)^2, 4), abs(panel))) {
    expect_refusal(ld_reference(x, n = 300), "no negative entry.*signed r")
  }
  lag <- abs(outer(1:200, 1:200, "-"))
  tight <- cor(simulate_cohort(300, 30, rho = 0.99))
  for (x in list(tight, round(0.9^lag, 3), (0.5^lag + 0.9^lag) / 2, pmax(1 - lag / 50, 0))) {
    expect_s3_class(ld_reference(x), "pgs_ld")
  }
})
