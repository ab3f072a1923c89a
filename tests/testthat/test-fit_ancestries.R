# A meta-analysis in which a fifth of the people reported the first 300 variants, at `reported`.
pooling <- function(in_panel, n = rep(c(2000, 10000), each = 300)) {
  reported <- rep(c(0.2, 0.7), 300)
  se <- 1 / sqrt(rep(c(2000, 10000), each = 300) * heterozygosity(reported))
  study <- new_study(data.frame(
    id = paste0("rs", 1:600), effect_allele = "A", beta = rnorm(600) * se, se, n, freq = reported
  ), "allele")
  study$match <- list(swapped = rep(c(FALSE, FALSE, TRUE), 200))
  truth <- c(rep(in_panel, 150), reported[301:600])
  counted <- abs(rbinom(600, 1000, truth) / 1000 - study$match$swapped)
  panel <- list(freq = counted, called = rep(500, 600))
  list(table = pool_frequencies(study, 1:600, panel)$table, truth = truth)
}

test_that("a variant that the other cohorts do not carry gets the whole sample's frequency", {
  withr::local_seed(1)
  stated <- pooling(c(0.04, 0.94))
  expect_equal(stated$table$freq, stated$truth)
  expect_equal(stated$table$n, rep(10000, 600))
  unstated <- pooling(c(0.04, 0.94), n = NA)
  expect_equal(unstated$table$freq, unstated$truth)
})

test_that("one that they only did not measure keeps its frequency and its sample size", {
  withr::local_seed(1)
  gaps <- pooling(c(0.2, 0.7))
  expect_equal(gaps$table$freq, gaps$truth)
  expect_equal(gaps$table$n, rep(c(2000, 10000), each = 300))
})

test_that("a meta-analysis across ancestries is fitted at its whole sample's frequencies", {
  source(system.file("bench", "world.R", package = "pgsbayes"), local = TRUE)
  withr::local_seed(1)
  world <- simulate_world(1500)
  trait <- world_trait(world, share = 0.1, h2 = 0.02)
  n <- c(EUR = 30000, AFR = 10000)
  each <- lapply(names(n), \(one) world_drawn_gwas(world, one, trait$effects[, one], n[[one]])[[1]])
  each <- do.call(rbind, each)
  total <- function(x) rowsum(x, each$id)[each$id, ]
  precision <- total(each$se^-2)
  meta <- transform(
    each, beta = total(beta / se^2) / precision, se = precision^-0.5,
    freq = total(freq * n) / total(n), n = total(n)
  )[!duplicated(each$id), ]
  panel <- world_bed(world, world_people(world, c(EUR = 450, AFR = 150)))
  weights <- quietly(pgs_weights(meta, ld = panel))
  pooled <- drop(world$freq[match(weights$id, world$variants$id), names(n)] %*% proportions(n))
  reported <- meta$freq[match(weights$id, meta$id)]
  expect_lt(mean(abs(weights$freq - pooled)), mean(abs(reported - pooled)) / 5)
})
