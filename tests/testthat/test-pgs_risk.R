# A disease of prevalence 0.08 whose liability has a heritability of 0.3, and its GWAS in a sample
# that is 40% cases, with the effects and frequencies that such a sample has.
disease_study <- function(seed = 1, variants = 1000, n = 12000) {
  withr::local_seed(seed)
  freq <- runif(variants, 0.15, 0.85)
  het <- 2 * freq * (1 - freq)
  effect <- rnorm(variants)
  effect <- effect * sqrt(0.3 / sum(het * effect^2))
  selection <- dnorm(qnorm(0.08)) / c(0.08, -0.92)
  sample_freq <- function(k, people) {
    rbinom(variants, 2 * people, freq + selection[k] * effect * het / 2) / (2 * people)
  }
  cases <- sample_freq(1, 0.4 * n)
  controls <- sample_freq(2, 0.6 * n)
  gwas <- data.frame(
    id = paste0("rs", seq_len(variants)), effect_allele = "A", freq = 0.4 * cases + 0.6 * controls,
    beta = qlogis(cases) - qlogis(controls), se = 1 / sqrt(0.24 * n * het), n_cases = 0.4 * n,
    n_controls = 0.6 * n
  )
  list(gwas = gwas, freq = freq, effect = effect)
}

# Genotypes with these frequencies, and each person's true risk.
disease_people <- function(study, people, freq = study$freq, prefix = "p") {
  calls <- matrix(rbinom(people * length(freq), 2, rep(freq, each = people)), people)
  dimnames(calls) <- list(paste0(prefix, seq_len(people)), study$gwas$id)
  value <- drop(calls %*% study$effect) - sum(2 * freq * study$effect)
  list(calls = calls, risk = unname(pnorm((value + qnorm(0.08)) / sqrt(0.7))))
}

disease_scores <- function(gwas, calls, ...) {
  weights <- quietly(pgs_weights(gwas, ld = diag(nrow(gwas)), prior = prior_normal()))
  quietly(pgs_score(weights, calls, ...))
}

plain_scores <- function(n = 400, sd = 0.3) {
  data.frame(id = paste0("p", seq_len(n)), score = 0.6 * c(scale(qnorm(ppoints(n)))), sd = sd)
}

test_that("risks from a case-control GWAS are calibrated, and the same for a person alone", {
  found <- sapply(1:3, function(seed) {
    study <- disease_study(seed, 600)
    withr::local_seed(seed)
    people <- disease_people(study, 1500)
    risk <- pgs_risk(disease_scores(study$gwas, people$calls), 0.08)
    if (seed == 1) {
      expect_named(risk, c("id", "risk", "lower", "upper"))
      alone <- pgs_risk(disease_scores(study$gwas, people$calls[7, , drop = FALSE]), 0.08)
      expect_equal(alone$risk, risk$risk[7])
    }
    c(
      mean = mean(risk$risk) / mean(people$risk),
      slope = coef(glm(people$risk ~ qlogis(risk$risk), quasibinomial))[[2]],
      covered = mean(risk$lower < people$risk & people$risk < risk$upper)
    )
  })
  expect_equal(mean(found["mean", ]), 1, tolerance = 0.05)
  expect_equal(mean(found["slope", ]), 1, tolerance = 0.1)
  expect_equal(mean(found["covered", ]), 0.95, tolerance = 0.03)
})

test_that("another ancestry's frequencies do not shift its risk, and patients keep theirs", {
  study <- disease_study(variants = 500)
  withr::local_seed(2)
  shifted <- plogis(qlogis(study$freq) + rnorm(500, 0.25 * sign(study$effect), 0.6))
  others <- disease_people(study, 600, shifted)
  scores <- disease_scores(study$gwas, others$calls)
  expect_gt(mean(scores$score), sd(scores$score))
  expect_equal(mean(pgs_risk(scores, 0.08)$risk), 0.08, tolerance = 0.05)
  expect_refusal(pgs_risk(scores[1, ], 0.08), "differs in ancestry.*`pgs_score\\(reference")

  people <- disease_people(study, 1500)
  patients <- runif(1500) < people$risk
  whole <- pgs_risk(disease_scores(study$gwas, people$calls), 0.08)
  batch <- pgs_risk(disease_scores(study$gwas, people$calls[patients, ]), 0.08)
  expect_equal(batch$risk, whole$risk[patients])
})

test_that("every scale gives the same risk", {
  scores <- plain_scores()
  expected <- pgs_risk(scores, 0.05, scale = "log_odds")
  factors <- c(
    observed = 0.3 * 0.7, standardized = sqrt(0.3 * 0.7), log_hazard = -0.05 / log(0.95),
    liability = 0.05 * 0.95 / dnorm(qnorm(0.05))
  )
  for (scale in names(factors)) {
    scaled <- transform(scores, score = score * factors[[scale]], sd = sd * factors[[scale]])
    expect_equal(pgs_risk(scaled, 0.05, scale = scale, case_share = 0.3)$upper, expected$upper)
  }
  liability <- pgs_risk(scores, 0.05, scale = "liability")
  expect_equal(liability$risk, pnorm((scores$score - qnorm(0.95)) / sqrt(1 - 0.36)))
  expect_equal(
    liability$lower, pnorm((scores$score - qnorm(0.975) * 0.3 - qnorm(0.95)) / sqrt(0.55)),
    tolerance = 0.01
  )
})

test_that("the scale is read from the GWAS, or asked for", {
  study <- disease_study(variants = 300)
  withr::local_seed(1)
  calls <- disease_people(study, 30)$calls
  risk <- function(gwas, ...) quietly(pgs_risk(disease_scores(gwas, calls), 0.08, ...))$risk
  expected <- risk(study$gwas)
  linear <- transform(study$gwas, beta = 0.24 * beta, se = 0.24 * se)
  expect_equal(risk(linear), expected, tolerance = 0.01)
  uncounted <- transform(linear, n = 12000, n_cases = NULL, n_controls = NULL)
  expect_refusal(risk(uncounted), "`scale`")
  expect_refusal(risk(uncounted, scale = "observed"), "`case_share`")
  expect_refusal(risk(uncounted, scale = "log_odds"), "too small")
  expect_equal(risk(uncounted, scale = "observed", case_share = 0.4), expected, tolerance = 0.01)
  expect_refusal(pgs_risk(plain_scores(), 0.1), "`scale`")
  expect_refusal(
    pgs_risk(transform(plain_scores(), score = 9 * score), 0.1, scale = "log_odds"), "times all"
  )
})

test_that("a published score's risks have the odds ratio or AUC that was given", {
  scores <- plain_scores(4000, NA)
  z <- scores$score / 0.6
  risk <- pgs_risk(scores, 0.07, or_per_sd = 1.9)
  expect_equal(mean(risk$risk), 0.07, tolerance = 1e-3)
  expect_equal(coef(lm(qlogis(risk$risk) ~ z))[["z"]], log(1.9), tolerance = 1e-3)
  expect_true(all(is.na(risk$lower)))
  by_auc <- pgs_risk(scores, 0.07, auc = 0.75)$risk
  controls_below <- cumsum(1 - by_auc) - (1 - by_auc) / 2
  expect_equal(sum(by_auc * controls_below) / sum(by_auc) / sum(1 - by_auc), 0.75, tolerance = 1e-3)
  bounded <- pgs_risk(scores, 0.07, or_per_sd = c(1.9, 1.5, 2.4))
  expect_equal(bounded$upper[4000], pgs_risk(scores, 0.07, or_per_sd = 2.4)$risk[4000])
  expect_equal(bounded$upper[1], pgs_risk(scores, 0.07, or_per_sd = 1.5)$risk[1])
  expect_equal(pgs_risk(pgs_standardize(scores)[9, ], 0.07, or_per_sd = 1.9)$risk, risk$risk[9])
  expect_refusal(pgs_risk(scores, 0.07), "`or_per_sd`.*`auc`")
  expect_refusal(pgs_risk(scores[1, ], 0.07, auc = 0.7), "reference")
  expect_refusal(pgs_risk(scores, 0.07, or_per_sd = c(1.5, 1.9, 2.4)), "estimate first")
  expect_refusal(pgs_risk(scores, 7, auc = 0.7), "`prevalence`")
  expect_refusal(pgs_risk(scores, 0.07, auc = 70), "`auc`")
})

age_rates <- data.frame(
  age = c(30, 40, 50, 60, 70), incidence = c(2, 4, 8, 15, 25) / 1000,
  mortality = c(1, 2, 5, 12, 35) / 1000
)

test_that("constant rates give the closed form", {
  rates <- data.frame(age = c(0, 50), incidence = 0.004, mortality = 0.01)
  risk <- pgs_risk(plain_scores(), or_per_sd = 1, incidence = rates, from = 45, to = 75)
  expect_equal(risk$risk, rep(0.004 / 0.014 * (1 - exp(-0.014 * 30)), 400))
})

test_that("risks by age agree with simulated lives, and average to the table's", {
  withr::local_seed(1)
  n <- 1e5
  scores <- plain_scores(n, 0.5)
  ratio <- exp(rnorm(n, scores$score, 0.5))
  well <- alive <- rep(TRUE, n)
  # Each quarter of a year, the table's share of those who are well fall ill.
  for (age in seq(30, 79.75, 0.25)) {
    if (age == 55) at_risk <- well & alive
    rate <- age_rates[findInterval(age, age_rates$age), ] / 4
    hazard <- rate$incidence * ratio / mean(ratio[well & alive])
    leaves <- well & alive & runif(n) < -expm1(-hazard - rate$mortality)
    ill <- runif(sum(leaves)) < hazard[leaves] / (hazard[leaves] + rate$mortality)
    well[leaves] <- !ill
    alive[leaves] <- ill
  }
  risk <- pgs_risk(scores, scale = "log_hazard", incidence = age_rates, from = 55, to = 80)
  fifth <- ceiling(5 * seq_len(n) / n)[at_risk]
  expect_lt(max(abs(tapply(risk$risk[at_risk] - !well[at_risk], fifth, mean))), 0.01)
  nobody <- pgs_risk(scores[1:30, ], or_per_sd = 1, incidence = age_rates, from = 55, to = 80)
  expect_equal(mean(risk$risk[at_risk]), nobody$risk[1], tolerance = 0.005)
})

test_that("a registry's table gives what a clean one does, and a doubtful one is refused", {
  scores <- plain_scores(40)
  risk <- function(..., from = 42, to = 80) {
    pgs_risk(scores, scale = "log_odds", from = from, to = to, ...)$upper
  }
  expected <- risk(incidence = age_rates)
  registry <- data.frame(
    `Age group` = c("30-39", "40\u201349", "50 to 59", "60-69", "70+"),
    Rate = 1e5 * age_rates$incidence, check.names = FALSE
  )[5:1, ]
  deaths <- withr::local_tempfile(fileext = ".csv")
  yearly <- data.frame(age = 30:79, rate = 1e5 * rep(age_rates$mortality, each = 10))
  write.csv(yearly, deaths, row.names = FALSE)
  expect_equal(risk(incidence = registry, mortality = deaths, per = 1e5), expected)
  expect_true(all(risk(incidence = age_rates, mortality = 0) > expected))
  own_ages <- risk(incidence = age_rates, from = rep(c(42, 60), 20))
  expect_equal(own_ages[c(TRUE, FALSE)], expected[c(TRUE, FALSE)])
  expect_refusal(risk(incidence = registry, mortality = deaths), "`per`")
  expect_refusal(risk(incidence = age_rates[1:2]), "`mortality = 0`")
  expect_refusal(risk(incidence = age_rates, to = 81), "goes from 30 to 80")
  expect_refusal(risk(incidence = age_rates, to = 40), "later age")
  expect_refusal(risk(incidence = age_rates[c(1:5, 1:5), ]), "one sex")
  expect_refusal(risk(incidence = registry[-3, ], mortality = 0, per = 1e5), "no gap")
  expect_refusal(risk(prevalence = 0.1), "`incidence`")
})

test_that("a risk prints, plots, and shares no memory", {
  scores <- plain_scores()
  scores$score[3] <- NA
  risk <- pgs_risk(scores, 0.05, or_per_sd = 2)
  expect_equal(which(is.na(risk$risk)), 3)
  expect_output(print(risk), "prevalence is 5%.*2 per SD")
  columns <- c(risk, scores, attr(risk, "risk")["id"])
  expect_equal(anyDuplicated(vapply(columns, data.table::address, "")), 0)
  skip_if_not_installed("ggplot2")
  expect_equal(drawn(plot(risk, c("p1", "p9")), 3)$y, risk$risk[c(1, 9)])
  by_age <- pgs_risk(scores, scale = "log_odds", incidence = age_rates, from = 40, to = 70)
  curve <- drawn(plot(by_age, "p300"), 3)
  expect_equal(range(curve$y), c(0, by_age$risk[300]), tolerance = 1e-5)
  expect_equal(nlevels(drawn(plot(by_age), 3)$PANEL), 3)
})
