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
  effect <- simulate_effects(locus, 1, 0.03)
  weights <- quietly(pgs_weights(simulate_gwas(locus, effect, 3e4), ld = cor(locus[1:400, ])))
  score <- drop(locus %*% weights$weight)
  expect_equal(drop(cov(score, locus %*% effect)) / var(score), 1, tolerance = 0.2)
})

test_that("a noisy matrix that is too large to sort is refused if it is out of order", {
  local_replacement("max_ordered_variants", 100)
  mixed <- sample(500)
  expect_refusal(pgs_weights(gwas, ld = panel[mixed, mixed]), "not in the order of the genome")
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

test_that("entries are read from a banded matrix, and are zero outside it", {
  banded <- unname(panel[1:30, 1:30]) * (abs(outer(1:30, 1:30, "-")) < 4)
  rows <- sample(30)
  expect_equal(envelope_block(matrix_envelope(banded), rows, 5:20), banded[rows, 5:20])
})
