set.seed(1)
cohort <- simulate_cohort(300, 200, rho = 0.6, missing = 0.01)
complete <- replace(cohort, is.na(cohort), 1)
gwas <- simulate_gwas(complete, simulate_effects(complete, 0.1, 0.3), 2e4)
bed <- cohort_bed(cohort)
some <- function(rows) open_genotypes(bed, people = rownames(cohort)[rows])
score <- function(...) quietly(pgs_score(...))

test_that("a fit gives a person the same score and interval in any batch", {
  for (ld in list(bed, NULL)) {
    fit <- quietly(pgs(gwas, bed, ld = ld))
    expect_equal(score(fit, bed), fit$scores)
    batches <- lapply(list(1, 2:50, 51:300), \(rows) score(fit$weights, some(rows)))
    joined <- do.call(rbind, batches)
    expect_equal(joined$score, fit$scores$score)
    centred <- sweep(cohort[, fit$weights$id], 2, 2 * fit$weights$freq)
    expect_equal(joined$score, c(replace(centred, is.na(centred), 0) %*% fit$weights$weight))
    expect_identical(attr(joined, "scoring")$people, 300L)
    expect_equal(pgs_standardize(joined)$z, pgs_standardize(fit)$z)
    if (!is.null(ld)) expect_equal(joined$sd, fit$scores$sd)
  }
})

test_that("the options of a fit travel with it, and its output names centre and units", {
  fit <- quietly(pgs(gwas, bed, freq = 0.5))
  expect_equal(score(fit, bed)$score, fit$scores$score)
  weights <- fit$weights
  weights[1:20, c("effect_allele", "other_allele")] <- list("A", "T")
  attr(cohort, "variants")[match(weights$id[1:20], colnames(cohort)), 4:5] <- list("A", "T")
  attr(weights, "fit")$options[c("level", "ambiguous")] <- list(0.5, "drop")
  attr(weights, "trait") <- list(scale = "log_odds", cases = 10, controls = 20)
  scores <- score(weights, cohort_bed(cohort), min_overlap = 0)
  expect_identical(sum(variant_log(scores)$status == "ambiguous"), 20L)
  expect_equal(scores$upper - scores$score, qnorm(0.75) * scores$sd)
  expect_output(print(scores), "in log odds, centred on the weights' frequencies")
  expect_output(print(score(fit, bed, center = FALSE)), "not centred")
})

test_that("batches with other weights or centres are not joined", {
  weights <- data.frame(cohort_variants(cohort), weight = rnorm(200))
  first <- function(...) score(weights, some(1:100), ...)
  rest <- function(..., with = weights) score(with, some(101:300), ...)
  expect_refusal(rbind(first(TRUE), rest(TRUE)), "not centred alike")
  expect_refusal(rbind(first(TRUE, freq = 0.3), rest(TRUE, freq = 0.4)), "not centred alike")
  expect_refusal(rbind(first(), rest(TRUE)), "not centred alike")
  expect_refusal(rbind(first(), rest(with = weights[-1, ])), "different weights")
  expect_equal(
    rbind(first(TRUE, freq = 0.3), NULL, rest(TRUE, freq = 0.3))$score,
    score(weights, bed, TRUE, freq = 0.3)$score
  )
  whole <- score(weights, bed, TRUE)
  expect_equal(rbind(whole[1:10, ], whole[-(1:10), ])$score, whole$score)
  named <- rbind(score(list(a = weights), bed), score(list(b = weights[-1, ]), bed))
  expect_identical(attr(named, "scoring")$name, c("a", "b"))
  behind <- rbind.data.frame(first(TRUE), rest(TRUE))
  expect_refusal(pgs_standardize(behind), "each centred on itself")
})

test_that("batches of different ancestries are not ranked as one", {
  mixed <- mixed_cohort()
  weights <- cbind(mixed$variants, weight = 1)
  joined <- do.call(rbind, lapply(1:2, \(k) score(weights, open_cohort(mixed, mixed$group == k))))
  expect_refusal(pgs_standardize(joined), "several ancestries.*`reference =`")
})
