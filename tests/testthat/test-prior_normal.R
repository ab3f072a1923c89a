noisy_gwas <- function(effect, se, ...) {
  data.frame(beta = rnorm(length(effect), effect, se), se = se, ...)
}

test_that("an estimated tau maximises the marginal likelihood", {
  set.seed(1)
  gwas <- noisy_gwas(rnorm(3000, sd = 0.02), runif(3000, 0.01, 0.05))
  likelihood <- function(tau) sum(dnorm(gwas$beta, 0, sqrt(tau^2 + gwas$se^2), log = TRUE))
  best <- optimize(likelihood, c(0, 1), maximum = TRUE, tol = 1e-10)$maximum
  expect_equal(coef(pgs_weights(gwas)), c(tau = best), tolerance = 1e-4)
})

test_that("a standardized tau is divided by the genotype SD", {
  set.seed(2)
  freq <- runif(5000, 0.01, 0.99)
  sd <- sqrt(2 * freq * (1 - freq))
  gwas <- noisy_gwas(rnorm(5000, sd = 0.02 / sd), 0.01 / sd, freq = freq)
  given <- pgs_weights(gwas, prior_normal(0.02, "standardized"))
  expect_equal(given$kappa, rep(1e4 * 0.02^2 / (1e4 * 0.02^2 + 1), 5000))
  expect_equal(
    coef(pgs_weights(gwas, prior_normal(scale = "standardized"))), c(tau = 0.02), tolerance = 0.05
  )
  expect_refusal(
    pgs_weights(gwas[c("beta", "se")], prior_normal(0.02, "standardized")), "frequencies"
  )
})

test_that("a trait with no signal keeps a posterior SD above zero", {
  weights <- pgs_weights(data.frame(beta = rep(c(-0.001, 0, 0.001), 100), se = 0.1))
  expect_true(all(weights$post_sd > 0 & weights$kappa < 0.1))
})

test_that("a table of hits is fitted on the truncated likelihood", {
  set.seed(3)
  effect <- rnorm(4e5, sd = 0.015)
  gwas <- noisy_gwas(effect, 0.01)
  hit <- abs(gwas$beta / gwas$se) > 5.45
  expect_message(weights <- pgs_weights(gwas[hit, ]), "only hits")
  expect_equal(coef(weights), c(tau = 0.015), tolerance = 0.06)
  expect_equal(mean(weights$weight / effect[hit]), 1, tolerance = 0.08)
  expect_identical(hit_threshold(rnorm(200, sd = 30), 1), 0)
})

test_that("bad priors and too few variants are refused", {
  expect_refusal(pgs_weights(data.frame(beta = 1:3, se = 1)), "prior_normal\\(tau = \\)")
  expect_refusal(prior_normal(-1), "`tau`")
  expect_refusal(prior_normal(c(1, 2)), "`tau`")
  expect_refusal(prior_normal(scale = "raw"), "`scale`")
  expect_refusal(pgs_weights(data.frame(beta = 1, se = 1), 0.1), "`prior`")
  expect_output(print(prior_normal(0.1)), "tau = 0.1 per allele")
})
