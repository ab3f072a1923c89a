set.seed(1)
cohort <- simulate_cohort(300, 400, rho = 0.8, chromosomes = 2)
gwas <- simulate_gwas(cohort, simulate_effects(cohort, 0.1, 0.05), 1e4)
bed <- cohort_bed(cohort)

test_that("a fit that cannot fit is refused before any LD is made or sampled", {
  forms <- list(bed, ld_reference(bed), ld_reference(diag(400)))
  local_replacement("study_ld", function(...) stop("LD was made"))
  withr::local_options(pgsbayes.memory = 5e5)
  for (ld in forms) {
    expect_refusal(pgs_weights(gwas, prior_mixture(), ld), "Fitting 400 variants needs about 0.00")
  }
  expect_error(quietly(pgs(gwas, bed)), class = "pgsbayes_memory")
})

test_that("pgs() refuses scores that cannot fit before it starts the fit", {
  many <- cohort[rep(1:300, 10), ]
  withr::local_options(pgsbayes.memory = 1e7)
  expect_s3_class(quietly(pgs_weights(gwas, prior_mixture(), bed, many)), "pgs_weights")
  local_replacement("study_ld", function(...) stop("LD was made"))
  expect_refusal(pgs(gwas, many, ld = bed), "Scoring 3,000 people needs about 0.0[34]")
})
