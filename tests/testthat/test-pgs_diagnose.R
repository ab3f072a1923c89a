# A GWAS of independent variants whose effects are normal with SD 0.02.
clean_gwas <- function(variants = 5000, seed = 1) {
  withr::local_seed(seed)
  gwas <- data.frame(
    id = paste0("rs", seq_len(variants)), chr = "1", pos = 10000L * seq_len(variants),
    effect_allele = "A", other_allele = "G", freq = runif(variants, 0.05, 0.95), n = 20000
  )
  gwas$se <- 1 / sqrt(gwas$n * 2 * gwas$freq * (1 - gwas$freq))
  with_effects(gwas, rnorm(variants, sd = 0.02))
}

with_effects <- function(gwas, effect) {
  gwas$beta <- rnorm(nrow(gwas), effect, gwas$se)
  gwas$p <- 2 * pnorm(-abs(gwas$beta / gwas$se))
  gwas
}

failures <- function(x) with(quietly(pgs_diagnose(x)), check[passed %in% FALSE])

fitted_failures <- function(gwas, ...) failures(quietly(pgs_weights(gwas, ...)))

test_that("clean studies fail no check", {
  for (seed in 1:10) {
    gwas <- clean_gwas(c(60, 500, 5000)[seed %% 3 + 1], seed)
    for (prior in list(prior_normal(), prior_normal(0.02), prior_mixture())) {
      expect_equal(fitted_failures(gwas, prior), character())
    }
  }
  result <- pgs_diagnose(pgs_weights(clean_gwas()))
  expect_named(result, c("check", "passed", "found", "advice"))
  expect_equal(result$passed, rep(c(TRUE, NA), c(6, 6)))
})

test_that("a tau on another scale is caught, and its size measured", {
  gwas <- clean_gwas()
  for (tau in c(0.002, 0.2)) {
    expect_true("prior_scale" %in% fitted_failures(gwas, prior_normal(tau)))
  }
  result <- pgs_diagnose(pgs_weights(gwas, prior_normal(0.002)))
  expect_match(result$found[result$check == "prior_scale"], "spread (9.[5-9]|10) times")
})

test_that("an impossible heritability is caught", {
  expect_equal(fitted_failures(transform(clean_gwas(), n = 1000), prior_mixture()), "prior_scale")
})

test_that("standard errors that contradict the p-values are caught", {
  gwas <- clean_gwas()
  expect_equal(failures(transform(gwas, se = 1.96 * se)), "p_values")
  expect_equal(failures(transform(gwas, p = replace(p, 1:500, p[500:1]))), "p_values")
  expect_equal(failures(transform(gwas, p = signif(p, 1), beta = round(beta, 3))), character())
})

test_that("standard errors that contradict n or the frequencies are caught", {
  gwas <- clean_gwas()
  expect_equal(failures(transform(gwas, n = n * rep(c(1, 1, 2, 1), 1250))), "sample_sizes")
  expect_equal(failures(transform(gwas, freq = rev(freq))), "sample_sizes")
})

test_that("selection by p-value is caught, strict or lenient", {
  gwas <- clean_gwas()
  for (limit in c(1e-4, 0.05, 0.5)) {
    expect_equal(failures(gwas[gwas$p < limit, ]), "selection")
    expect_true("selection" %in% fitted_failures(gwas[gwas$p < limit, ]))
  }
  expect_equal(failures(pgs_threshold(gwas, 0.01)), "selection")
})

test_that("a normal prior on a sparse trait is caught, and the mixture mends it", {
  withr::local_seed(2)
  for (share in c(0.001, 0.02, 0.2)) {
    sd <- min(sqrt(0.0005 / share), 0.1)
    gwas <- with_effects(clean_gwas(), rnorm(5000, sd = sd) * (runif(5000) < share))
    expect_equal(fitted_failures(gwas), "prior_fit")
    expect_equal(fitted_failures(gwas, prior_mixture()), character())
  }
})

test_that("correlated variants fitted one by one are caught, in weights and in scores", {
  withr::local_seed(3)
  for (rho in c(0, 0.95)) {
    cohort <- simulate_cohort(600, 800, rho, chromosomes = 4)
    gwas <- simulate_gwas(cohort, simulate_effects(cohort, 1, 0.3), 3000)
    weights <- pgs_weights(gwas, prior_mixture())
    scores <- quietly(pgs_score(weights, simulate_cohort(200, 800, rho, 4, freq = gwas$freq)))
    expect_equal("independence" %in% failures(weights), rho > 0)
    expect_equal(failures(scores), if (rho > 0) "score_variance" else character())
  }
})

test_that("lost variants are caught, score by score", {
  withr::local_seed(4)
  cohort <- simulate_cohort(60, 100)
  whole <- cbind(cohort_variants(cohort)[c("id", "effect_allele")], weight = 1)
  partial <- transform(whole, id = replace(id, 1:20, paste0("other", 1:20)))
  result <- pgs_diagnose(quietly(pgs_score(list(whole = whole, partial = partial), cohort)))
  expect_equal(result$name, rep(c("whole", "partial"), each = 2))
  expect_equal(result$passed, c(TRUE, NA, FALSE, NA))
  expect_match(result$found[3], "80%")
})

test_that("a handful of bare estimates fails nothing", {
  weights <- pgs_weights(data.frame(beta = c(0.1, -0.06), se = 0.04), prior_normal(0.08))
  expect_equal(pgs_diagnose(weights)$passed, rep(NA, 12))
  expect_refusal(pgs_diagnose(1), "must be a result")
})

test_that("the result prints on one screen, with advice for what failed", {
  shown <- capture.output(print(pgs_diagnose(pgs_weights(clean_gwas(), prior_normal(0.002)))))
  expect_match(shown, "FAIL prior_scale", all = FALSE)
  expect_match(shown, "leave tau out|estimate it", all = FALSE)
  expect_lt(length(shown), 24)
})

test_that("hits that crowd together are not taken for independent", {
  gwas <- clean_gwas()
  hits <- gwas[gwas$p < 1e-4, ]
  crowded <- function(gap) {
    "independence" %in% fitted_failures(transform(hits, pos = gap * seq_along(p)))
  }
  expect_true(crowded(5000))
  expect_false(crowded(500000))
})

test_that("faults of a joint fit are caught, and a clean one raises none", {
  withr::local_seed(5)
  cohort <- simulate_cohort(3000, 1000, rho = 0.95, chromosomes = 4)
  panel <- subset_cohort(cohort, 1:800)
  gwas <- simulate_gwas(cohort, simulate_effects(cohort, 0.005, 0.1), 20000)
  fit_of <- function(gwas, ...) quietly(pgs(gwas, cohort_handle(panel), ...))
  fit <- fit_of(gwas)
  expect_equal(failures(fit), character())
  expect_equal(failures(fit_of(gwas, prior_normal())), "prior_fit")
  expect_true("prior_scale" %in% failures(fit_of(gwas, prior_normal(1e-5))))

  wrong <- abs(gwas$beta / gwas$se) > 3 & runif(1000) < 0.15
  expect_true("panel_ld" %in% failures(fit_of(transform(gwas, beta = ifelse(wrong, -beta, beta)))))
  drifted <- transform(gwas, freq = plogis(qlogis(freq) + rnorm(1000, sd = 0.9)))
  expect_true("panel_frequencies" %in% failures(fit_of(drifted)))
})

test_that("chains that stop before they agree are caught", {
  withr::local_seed(6)
  cohort <- simulate_cohort(500, 600, rho = 0.98, chromosomes = 2)
  gwas <- simulate_gwas(cohort, simulate_effects(cohort, 1, 0.001), 10000)
  ld <- ld_reference(cohort_bed(cohort))
  agree <- function(prior) {
    checks <- pgs_diagnose(quietly(pgs_weights(gwas, prior, ld)))
    checks$passed[checks$check == "chains"]
  }
  priors <- list(prior_normal(0.01), prior_mixture())
  expect_equal(vapply(priors, agree, NA), c(TRUE, TRUE))
  local_replacement("draw_count", function(variants) 2L)
  local_replacement("monte_carlo_tolerance", Inf)
  expect_equal(vapply(priors, agree, NA), c(FALSE, FALSE))
})

test_that("a mixture fitted to a GWAS with no large z value can be diagnosed", {
  gwas <- data.frame(beta = stats::qnorm(stats::ppoints(100)), se = 1)
  checks <- pgs_diagnose(pgs_weights(gwas, prior_mixture()))
  expect_true(checks$passed[checks$check == "prior_fit"])
})

test_that("weights that have lost their estimates are refused", {
  weights <- pgs_weights(data.frame(effect_allele = "A", beta = 1:3, se = 1), prior_normal(1))
  expect_refusal(pgs_diagnose(weights[c("effect_allele", "weight")]), "`beta` and `se`")
})

test_that("alleles that oppose their frequencies fail a check", {
  study <- function(file) system.file("extdata", file, package = "pgsbayes")
  gwas <- list2DF(c(quietly(read_sumstats(study("gwas.tsv.gz")))))
  gwas[c("effect_allele", "other_allele")] <- gwas[c("other_allele", "effect_allele")]
  expect_warning(weights <- quietly(pgs_weights(gwas, genotypes = study("cohort.bed"))), "opposite")
  checks <- pgs_diagnose(weights)
  expect_false(checks$passed[checks$check == "panel_frequencies"])
})
