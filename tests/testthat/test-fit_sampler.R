# The engine alone, on three variants, against a sum over every configuration of the prior.
correlation <- matrix(c(1, 0.9, -0.7, 0.9, 1, -0.6, -0.7, -0.6, 1), 3)
sizes <- c(2, 30)
odds <- c(0.02, 0.01)

sample_engine <- function(z, factor, patterns, r = correlation, draws = 1e5, normal = FALSE) {
  studies <- ncol(z)
  none <- numeric(nrow(z))
  band <- ld_of(r, data.frame(beta = z[, 1], se = 1), character())$blocks[[1]]$band
  blocks <- lapply(seq_len(studies), function(s) {
    list(
      band = band, z = z[, s], noise = none, shortfall = none, shared = 0, people = Inf,
      ridge = none,      precision = none + 1, ld_score = none + 1, row = seq_along(none),
      unit = none + 1
    )
  })
  diag(factor) <- log(diag(factor))
  start <- c(rep(log(odds), length(patterns)), 0, t(factor)[upper.tri(factor, diag = TRUE)])
  prior <- list(
    sizes = sizes, patterns = patterns, point_mass = TRUE, annotations = NULL,
    mean = start, sd = 0 * start, pseudo_count = 0 * start
  )
  if (normal) {
    prior[c("sizes", "point_mass", "mean", "sd")] <- list(0.5, FALSE, numeric(3), numeric(3))
  }
  options <- list(
    draws = draws, effort = 1, tolerance = 1, seed = 1,
    scale = rep(1, studies), learns_scale = logical(studies)
  )
  region <- list(index = seq_along(none), log_het = none, studies = blocks)
  cpp_sample_joint(list(region), prior, 1, nrow(z), options, quiet_workers())
}

enumerate <- function(z, factor, patterns, errors) {
  studies <- ncol(z)
  kinds <- rbind(c(0, 0, 1), cbind(rep(patterns, each = 2), sizes, odds))
  linear <- kronecker(diag(studies), correlation)
  terms <- apply(expand.grid(rep(list(seq_len(nrow(kinds))), 3)), 1, function(kind) {
    prior <- Reduce(`+`, lapply(1:3, function(j) {
      has <- kinds[kind[j], 1] %/% 2^(seq_len(studies) - 1) %% 2
      kronecker(kinds[kind[j], 2] * tcrossprod(has * factor), diag(as.numeric(1:3 == j)))
    }))
    covariance <- kronecker(errors, correlation) + linear %*% prior %*% linear
    mass <- prod(kinds[kind, 3]) * exp(-sum(z * solve(covariance, c(z))) / 2) /
      sqrt(det(covariance))
    gain <- prior %*% linear %*% solve(covariance)
    mean <- drop(gain %*% c(z))[1:3]
    mass * c(1, mean, diag(prior - gain %*% linear %*% prior)[1:3] + mean^2, kinds[kind, 1] %% 2)
  })
  moments <- matrix(rowSums(terms)[-1] / sum(terms[1, ]), 3)
  c(moments[, 1], sqrt(moments[, 2] - moments[, 1]^2), moments[, 3])
}

# Gives the slope of the second study's errors on the first's, which the sampler learns.
expect_enumerated <- function(...) {
  found <- sample_engine(...)
  first <- found$studies[[1]]
  own <- diag(sqrt(1 - found$shared_error), length(found$noise))
  errors <- tcrossprod(solve(diag(nrow(own)) - found$error_slopes, own))
  expect_equal(
    c(attr(first$draws, "weight"), first$post_sd, found$inclusion), enumerate(..., errors),
    tolerance = 0.03
  )
  sum(found$error_slopes)
}

test_that("one study's posterior is the sum over every configuration", {
  for_each_simd(function() expect_enumerated(cbind(c(5, 5.2, -3)), diag(1), 1))
  expect_enumerated(cbind(c(1, 0.5, -2)), diag(1), 1)
})

test_that("so is that of two studies with correlated effects and errors", {
  z <- cbind(c(3, 3.3, -1.5), c(4.5, 4, -3))
  factor <- rbind(c(1, 0), c(0.9, 0.6))
  for_each_simd(function() expect_enumerated(z, factor, 3))
  alike <- cbind(c(2, 2.5, 1), c(2.5, 2.2, 0.5))
  expect_gt(expect_enumerated(alike, factor, c(3, 1, 2)), 0.2)
})

test_that("a chain that starts on the wrong variant finds the right ones", {
  # The largest z is at a variant with no effect, which tags two that have one.
  r <- matrix(c(1, 0.6, 0.6, 0.6, 1, 0, 0.6, 0, 1), 3)
  found <- sample_engine(r %*% c(0, 12, 12), diag(1), 1, r, draws = 100)
  expect_equal(attr(found$studies[[1]]$draws, "weight"), c(0, 11.6, 11.6), tolerance = 0.05)
})

test_that("under one normal, the mean has almost no noise, and draws are joint across tiles", {
  set.seed(1)
  block <- 0.7^abs(outer(1:50, 1:50, "-"))
  z <- t(chol(block + block %*% block / 2)) %*% matrix(rnorm(2500), 50)
  r <- kronecker(diag(50), block)
  found <- sample_engine(cbind(c(z)), diag(1), 1, r, 100, normal = TRUE)$studies[[1]]
  covariance <- solve(block + diag(2, 50))
  # The plain average of 100 draws errs by a tenth of the posterior SD.
  error <- attr(found$draws, "weight") - c(covariance %*% z)
  expect_lt(sqrt(mean(error^2)), 0.02 * sqrt(mean(diag(covariance))))
  bytes <- rbind(matrix(found$draws, 2), raw(1), raw(1))
  draws <- matrix(readBin(c(bytes), "double", 250000, size = 4, endian = "big"), 100)
  sums <- rowsum(t(draws), rep(1:50, each = 50))
  expect_equal(mean(sums^2), sum(covariance), tolerance = 0.06)
})

test_that("a seed gives these draws, whatever the standard library", {
  envelope <- matrix_envelope(diag(2000))
  ones <- rep(1, 2000)
  stored <- cpp_exact_posterior(envelope, 1:2000, ones, 0 * ones, ones, 10L, 1, quiet_workers())
  bytes <- rbind(matrix(stored$draws, 2), raw(1), raw(1))
  draws <- readBin(c(bytes), "double", 20000, size = 4, endian = "big")
  expect_gt(ks.test(draws + runif(20000, -1e-6, 1e-6), "pnorm")$p.value, 0.01)
  expect_equal(draws[1:3], c(-0.60546875, -0.61328125, 1.4609375))
})
