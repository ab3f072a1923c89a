test_that("just the people who lose too much signal to missing calls are NA", {
  withr::local_seed(1)
  for (tails in c(1, 4)) {
    cohort <- simulate_cohort(120, 300, chromosomes = 3)
    weights <- data.frame(cohort_variants(cohort), weight = rnorm(300) * rexp(300)^(tails / 4))
    holes <- replace(cohort, runif(120 * 300) < seq(0.08, 0.45, length.out = 120), NA)
    freq <- colMeans(holes, na.rm = TRUE) / 2
    load <- freq * (1 - freq) * weights$weight^2
    too_much <- c(is.na(holes) %*% load) > 0.25 * sum(load)
    filled <- ifelse(is.na(holes), rep(2 * freq, each = 120), holes)
    for (genotypes in list(cohort_bed(holes), cohort_handle(holes))) {
      expect_warning(
        scores <- quietly(pgs_score(weights, genotypes)), paste("NA for", sum(too_much), "people")
      )
      expect_equal(scores$score, replace(c(filled %*% weights$weight), too_much, NA))
      expect_identical(attr(scores, "scoring")$unscored, sum(too_much))
      expect_false(anyNA(quietly(pgs_score(weights, genotypes, min_overlap = 0))$score))
    }
  }
})

test_that("one missing call counts by its weight", {
  withr::local_seed(2)
  cohort <- simulate_cohort(60, 40)
  weights <- data.frame(cohort_variants(cohort), weight = c(30, rep(1, 39)))
  cohort[1, 1] <- cohort[2, 2] <- NA
  sets <- list(heavy = weights, light = weights[-1, ])
  expect_warning(scores <- quietly(pgs_score(sets, cohort)), "heavy is NA for 1 person")
  expect_identical(which(is.na(scores$score)), 1L)
  # An interval shows the loss instead.
  scores <- quietly(pgs_score(cbind(weights, post_sd = 0.1), cohort))
  expect_gt(scores$sd[1], 5 * scores$sd[2])
})

test_that("calls that nothing can fill are refused before they shift a person's sum", {
  weights <- data.frame(id = paste0("v", 1:400), effect_allele = "A", weight = 0.1)
  person <- function(missing) stats::setNames(replace(rep(1, 400), missing, NA), weights$id)
  expect_refusal(pgs_score(weights, person(1:200)), "missing calls")
  expect_refusal(pgs_score(weights, person(1:40)), "off by about 3.5 SD.*`reference =`")
  expect_equal(quietly(pgs_score(weights, person(1:40), freq = 0.5))$score, 40)
  expect_refusal(pgs_score(weights, person(1:200), freq = 0.5), "missing calls take 50%")
  nearly <- quietly(pgs_score(weights, person(7)))
  expect_identical(variant_log(nearly)$status[7], "no_call")
  expect_identical(nearly$n_missing, 1L)
  expect_refusal(rbind(nearly, quietly(pgs_score(weights, person(0)))), "different variants")
})

test_that("a lost autosome is refused, but scattered variants and X are not", {
  withr::local_seed(3)
  cohort <- simulate_cohort(30, 400, chromosomes = 10)
  weights <- data.frame(cohort_variants(cohort), weight = 1)
  without <- function(rows) cohort_bed(subset_cohort(cohort, variants = -rows))
  seventh <- which(weights$chr == 7)
  expect_refusal(pgs_score(weights, without(seventh)), "chromosome 7,.*lower `min_overlap`")
  expect_no_error(quietly(pgs_score(weights, without(seventh), min_overlap = 0.7)))
  expect_no_error(quietly(pgs_score(weights, without(seq(1, 400, 10)))))
  weights$chr[seventh] <- "X"
  expect_no_error(quietly(pgs_score(weights, without(seventh))))
})

test_that("in a long score, a loss of just the heavier variants is found among random ones", {
  withr::local_seed(4)
  cohort <- simulate_cohort(60, 6000)
  weights <- data.frame(cohort_variants(cohort), weight = rnorm(6000))
  cohort[runif(length(cohort)) < 0.08] <- NA
  cohort[3, rank(-abs(weights$weight)) <= 400] <- NA
  cohort[4, rank(abs(weights$weight)) <= 2400] <- NA
  expect_warning(scores <- quietly(pgs_score(weights, cohort_bed(cohort))), "1 person")
  expect_identical(which(is.na(scores$score)), 3L)
})
