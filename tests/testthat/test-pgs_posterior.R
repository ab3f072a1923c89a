test_that("the worked examples come out", {
  update <- pgs_posterior(0.12, 0.05, 0.10)
  expect_equal(c(update$kappa, update$weight, update$post_sd^2), c(0.8, 0.096, 0.002))
  interval <- pgs_posterior(0.09, 0.03, 0.06)
  expect_named(interval, c("kappa", "weight", "post_sd", "lower", "upper", "prob_positive"))
  expect_equal(
    round(unlist(interval, use.names = FALSE), 4), c(0.8, 0.072, 0.0268, 0.0194, 0.1246, 0.9964)
  )
})

test_that("it agrees with numerical integration of prior times likelihood", {
  density <- function(x) dnorm(x, 0, 0.3) * dnorm(-0.4, x, 0.2)
  moment <- function(f, from = -3) {
    integrate(function(x) f(x) * density(x), from, 3, rel.tol = 1e-10)$value
  }
  mass <- moment(function(x) 1)
  found <- pgs_posterior(-0.4, 0.2, 0.3, level = 0.8)
  expect_equal(found$weight, moment(identity) / mass)
  expect_equal(found$post_sd^2, moment(function(x) (x - found$weight)^2) / mass)
  expect_equal(found$prob_positive, moment(function(x) 1, 0) / mass)
  expect_equal(moment(function(x) 1, found$upper) / mass, 0.1)
})

test_that("the limits are exact, and any z is finite", {
  beta <- c(-1e300, -50, 0, 0.3, 1e300)
  se <- c(1e-300, 1, 1, 0.1, 1e-10)
  none <- pgs_posterior(beta, se, 0)
  expect_true(all(none[c("kappa", "weight", "post_sd", "lower", "upper")] == 0))
  expect_identical(none$prob_positive, rep(0.5, 5))
  flat <- pgs_posterior(beta, se, Inf)
  expect_identical(list(flat$kappa, flat$weight, flat$post_sd), list(rep(1, 5), beta, se))
  expect_true(all(is.finite(as.matrix(pgs_posterior(beta, se, 1)))))
})

test_that("long vectors follow the formulas across chunks and threads", {
  set.seed(1)
  beta <- rnorm(3e5)
  se <- rexp(3e5)
  tau <- rexp(3e5)
  kappa <- tau^2 / (tau^2 + se^2)
  found <- pgs_posterior(beta, se, tau)
  expect_equal(found$weight, kappa * beta)
  expect_equal(found$prob_positive, pnorm(sqrt(kappa) * beta / se))
  expect_identical(nrow(pgs_posterior(numeric(), numeric(), 1)), 0L)
})

test_that("errors name the argument and its first offenders", {
  expect_refusal(pgs_posterior(1:3, c(1, 0, -2), 1), "`se`.*se\\[2\\] is 0, se\\[3\\] is -2")
  expect_refusal(pgs_posterior(c(1, NA), 1, 1), "beta\\[2\\] is NA")
  expect_refusal(pgs_posterior(1, 1, -1), "`tau`")
  expect_refusal(pgs_posterior(1, 1, "a"), "`tau` must be numeric")
  expect_refusal(pgs_posterior(1:3, 1:2, 1), "`se` has length 2, but `beta` has length 3")
  expect_refusal(pgs_posterior(1, 1, 1, level = 95), "`level`")
  expect_refusal(pgs_posterior(1, 1), "`tau`")
})
