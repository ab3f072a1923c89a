# Enough people for the matrix products, with a part of a tile left over, and rare variants.
set.seed(1)
people <- 2100
cohort <- simulate_cohort(people, 650, rho = 0.5)
gwas <- simulate_gwas(cohort, simulate_effects(cohort, 0.05, 0.3), 2e4)
dosages <- cohort
dosages[] <- abs(cohort - 0.3 * runif(length(cohort))^4)
dosages[runif(length(cohort)) < 0.01] <- NA
dosages[, 5] <- NA
score <- function(weights, rows = TRUE, ...) {
  genotypes <- open_genotypes(dosages[rows, ], variants = cohort_variants(cohort))
  quietly(pgs_score(weights, genotypes, min_overlap = 0, ...))
}

test_that("many scores on dosages keep six digits, on every path", {
  effects <- matrix(rnorm(650 * 19) * rexp(650 * 19)^3, 650, dimnames = list(NULL, letters[1:19]))
  effects <- sweep(effects, 2, 10^c(-60, 60, -8:8), "*")
  sets <- apply(effects, 2, \(weight) data.frame(cohort_variants(cohort), weight))
  freq <- runif(650)
  filled <- ifelse(is.na(dosages), rep(2 * freq, each = people), dosages)
  expected <- filled %*% effects
  for_each_simd(function() {
    errors <- matrix(score(sets, freq = freq)$score, people) - expected
    expect_lt(max(apply(abs(errors), 2, max) / apply(expected, 2, sd)), 5e-6)
  })
})

test_that("joint SDs on dosages keep two digits and the scores all, on every path and thread", {
  weights <- quietly(pgs_weights(gwas, ld = cohort_handle(cohort)))
  exact <- rbind(score(weights, 1:1000), score(weights, -(1:1000)))
  expect_false(anyNA(exact$sd))
  for_each_simd(function() {
    found <- score(weights)
    expect_equal(found$score, exact$score, tolerance = 1e-12)
    expect_lt(max(abs(found$sd / exact$sd - 1)), 0.01)
    expect_lt(abs(mean(found$sd / exact$sd) - 1), 0.001)
    expect_identical(withr::with_options(list(pgsbayes.threads = 1), score(weights)), found)
  })
})
