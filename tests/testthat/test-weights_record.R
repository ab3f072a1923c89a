set.seed(1)
cohort <- simulate_cohort(400, 300, rho = 0.8, chromosomes = 2)
gwas <- simulate_gwas(cohort, simulate_effects(cohort, 0.1, 0.1), 1e4)
bed <- cohort_bed(cohort)
whole <- quietly(pgs_weights(gwas, ld = bed))
parts <- lapply(split(gwas, gwas$chr), function(part) quietly(pgs_weights(part, ld = bed)))
sd_of <- function(weights) quietly(pgs_score(weights, bed, min_overlap = 0))$sd

test_that("with LD the default prior is the mixture, and its heritability says its scale", {
  expect_output(print(whole), "mixture prior.*trait\\s+as\\s+it\\s+was")
  odds <- transform(gwas, odds_ratio = exp(5 * beta), se = 5 * se, beta = NULL)
  expect_output(print(quietly(pgs_weights(odds, ld = bed))), "observed\\s+scale")
})

test_that("one fit's rows keep its record when split and joined, or merged", {
  rejoined <- do.call(rbind, rev(split(whole, whole$chr)))
  merged <- merge(whole, data.frame(id = gwas$id, gene = "a"))
  for (weights in list(rejoined, merged)) {
    expect_identical(coef(weights), coef(whole))
    expect_equal(sd_of(weights), sd_of(whole))
  }
})

test_that("separate fits lose their priors and logs, and add up their errors", {
  joined <- do.call(rbind, parts)
  expect_null(coef(joined))
  expect_refusal(variant_log(joined), "no variant log")
  expect_equal(sd_of(joined), sqrt(sd_of(parts[[1]])^2 + sd_of(parts[[2]])^2), tolerance = 0.05)
})

test_that("dplyr keeps the record only for a fit's own rows", {
  skip_if_not_installed("dplyr")
  sorted <- dplyr::mutate(dplyr::arrange(whole, weight), gene = "a")
  expect_equal(sd_of(dplyr::filter(sorted, se > 0)), sd_of(whole))
  for (changed in list(dplyr::bind_rows(parts), dplyr::mutate(whole, weight = 2 * weight))) {
    expect_null(coef(changed))
    expect_true(all(is.na(sd_of(changed))))
  }
})

test_that("the objects of the first release open and work", {
  file <- real_file("..", "released", "8c9442a", "objects.rds")
  skip_if_not(file.exists(file))
  stored <- readRDS(file)
  expect_output(print(summary(stored$fit)), "Joint weights for 300 variants")
  expect_true(with(pgs_diagnose(stored$fit), passed[check == "chains"]))
  again <- quietly(pgs_score(stored$fit, stored$genotypes))
  expect_gt(cor(again$score, stored$fit$scores$score), 0.9999)
  expect_false(anyNA(again$sd))
  exact <- pgs_weights(stored$sumstats, prior_normal(tau = 0.02), stored$ld_matrix)
  expect_equal(exact$weight, stored$expected$exact)
  refitted <- quietly(pgs(stored$sumstats, stored$genotypes, ld = stored$ld_panel))
  expect_gt(cor(refitted$scores$score, stored$fit$scores$score), 0.97)
})
