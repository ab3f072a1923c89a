set.seed(1)
cohort <- simulate_cohort(300, 40)
gwas <- simulate_gwas(cohort, simulate_effects(cohort, 1, 0.3), 2000)

test_that("weights keep input order, and log the rows that were left out", {
  gwas$se[3] <- NA
  weights <- quietly(pgs_weights(gwas[40:1, ], prior_normal(0.1)))
  expect_identical(weights$id, gwas$id[c(40:4, 2:1)])
  expect_identical(variant_log(weights)$used, !is.na(gwas$se[40:1]))
  expected <- pgs_posterior(weights$beta, weights$se, 0.1)
  expect_equal(as.data.frame(weights)[names(expected)], expected)
})

test_that("with genotypes, only the cohort's variants are fitted", {
  fewer <- cohort_handle(subset_cohort(cohort, variants = 11:40))
  expect_message(weights <- pgs_weights(gwas, genotypes = fewer), "30 of 40.*10 absent")
  expect_equal(weights$weight, pgs_weights(gwas[11:40, ])$weight)
  elsewhere <- transform(gwas, id = paste0("x", id), pos = pos + 1L)
  expect_refusal(pgs_weights(elsewhere, genotypes = fewer), "another genome build")
})

test_that("effects per genotype SD give one score, wherever they are converted", {
  sd <- sqrt(2 * gwas$freq * (1 - gwas$freq))
  prior <- prior_normal(0.05, "standardized")
  score <- function(weights) quietly(pgs_score(weights, cohort_handle(cohort)))[c("score", "sd")]
  expected <- score(pgs_weights(gwas, prior))
  per_sd <- transform(gwas, beta = beta * sd, se = se * sd)
  expect_equal(score(pgs_weights(per_sd, prior, effects = "standardized")), expected)
  per_sd$freq <- NULL
  expect_equal(score(pgs_weights(per_sd, prior, effects = "standardized")), expected)
  expect_equal(
    score(pgs_weights(per_sd, prior, genotypes = cohort_handle(cohort), effects = "standardized")),
    expected
  )
  expect_refusal(pgs_weights(per_sd, prior_normal(0.05), effects = "standardized"), "per allele")
})

test_that("weights print, summarise, subset and survive saving", {
  weights <- pgs_weights(gwas)
  expect_output(print(weights), "Independent weights for 40 variants.*30 more rows")
  expect_output(print(summary(weights)), "Fitted 40 of 40")
  expect_identical(coef(weights[1:5, ]), coef(weights))
  expect_identical(coef(subset(weights, weight > 0)), coef(weights))
  expect_identical(class(weights[c("id", "beta")]), "data.frame")
  file <- withr::local_tempfile()
  saveRDS(weights, file)
  expect_identical(readRDS(file), weights)
})

test_that("thresholding keeps the significant estimates as they are", {
  weights <- pgs_threshold(gwas, 0.01)
  expect_equal(weights$weight, gwas$beta * (2 * pnorm(-abs(gwas$beta / gwas$se)) < 0.01))
  expect_true(all(is.na(quietly(pgs_score(weights, cohort))$sd)))
  expect_refusal(pgs_threshold(gwas, 5), "`p`")
})
