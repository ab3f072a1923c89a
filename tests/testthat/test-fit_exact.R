set.seed(1)
cohort <- simulate_cohort(2000, 90, rho = 0.9, chromosomes = 2)
gwas <- simulate_gwas(cohort, simulate_effects(cohort, 1, 0.05), 5000)
ld <- unname(cor(cohort)) * outer(gwas$chr, gwas$chr, "==")

closed_form <- function(gwas, ld, tau) {
  covariance <- solve(ld + diag(gwas$se^2 / tau^2))
  list(
    weight = drop(covariance %*% (gwas$beta / gwas$se)) * gwas$se,
    covariance = covariance * tcrossprod(gwas$se)
  )
}

test_that("means, SDs and each person's SD equal the closed form", {
  expected <- closed_form(gwas, ld, 0.03)
  weights <- pgs_weights(gwas, prior_normal(0.03), ld)
  expect_equal(weights$weight, expected$weight, tolerance = 1e-10)
  expect_equal(weights$post_sd, sqrt(diag(expected$covariance)), tolerance = 1e-10)
  people <- unname(scale(cohort, scale = FALSE))
  scores <- quietly(pgs_score(weights, cohort_bed(cohort), center = TRUE))
  expect_equal(scores$sd, sqrt(rowSums(people %*% expected$covariance * people)), tolerance = 0.005)
})

test_that("a sparse matrix, swapped alleles, another order and a subset are all handled", {
  skip_if_not_installed("Matrix")
  banded <- ld * pmax(1 - abs(row(ld) - col(ld)) / 12, 0)
  reference <- ld_reference(Matrix::Matrix(banded, sparse = TRUE), cohort_variants(cohort))
  rows <- sample(90, 70)
  expected <- closed_form(gwas[rows, ], banded[rows, rows], 0.03)
  recoded <- gwas[rows, ]
  recoded[1:30, ] <- transform(
    recoded[1:30, ], effect_allele = other_allele, other_allele = effect_allele, beta = -beta,
    freq = 1 - freq
  )
  weights <- pgs_weights(recoded, prior_normal(0.03), reference)
  expect_equal(weights$weight, expected$weight * rep(c(-1, 1), c(30, 40)))
  expect_equal(weights$post_sd, sqrt(diag(expected$covariance)))
})

test_that("a matrix's names outrank the order of its variants and of the GWAS", {
  expected <- pgs_weights(gwas, prior_normal(0.03), ld)
  named <- structure(ld, dimnames = list(gwas$id, gwas$id))[90:1, 90:1]
  described <- ld_reference(named, cohort_variants(cohort))
  for (reference in list(named, as.data.frame(named), described)) {
    weights <- pgs_weights(gwas, prior_normal(0.03), reference)
    expect_equal(weights$weight, expected$weight)
    expect_false(anyNA(quietly(pgs_score(weights, cohort))$sd))
  }
  expect_refusal(pgs_weights(transform(gwas, id = paste0(id, "x")), ld = named), "ID style")
})

test_that("with no LD it is the one-variant rule", {
  for (tau in c(0, 0.02, Inf)) {
    expected <- pgs_posterior(gwas$beta, gwas$se, tau)
    expect_equal(
      as.data.frame(pgs_weights(gwas, prior_normal(tau), diag(90)))[names(expected)], expected
    )
  }
})

test_that("an estimated tau maximises the marginal likelihood", {
  z <- gwas$beta / gwas$se
  likelihood <- function(tau) {
    covariance <- ld + ld %*% (tau^2 / gwas$se^2 * ld)
    -determinant(covariance)$modulus - sum(z * solve(covariance, z))
  }
  best <- optimize(likelihood, c(0, 1), maximum = TRUE, tol = 1e-8)$maximum
  expect_equal(coef(pgs_weights(gwas, prior_normal(), ld)), c(tau = best), tolerance = 1e-3)
})

test_that("the sampler reaches the closed form", {
  for_each_simd(function() {
    set.seed(2)
    sampled <- quietly(pgs_weights(gwas, prior_normal(0.03), cohort_handle(cohort)))
    used <- variant_log(sampled)$used
    expected <- closed_form(gwas[used, ], ld[used, used], 0.03)
    expect_gt(cor(cohort[, used] %*% cbind(sampled$weight, expected$weight))[1, 2], 0.98)
    expect_equal(sampled$post_sd, sqrt(diag(expected$covariance)), tolerance = 0.1)
    expect_equal(sampled$prob_positive, pnorm(sampled$weight / sampled$post_sd), tolerance = 0.03)
  })
})

test_that("a matrix that does not fit is refused", {
  expect_refusal(
    pgs_weights(gwas, prior_normal(0.1), diag(5)), "has 5 variants and the GWAS has 90"
  )
  impossible <- matrix(c(1, 0.9, -0.9, 0.9, 1, 0.9, -0.9, 0.9, 1), 3)
  expect_refusal(pgs_weights(gwas[1:3, ], prior_normal(1), impossible), "not positive definite")
  strong <- transform(gwas[1:30, ], beta = se * seq(-2, 12, length.out = 30))
  expect_refusal(
    pgs_weights(strong, prior_mixture(), kronecker(diag(5), diag(1.9, 6) - 0.9)),
    "not positive definite"
  )
})
