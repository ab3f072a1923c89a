normal_scores <- function(n = 1000, seed = 1) {
  withr::local_seed(seed)
  data.frame(id = paste0("p", seq_len(n)), score = rnorm(n, 3, 2), sd = runif(n, 0.5, 1.5))
}

test_that("z values, percentiles and probabilities follow their definitions", {
  scores <- normal_scores()
  result <- pgs_standardize(scores, above = 80)
  unit <- sd(scores$score)
  true_rank <- function(x) vapply(x, \(x) 100 * mean(pnorm(x, scores$score, scores$sd)), 0)
  cut <- uniroot(\(x) true_rank(x) - 80, c(0, 10), tol = 1e-8)$root
  expect_equal(result$z, as.numeric(scale(scores$score)))
  expect_equal(result$z_upper - result$z, qnorm(0.975) * scores$sd / unit)
  expect_equal(result$percentile, (rank(scores$score) - 0.5) / 10)
  lower <- true_rank(scores$score - qnorm(0.975) * scores$sd)
  expect_lt(max(abs(result$percentile_lower - lower)), 0.2)
  expect_lt(max(abs(result$prob_above - pnorm((scores$score - cut) / scores$sd))), 0.005)
})

test_that("ties share a percentile, and NA stays NA", {
  result <- pgs_standardize(data.frame(id = 1:5, score = c(0, 1, 1, NA, 5)))
  expect_equal(result$percentile, c(12.5, 50, 50, NA, 87.5))
  expect_true(all(is.na(result[c("z_lower", "percentile_upper", "prob_above")])))
})

test_that("a reference group, as scores or as IDs, sets the scale", {
  scores <- normal_scores()
  expected <- (scores$score - mean(scores$score[1:300])) / sd(scores$score[1:300])
  expect_equal(pgs_standardize(scores, scores$id[1:300])$z, expected)
  expect_equal(pgs_standardize(scores[1000, ], scores[1:300, ])$z, expected[1000])
})

test_that("components take out differences of mean and of variance", {
  scores <- normal_scores(4000)
  truth <- as.numeric(scale(scores$score))
  pcs <- withr::with_seed(2, data.frame(id = scores$id, PC1 = rep(0:1, 2000), PC2 = rnorm(4000)))
  scores$score <- truth * (1 + pcs$PC1) + 3 * pcs$PC1 + pcs$PC2
  result <- pgs_standardize(scores, pcs = pcs[4000:1, ])
  expect_gt(cor(result$z, truth), 0.995)
  expect_equal(as.numeric(tapply(result$z, pcs$PC1, sd)), c(1, 1), tolerance = 0.02)
  expect_equal(mean(pcs$PC1[result$percentile > 90]), 0.5, tolerance = 0.1)
  expect_equal(pgs_standardize(scores, pcs = as.matrix(pcs[-1]))$z, result$z)
})

test_that("several scores are each standardized alone", {
  a <- normal_scores(100, 1)
  b <- normal_scores(100, 2)
  stacked <- rbind(cbind(name = "b", b), cbind(name = "a", a), cbind(name = "c", a))
  stacked$score[201:300] <- NA
  result <- pgs_standardize(stacked)
  expect_equal(result$name, stacked$name)
  expect_equal(result$z, c(pgs_standardize(b)$z, pgs_standardize(a)$z, rep(NA, 100)))
})

test_that("bad input is refused with its cause", {
  scores <- normal_scores(100)
  expect_refusal(pgs_standardize(scores[1, ]), "reference =")
  expect_refusal(pgs_standardize(transform(scores, score = 1)), "do not vary")
  expect_refusal(pgs_standardize(scores, above = 0.9), "`above`")
  expect_refusal(pgs_standardize(scores, c("p1", "nobody")), "nobody")
  expect_refusal(pgs_standardize(scores, pcs = data.frame(id = "p1", PC1 = 0)), "99 people")
  expect_refusal(pgs_standardize(scores, pcs = matrix(0, 5, 2)), "one row for each")
  expect_refusal(pgs_standardize(scores, pcs = diag(100)[, 1:40]), "fewer `pcs`")
})

test_that("the result prints on one screen", {
  shown <- capture.output(print(pgs_standardize(normal_scores())))
  expect_match(shown[1], "1,000 people")
  expect_lt(length(shown), 16)
})

test_that("scores that were centred on different means are moved to one, or not compared", {
  cohort <- mixed_cohort()
  weights <- cbind(cohort$variants, weight = 1)
  score <- function(group, ...) {
    quietly(pgs_score(weights, open_cohort(cohort, cohort$group == group), ...))
  }
  expected <- pgs_standardize(score(1), score(2))$z
  expect_equal(pgs_standardize(score(1, TRUE), score(2, TRUE))$z, expected)
  expect_equal(pgs_standardize(score(1, TRUE), score(2))$z, expected)
  fewer <- quietly(pgs_score(weights, open_cohort(cohort, cohort$group == 2, -(1:50)), TRUE))
  expect_refusal(pgs_standardize(score(1, TRUE), fewer), "not centred alike")
  expect_equal(
    pgs_standardize(score(1, TRUE, freq = 0.5), score(2, TRUE, freq = 0.5))$z,
    pgs_standardize(score(1), score(2))$z
  )
})

test_that("one person is ranked among a panel's people of like ancestry", {
  cohort <- mixed_cohort(people = 401)
  shift <- ancestry_shift(cohort)
  weights <- cbind(cohort$variants, weight = withr::with_seed(1, rnorm(1200)) + 0.4 * shift)
  person <- open_cohort(cohort, 401)
  panel <- open_cohort(cohort, 1:400)
  scores <- lapply(list(person, panel), function(genotypes) quietly(pgs_score(weights, genotypes)))
  result <- pgs_standardize(scores[[1]], scores[[2]], ancestry_pcs(person, panel, k = 1))
  peers <- scores[[2]]$score[cohort$group[1:400] == 1]
  expect_lt(abs(result$z - (scores[[1]]$score - mean(peers)) / sd(peers)), 0.2)
})

test_that("a fit is adjusted for ancestry by default, and can be set against a panel", {
  cohort <- mixed_cohort(people = 600)
  shift <- ancestry_shift(cohort)
  gwas <- cbind(cohort$variants, se = 0.01)
  gwas$beta <- withr::with_seed(1, rnorm(1200, 0.01 * shift, 0.02))
  fit <- withr::with_seed(1, quietly(pgs(gwas, open_cohort(cohort), prior_normal(), ld = NULL)))
  gap <- function(ranks) abs(diff(tapply(ranks$z, cohort$group, mean)))
  expect_gt(gap(pgs_standardize(fit, pcs = FALSE)), 1)
  expect_lt(gap(pgs_standardize(fit)), 0.05)
  panel <- quietly(pgs_score(fit$weights, open_cohort(cohort, cohort$group == 1)))
  expect_equal(pgs_standardize(fit, panel)$z[cohort$group == 1], as.numeric(scale(panel$score)))
})

test_that("one person is ranked alike however they and the panel were centred", {
  panel <- withr::with_seed(1, matrix(rbinom(2000, 2, 0.3), 100))
  dimnames(panel) <- list(paste0("p", 1:100), paste0("v", 1:20))
  weights <- data.frame(id = colnames(panel), effect_allele = "A", weight = 1:20, freq = 0.5)
  score <- function(genotypes, ...) quietly(pgs_score(weights, genotypes, ...))
  sums <- c(panel %*% weights$weight)
  z <- (sums[1] - mean(sums)) / sd(sums)
  for (center in c(FALSE, TRUE)) {
    expect_equal(pgs_standardize(score(panel[1, ], center), score(panel, center))$z, z)
  }
  expect_refusal(pgs_standardize(score(panel[1, -20]), score(panel)), "different variants")
})

test_that("a reference group must have been scored with the same weights, in any order", {
  withr::local_seed(11)
  cohort <- simulate_cohort(60, 30)
  weights <- data.frame(cohort_variants(cohort), weight = rnorm(30))
  score <- function(weights) quietly(pgs_score(weights, cohort_handle(cohort)))
  own <- score(weights)
  reversed <- transform(weights, weight = rev(weight))
  expect_equal(pgs_standardize(own, score(weights[30:1, ]))$z, pgs_standardize(own)$z)
  for (other in list(weights[1:20, ], transform(weights, weight = -weight), reversed)) {
    expect_refusal(pgs_standardize(own, score(other)), "different weights")
  }
})

test_that("intervals and prob_above are calibrated for true ranks, centred or not", {
  withr::local_seed(2)
  calls <- matrix(rbinom(1500 * 600, 2, rep(runif(600, 0.2, 0.8), each = 1500)), 1500)
  colnames(calls) <- paste0("v", 1:600)
  for (center in c(TRUE, FALSE)) {
    found <- rowMeans(replicate(6, {
      effect <- rnorm(600, sd = 0.02)
      gwas <- data.frame(id = colnames(calls), beta = rnorm(600, effect, 0.03), se = 0.03)
      weights <- pgs_weights(gwas, prior_normal(0.02))
      ranks <- pgs_standardize(quietly(pgs_score(weights, calls, center)))
      truth <- rank(calls %*% effect) / 15
      highest <- ranks$percentile > 80
      c(
        covered = mean(ranks$percentile_lower <= truth & truth <= ranks$percentile_upper),
        chance = mean(ranks$prob_above), error = mean((ranks$prob_above - (truth > 90))[highest])
      )
    }))
    expect_lt(max(abs(found - c(0.95, 0.1, 0)) / c(0.015, 0.005, 0.03)), 1)
  }
})

test_that("a published score is adjusted by default, at once or from its files or matrix", {
  for (people in c(300, 4500)) {
    cohort <- mixed_cohort(people)
    weights <- cbind(cohort$variants, weight = ancestry_shift(cohort))
    bed <- cohort_bed(structure(cohort$calls, variants = cohort$variants))
    for (genotypes in list(open_cohort(cohort), bed)) {
      scores <- quietly(pgs_score(weights, genotypes))
      expect_lt(abs(diff(tapply(pgs_standardize(scores)$z, cohort$group, mean))), 0.05)
      expect_lt(length(serialize(scores, NULL)), length(cohort$calls))
    }
  }
  unlink(bed)
  expect_refusal(pgs_standardize(scores), "needs the genotypes.*`pcs`")
  expect_equal(pgs_standardize(scores, pcs = FALSE)$z, c(scale(scores$score)))
})

test_that("changing a result in place changes nothing else", {
  cohort <- mixed_cohort(60, 40)
  weights <- cbind(cohort$variants, weight = 1:40)
  for (given in list(weights, list(a = weights, b = weights))) {
    scores <- quietly(pgs_score(given, open_cohort(cohort)))
    ranks <- pgs_standardize(scores)
    vectors <- c(
      scores, ranks, attr(scores, "scoring"), variant_log(scores), weights,
      ancestry_pcs(open_cohort(cohort), k = 2), peers_of(scores)[[1]]["ids"]
    )
    expect_false(anyDuplicated(vapply(vectors, data.table::address, "")) > 0)
  }
})
