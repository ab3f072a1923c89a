set.seed(1)
population <- simulate_cohort(4000, 1200, rho = 0.93, chromosomes = 3)
target <- population[1:500, ]
target_bed <- cohort_bed(subset_cohort(population, 1:500))
panel <- ld_reference(cohort_bed(subset_cohort(population, 501:2500)))
small_panel <- ld_reference(cohort_bed(subset_cohort(population, 501:800)))
effect <- simulate_effects(population, 0.03, 0.04)
gwas <- simulate_gwas(population, effect, 3e4)

fit <- function(gwas, ld = panel, prior = prior_mixture()) quietly(pgs_weights(gwas, prior, ld))

accuracy <- function(weights, true_effect = effect) {
  scores <- quietly(pgs_score(weights, target_bed, center = TRUE))
  truth <- drop(scale(target %*% true_effect, scale = FALSE))
  list(
    r2 = cor(scores$score, truth)^2, slope = cov(scores$score, truth) / var(scores$score),
    coverage = mean(scores$lower < truth & truth < scores$upper)
  )
}

expect_accurate <- function(found, r2, slope = 0.2) {
  expect_gt(found$r2, r2)
  expect_lt(abs(found$slope - 1), slope)
}

clean <- fit(gwas)
baseline <- accuracy(clean)

test_that("the joint posterior beats the one-variant rule, and reports the architecture", {
  independent <- accuracy(pgs_weights(gwas, prior_mixture()))
  expect_accurate(baseline, independent$r2 + 0.05)
  expect_lt(independent$slope, 0.4)
  expect_equal(coef(clean)[["heritability"]] / 0.04, 1, tolerance = 0.25)
  expect_lt(abs(log(coef(clean)[["polygenicity"]] / 0.03)), log(4))
  expect_gt(mean(clean$inclusion[effect[match(clean$id, gwas$id)] != 0]), 3 * mean(clean$inclusion))
})

test_that("intervals cover the truth, under either prior", {
  set.seed(2)
  for (prior in list(prior_mixture(), prior_normal())) {
    coverage <- replicate(5, {
      share <- if (inherits(prior, "pgs_prior_normal")) 1 else 0.1
      effect <- simulate_effects(population, share, 0.04)
      accuracy(fit(simulate_gwas(population, effect, 1e4), prior = prior), effect)$coverage
    })
    expect_equal(mean(coverage), 0.95, tolerance = 0.035)
  }
})

test_that("a seed fixes the result on any number of threads", {
  on_threads <- function(threads) {
    withr::local_options(pgsbayes.threads = threads)
    set.seed(3)
    fit(gwas)
  }
  expect_identical(on_threads(1), on_threads(2))
})

test_that("alleles are aligned to the panel, and variants keep their order", {
  set.seed(4)
  recoded <- gwas
  recoded[1:600, ] <- transform(
    gwas[1:600, ], effect_allele = other_allele, other_allele = effect_allele, beta = -beta,
    freq = 1 - freq
  )
  recoded <- recoded[sample(1200), ]
  weights <- fit(recoded)
  expect_identical(weights$id, intersect(recoded$id, weights$id))
  expect_equal(accuracy(weights), baseline, tolerance = 0.05)
  expect_true(
    all((weights$prob_positive > weights$inclusion / 2)[weights$weight > 0.2 * weights$se])
  )
})

test_that("a small panel copes with a GWAS of half a million, and with z above 100", {
  set.seed(5)
  expect_accurate(accuracy(fit(simulate_gwas(population, effect, 5e5), small_panel)), 0.88)
  effect[600] <- 0.35
  huge <- simulate_gwas(population, effect, 5e5)
  expect_gt(max(huge$beta / huge$se), 100)
  expect_accurate(accuracy(fit(huge, small_panel), effect), 0.85)
})

test_that("one variant may explain most of the trait", {
  set.seed(10)
  effect <- replace(numeric(1200), 600, sqrt(0.7 / var(population[, 600])))
  trait <- population %*% effect + rnorm(4000, sd = sqrt(0.3))
  spread <- apply(population, 2, var)
  gwas$beta <- drop(cov(population, trait)) / spread
  gwas[c("se", "n")] <- list(sqrt((drop(var(trait)) / spread - gwas$beta^2) / 3998), 4000)
  expect_accurate(accuracy(fit(gwas), effect), 0.98, slope = 0.05)
  expect_accurate(accuracy(fit(gwas[names(gwas) != "n"]), effect), 0.98, slope = 0.05)
})

test_that("unequal sample sizes cost little", {
  set.seed(6)
  halves <- replicate(2, simulate_gwas(population, effect, 1.5e4), simplify = FALSE)
  meta <- transform(gwas, beta = (halves[[1]]$beta + halves[[2]]$beta) / 2)
  full <- accuracy(fit(meta))
  fewer <- runif(1200) < 0.6
  meta[fewer, ] <- halves[[1]][fewer, ]
  expect_accurate(accuracy(fit(meta)), 0.9 * full$r2)
  expect_accurate(accuracy(fit(meta[!names(meta) %in% c("n", "freq")])), 0.85 * full$r2)
})

test_that("wrong signs and standard errors are set aside", {
  strongest <- order(-abs(gwas$beta / gwas$se))[seq(5, 115, 10)]
  gwas$beta[strongest] <- -gwas$beta[strongest]
  gwas$se[1:2] <- gwas$se[1:2] * c(0.1, 10)
  weights <- fit(gwas)
  status <- variant_log(weights)$status
  expect_gt(mean(status[strongest] == "z_contradicts_panel"), 0.9)
  expect_identical(status[1:2], c("se_contradicts_panel", "used"))
  expect_accurate(accuracy(weights), 0.95 * baseline$r2)
})

test_that("minor frequencies, a false n and columns out of order do no harm", {
  expect_accurate(accuracy(fit(transform(gwas, freq = pmin(freq, 1 - freq)))), 0.98 * baseline$r2)
  expect_accurate(accuracy(fit(transform(gwas, n = 12))), 0.98 * baseline$r2)
  expect_accurate(accuracy(fit(gwas, population[501:2500, order(gwas$id)])), 0.98 * baseline$r2)
})

test_that("duplicated variants share their effect", {
  twice <- subset_cohort(population, 501:1500, rep(1:1200, each = 2))
  copies <- transform(gwas[rep(1:1200, each = 2), ], id = paste0(id, c("", "b")), pos = pos + 0:1)
  weights <- fit(rbind(copies, copies[1:5, ]), ld_reference(unname(twice), copies[variant_columns]))
  summed <- tapply(weights$weight, sub("b", "", weights$id), sum)
  expect_accurate(
    accuracy(
      data.frame(
        id = names(summed), effect_allele = gwas$effect_allele[match(names(summed), gwas$id)],
        weight = as.vector(summed)
      )
    ),
    0.95 * baseline$r2
  )
})

test_that("a region of long-range LD is counted once", {
  set.seed(7)
  inverted <- simulate_cohort(3000, 1500, rho = 0.5)
  inversion <- rbinom(3000, 2, 0.3)
  for (j in seq(300, 1200, 5)) inverted[, j] <- ifelse(runif(3000) < 0.95, inversion, inverted[, j])
  effect <- replace(numeric(1500), 700, 0.2)
  weights <- fit(simulate_gwas(inverted, effect, 5e4), cohort_bed(subset_cohort(inverted, 1:500)))
  score <- quietly(pgs_score(weights, inverted))$score
  expect_equal(coef(lm(0.2 * inverted[, 700] ~ score))[[2]], 1, tolerance = 0.15)
})

test_that("large effects at every variant are not taken for a panel that does not fit", {
  set.seed(11)
  effect <- simulate_effects(population, 1, 0.2)
  weights <- fit(simulate_gwas(population, effect, 2e5))
  expect_lt(summary(weights)$studies$misfit, 0.05)
  expect_accurate(accuracy(weights, effect), 0.8)
})

test_that("a trait with no signal gets weights near zero, and real uncertainty", {
  set.seed(8)
  null <- simulate_gwas(population, 0 * effect, 5e5)
  for (prior in list(prior_mixture(), prior_normal())) {
    scores <- quietly(pgs_score(fit(null, small_panel, prior), target_bed, center = TRUE))
    expect_lt(var(scores$score), 1e-4)
    expect_true(all(scores$lower < 0 & scores$upper > 0))
  }
})

test_that("a panel with other LD is noticed, and an unrelated one is refused", {
  set.seed(9)
  other <- function(rho) {
    people <- simulate_cohort(500, 1200, rho, 3, freq = cohort_variants(population)$freq)
    cohort_bed(structure(people, variants = cohort_variants(population)))
  }
  weights <- fit(gwas, other(0.985))
  expect_gt(summary(weights)$studies$misfit, 0.02)
  expect_false(with(pgs_diagnose(weights), all(passed[check %in% c("panel_ld", "z_scale")])))
  expect_gt(accuracy(weights)$r2, 0.7 * baseline$r2)
  expect_refusal(pgs_weights(gwas, prior_mixture(), other(-0.95)), "contradicts the LD panel")
})

test_that("a table that was cut at a lenient p-value does no worse than a strict one", {
  cut_at <- function(z) accuracy(fit(gwas[abs(gwas$beta / gwas$se) > z, ]))
  expect_accurate(cut_at(2), cut_at(4)$r2)
})

test_that("effects per genotype SD are known by their standard errors", {
  sd <- sqrt(heterozygosity(gwas$freq))
  standardized <- transform(gwas, beta = beta * sd, se = se * sd)
  quietly(expect_message(weights <- pgs_weights(standardized, ld = panel), "per genotype SD"))
  expect_accurate(accuracy(weights), 0.98 * baseline$r2, slope = 0.1)
})

test_that("standard errors of one digit are not taken for unequal samples", {
  rounded <- fit(transform(gwas, se = round(se, 2)))
  expect_accurate(accuracy(rounded), 0.95 * baseline$r2, slope = 0.1)
  expect_equal(coef(rounded)[["heritability"]] / coef(clean)[["heritability"]], 1, tolerance = 0.3)
})

test_that("a few variants with a far larger sample add what it knows", {
  set.seed(13)
  more <- simulate_gwas(population, effect, 3e5)
  weak <- simulate_gwas(population, effect, 5e3)
  few <- runif(1200) < 0.08
  mixed <- weak
  mixed[few, ] <- more[few, ]
  expect_gt(accuracy(fit(mixed))$r2, 1.03 * accuracy(fit(weak))$r2)
})

test_that("imputation that is the same everywhere only makes the sample smaller", {
  expect_accurate(accuracy(fit(transform(gwas, info = 0.6))), 0.98 * baseline$r2, slope = 0.1)
})

test_that("a table of hits is fitted without counting a signal twice", {
  hits <- gwas[abs(gwas$beta / gwas$se) > 4, ]
  for (prior in list(prior_mixture(), prior_normal())) {
    weights <- fit(hits, prior = prior)
    expect_gt(attr(weights, "fit")$z_threshold, 4)
    expect_accurate(accuracy(weights), 0.5, slope = 0.3)
  }
})

test_that("the memory limit changes nothing", {
  bed <- cohort_bed(subset_cohort(population, 501:1000))
  within <- function(memory) {
    withr::local_options(pgsbayes.memory = memory)
    set.seed(12)
    fit(gwas, bed)
  }
  expect_identical(within(3e6), within(NULL))
})

test_that("joint weights keep their draws when sorted or saved, or else give no interval", {
  sd <- function(weights) quietly(pgs_score(weights, target_bed, center = TRUE))$sd
  file <- withr::local_tempfile()
  saveRDS(list(clean, panel), file)
  saved <- readRDS(file)
  expect_equal(sd(saved[[1]][order(clean$weight), ]), sd(clean))
  expect_s3_class(fit(gwas, saved[[2]]), "pgs_weights")
  write_scorefile(clean, file)
  expect_message(
    read_back <- pgs_score(quietly(read_scorefile(file)), target_bed, center = TRUE),
    "posterior draws"
  )
  expect_equal(read_back$score, quietly(pgs_score(clean, target_bed, center = TRUE))$score)
  expect_true(all(is.na(c(read_back$sd, sd(clean[c(variant_columns, "weight", "post_sd")])))))
  clean$weight <- 2 * clean$weight
  expect_true(all(is.na(sd(clean))))
})
