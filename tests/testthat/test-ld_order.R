set.seed(1)
population <- simulate_cohort(2000, 600, rho = 0.93)
effect <- simulate_effects(population, 0.05, 0.04)
gwas <- simulate_gwas(population, effect, 3e4)[c("id", "effect_allele", "beta", "se", "n")]
ordered <- population[1:800, ]
shuffled <- ordered[, sample(600)]

test_that("shuffled columns with no positions fit as well as ordered ones", {
  expected <- quietly(pgs(gwas, ordered))$scores
  found <- quietly(pgs(gwas, shuffled))$scores
  expect_gt(cor(found$score, expected$score), 0.99)
  expect_equal(sd(found$score), sd(expected$score), tolerance = 0.05)
  expect_equal(mean(found$sd), mean(expected$sd), tolerance = 0.1)
})

test_that("an order that suits the LD is kept, also where ancestry links distant variants", {
  expect_identical(ld_reference(ordered)$variants$id, colnames(ordered))
  freq <- runif(600, 0.3, 0.7)
  shift <- rnorm(600, sd = 0.1)
  mixed <- do.call(rbind, lapply(c(-1, 1), function(side) {
    simulate_cohort(400, 600, freq = plogis(qlogis(freq) + 8 * side * shift))
  }))
  local_replacement("max_ordered_variants", function() 100)
  expect_identical(quietly(ld_reference(mixed))$variants$id, colnames(mixed))
})

test_that("chance links among few people, with most variants rare or fixed, are not disorder", {
  rare <- matrix(rbinom(120 * 2400, 2, rep(c(0, 0, 0.004), each = 120)), 120)
  sequenced <- cbind(unname(ordered[1:120, ]), rare)[, order(c(1:600, 1:2400 / 4))]
  local_replacement("max_ordered_variants", function() 100)
  expect_s3_class(ld_reference(sequenced), "pgs_ld")
})

test_that("one stray link among many independent variants is not disorder", {
  independent <- matrix(rbinom(120 * 6000, 2, 0.2), 120)
  independent[, c(1, 6000)] <- rep(0:2, 40)
  expect_s3_class(ld_reference(independent), "pgs_ld")
})

test_that("too many shuffled columns are refused, and positions settle it", {
  local_replacement("max_ordered_variants", function() 100)
  expect_refusal(pgs(gwas, shuffled), "not in the order of the genome.*`chr` and `pos`")
  expect_s3_class(ld_reference(ordered), "pgs_ld")
  expect_identical(
    ld_reference(shuffled, cohort_variants(population))$variants$id, colnames(ordered)
  )
})

test_that("a few missing positions, or positions with no chromosome, keep neighbours together", {
  places <- list(chr = c(NA, "2", NA, "1"), pos = c(NA, 7L, NA, 5L))
  none <- data.frame(chr = rep(NA_character_, 4), pos = NA_integer_)
  expect_equal(panel_places(none, places), list(chr = c("2", "2", "2", "1"), pos = c(7, 7, 7, 5)))
  restarting <- data.frame(id = colnames(ordered), pos = 1000L * 1:100)
  restarting[c("effect_allele", "other_allele")] <- list("A", "G")
  expect_identical(ld_reference(ordered, restarting)$variants$id, colnames(ordered))
})

test_that("a long chain of LD is put back end to end", {
  set.seed(2)
  place <- sample(400)
  r2 <- cor(simulate_cohort(300, 400, rho = 0.98)[, place])^2
  expect_gt(abs(cor(place[cluster_order(r2)], 1:400)), 0.98)
})
