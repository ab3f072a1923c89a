sparse_study <- function(variants, alpha = -1, share = 0.05) {
  freq <- runif(variants, 0.01, 0.5)
  het <- 2 * freq * (1 - freq)
  effect <- rnorm(variants, sd = 0.012 * het^(alpha / 2)) * rbinom(variants, 1, share)
  se <- 1 / sqrt(1e5 * het)
  data.frame(beta = rnorm(variants, effect, se), se = se, freq = freq, n = 1e5, effect, het)
}

test_that("the posterior under the fitted prior is the closed form", {
  set.seed(1)
  gwas <- sparse_study(2000)
  weights <- pgs_weights(gwas, prior_mixture())
  fit <- attr(weights, "fit")
  prior <- outer(gwas$het^fit$alpha, fit$components$sd^2)
  mass <- dnorm(gwas$beta, 0, sqrt(prior + gwas$se^2)) * rep(fit$components$share, each = 2000)
  mass <- mass / rowSums(mass)
  kappa <- prior / (prior + gwas$se^2)
  mean <- rowSums(mass * kappa * gwas$beta)
  expect_equal(weights$weight, mean)
  expect_equal(
    weights$post_sd^2, rowSums(mass * (kappa * gwas$se^2 + (kappa * gwas$beta)^2)) - mean^2
  )
  expect_equal(weights$inclusion, 1 - mass[, 1])
  expect_equal(
    weights$prob_positive, rowSums((mass * pnorm(sqrt(kappa) * gwas$beta / gwas$se))[, -1])
  )
})

test_that("it recovers the architecture, and nearly matches the true prior's error", {
  set.seed(2)
  for (alpha in c(-1, 0)) {
    gwas <- sparse_study(40000, alpha)
    weights <- pgs_weights(gwas, prior_mixture())
    expect_lt(abs(coef(weights)[["alpha"]] - alpha), 0.2)
    expect_equal(
      coef(weights)[["heritability"]] / sum(gwas$effect^2 * gwas$het), 1, tolerance = 0.08
    )
    expect_equal(coef(weights)[["polygenicity"]] / 0.05, 1, tolerance = 0.4)
    prior <- 0.012^2 * gwas$het^alpha
    slab <- 0.05 * dnorm(gwas$beta, 0, sqrt(prior + gwas$se^2))
    oracle <-
      slab / (slab + 0.95 * dnorm(gwas$beta, 0, gwas$se)) * prior / (prior + gwas$se^2) * gwas$beta
    expect_lt(sum((weights$weight - gwas$effect)^2), 1.02 * sum((oracle - gwas$effect)^2))
  }
})

test_that("hits are shrunk enough to undo the winner's curse", {
  set.seed(3)
  effect <- rnorm(4e5, sd = 0.015)
  beta <- rnorm(4e5, effect, 0.01)
  hit <- abs(beta) > 0.0545
  weights <- quietly(pgs_weights(data.frame(beta = beta[hit], se = 0.01), prior_mixture()))
  expect_equal(sum(weights$weight * effect[hit]) / sum(weights$weight^2), 1, tolerance = 0.1)
})

test_that("no signal and huge z values give sane weights", {
  set.seed(4)
  gwas <- data.frame(beta = rnorm(5000), se = 1)
  null <- pgs_weights(gwas, prior_mixture())
  expect_lt(max(abs(null$weight)), 1)
  expect_true(all(null$post_sd > 0))
  expect_false("heritability" %in% names(coef(null)))
  gwas$beta[1] <- 5000
  huge <- pgs_weights(gwas, prior_mixture())
  expect_equal(c(huge$weight[1], huge$post_sd[1]), c(5000, 1), tolerance = 1e-3)
  expect_true(all(is.finite(huge$weight) & is.finite(huge$post_sd)))
})

test_that("effects of one width are shrunk as well as by their true prior, whatever the width", {
  set.seed(3)
  for (tau in 2^c(0.75, 1, 1.25, 1.5)) {
    effect <- rnorm(50000, sd = tau)
    gwas <- data.frame(beta = rnorm(50000, effect), se = 1)
    error <- function(weight) sum((weight - effect)^2)
    best <- error(gwas$beta * tau^2 / (tau^2 + 1))
    expect_lt(error(pgs_weights(gwas, prior_mixture())$weight), 1.002 * best)
  }
})
