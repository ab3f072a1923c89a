outcome_study <- function(n = 600, seed = 1) {
  withr::local_seed(seed)
  people <- data.frame(id = paste0("p", seq_len(n)), age = rnorm(n, 55, 8))
  people$site <- sample(c("north", "south", "west"), n, replace = TRUE)
  people$score <- rnorm(n, 0.01 * people$age, 0.6)
  people$weak <- people$score + rnorm(n, sd = 0.7)
  people$trait <- people$score + 0.04 * people$age + (people$site == "west") + rnorm(n)
  people$ill <- as.numeric(people$trait + rnorm(n) > 4)
  people
}

scores_of <- function(people, column = "score") data.frame(id = people$id, score = people[[column]])

evaluate <- function(people, ...) quietly(pgs_evaluate(scores_of(people), people, ...))

metric <- function(result, name) unname(unlist(result[result$metric == name, ][metric_columns]))
metric_columns <- c("estimate", "lower", "upper")

test_that("quantitative metrics equal those of lm()", {
  people <- outcome_study()
  result <- evaluate(people, "trait", c("age", "site"))
  full <- lm(trait ~ age + site + score, people)
  gain <- summary(full)$r.squared - summary(lm(trait ~ age + site, people))$r.squared
  slope <- unname(c(coef(full)["score"], confint(full)["score", ]))
  expect_named(result, c("metric", metric_columns))
  expect_equal(metric(result, "r2")[1], gain)
  expect_equal(metric(result, "slope"), slope)
  expect_equal(metric(result, "effect_per_sd"), slope * sd(people$score))
})

test_that("binary metrics equal those of glm()", {
  people <- outcome_study()
  result <- evaluate(people, "ill", c("age", "site"))
  wald <- function(x) {
    fit <- glm(ill ~ age + site + x, binomial, cbind(people, x = x))
    unname(c(coef(fit)["x"], confint.default(fit)["x", ]))
  }
  top <- as.numeric(rank(people$score) > 540)
  expect_equal(metric(result, "slope"), wald(people$score), tolerance = 1e-6)
  expect_equal(metric(result, "or_per_sd"), exp(wald(people$score / sd(people$score))))
  expect_equal(metric(result, "or_top_decile"), exp(wald(top)), tolerance = 1e-6)
})

test_that("AUCs and their differences equal those of pROC, with ties", {
  skip_if_not_installed("pROC")
  people <- outcome_study()
  people$weak <- round(people$weak)
  roc <- function(x) pROC::roc(people$ill, x, direction = "<", quiet = TRUE)
  gap <- function(a, b) {
    test <- pROC::roc.test(roc(a), roc(b), method = "delong")
    difference <- unname(test$estimate[1] - test$estimate[2])
    difference + c(0, -1, 1) * qnorm(0.975) * difference / unname(test$statistic)
  }
  both <- list(weak = scores_of(people, "weak"), good = scores_of(people))
  result <- quietly(pgs_evaluate(both, people, "ill", "age"))
  weak <- result[result$name == "weak", ]
  expect_equal(metric(weak, "auc"), as.numeric(pROC::ci.auc(roc(people$weak)))[c(2, 1, 3)])
  expect_equal(metric(result, "auc_difference"), gap(people$score, people$weak))
  predictor <- function(formula) predict(glm(formula, binomial, people))
  delong <- gap(predictor(ill ~ age + weak), predictor(ill ~ age))
  expect_equal(metric(weak, "auc_gain")[1], delong[1])
  expect_equal(diff(metric(weak, "auc_gain")[-1]), diff(delong[-1]))
  expect_equal(unique(result$name), c("weak", "good", "good - weak"))
})

test_that("the intervals of r2 and of its difference cover the truth", {
  withr::local_seed(2)
  covered <- replicate(200, {
    people <- data.frame(id = 1:300, age = rnorm(300), score = rnorm(300))
    people$weak <- people$score + rnorm(300)
    people$y <- people$score + people$age + sqrt(3) * (rexp(300) - 1)
    both <- list(weak = scores_of(people, "weak"), good = scores_of(people))
    result <- quietly(pgs_evaluate(both, people, "y", "age"))
    result <- result[startsWith(result$metric, "r2"), ]
    result$lower < c(0.1, 0.2, 0.1) & c(0.1, 0.2, 0.1) < result$upper
  })
  expect_true(all(rowMeans(covered) > 0.9 & rowMeans(covered) < 0.99))
})

test_that("liability r2 recovers the simulated value from a sample rich in cases", {
  withr::local_seed(3)
  people <- data.frame(id = 1:400000, score = rnorm(400000, sd = sqrt(0.15)))
  people$ill <- people$score + rnorm(400000, sd = sqrt(0.85)) > qnorm(0.98)
  people <- people[people$ill | runif(400000) < 0.02, ]
  result <- evaluate(people, "ill", prevalence = 0.02)
  expect_equal(metric(result, "r2_liability")[1], 0.15, tolerance = 0.1)
  expect_gt(metric(result, "r2")[1], 0.2)
})

test_that("every coding of a binary outcome gives one result", {
  people <- outcome_study()
  people$ill[1:10] <- NA
  ill <- people$ill
  coded <- function(values, ...) evaluate(transform(people, ill = values), "ill", ...)$estimate
  expected <- coded(ill)
  labels <- c("control", "case")[ill + 1]
  codings <- list(
    ill + 1, ill == 1, factor(ill), labels, factor(labels), replace(ill + 1, 1:10, -9),
    factor(ill, labels = c("well", "sick")), replace(as.character(ill), 1:10, ".")
  )
  for (values in codings) expect_equal(coded(values), expected)
  expect_refusal(coded(replace(ill + 1, 1:10, 0)), "`type = \"binary\"`")
  expect_equal(coded(replace(ill + 1, 1:10, 0), type = "binary"), expected)
  expect_refusal(coded(c("b", "a")[ill + 1]), "`case =`")
  expect_equal(coded(c("b", "a")[ill + 1], case = "a"), expected)
})

test_that("-9 is missing in a quantitative outcome unless it is one value among others", {
  people <- outcome_study()
  used <- function(values) attr(evaluate(cbind(people, y = values), "y"), "people")[["used"]]
  expect_equal(used(replace(people$trait, 1:7, -9)), 593)
  expect_equal(used(replace(10 * scale(people$trait), 1:60, -9)), 540)
  expect_equal(used(round(10 * scale(people$trait))), 600)
})

test_that("people are joined by ID, and the lost are counted", {
  people <- outcome_study()
  scores <- scores_of(people)[-(1:3), ]
  scores$score[1] <- NA
  data <- people[-(5:6), ]
  data$trait[10:13] <- NA
  data$age[20:24] <- NA
  expect_message(
    result <- pgs_evaluate(scores, data[rev(seq_len(nrow(data))), ], "trait", "age"),
    "585 people.*2 not in data, 1 missing score, 4 missing outcome, 5 missing covariate, 3 not sc"
  )
  complete <- na.omit(data[!data$id %in% paste0("p", 1:4), ])
  expect_equal(result$estimate, evaluate(complete, "trait", "age")$estimate)
})

test_that("IDs join as numbers, under other names and from a file", {
  people <- outcome_study()
  expected <- evaluate(people, "trait", c("site", "age"))$estimate
  scores <- data.frame(id = paste0(1:600, "00000"), score = people$score)
  data <- data.frame(IID = 1:600 * 1e5, people[c("trait", "site")])
  ages <- data.frame(id = scores$id, age = people$age)[600:1, ]
  expect_equal(quietly(pgs_evaluate(scores, data, "trait", list("site", ages)))$estimate, expected)
  scores$id <- sprintf("%04d", 1:600)
  file <- withr::local_tempfile(fileext = ".csv")
  write.csv(data.frame(subject = scores$id, people[-1]), file, row.names = FALSE, quote = FALSE)
  expect_equal(quietly(pgs_evaluate(scores, file, "trait", c("site", "age")))$estimate, expected)
})

test_that("a table as a spreadsheet saves it gives the same result", {
  people <- outcome_study()
  file <- withr::local_tempfile(fileext = ".csv")
  table <- capture.output(write.csv2(setNames(people, toupper(names(people))), row.names = FALSE))
  writeLines(c("Measures of the trait;;;;;;", "", table), file, sep = "\r\n")
  expect_equal(
    quietly(pgs_evaluate(scores_of(people), file, "trait", c("site", "age")))$estimate,
    evaluate(people, "trait", c("site", "age"))$estimate
  )
  people$age[3] <- "unknown"
  expect_refusal(evaluate(people, "trait", "age"), "text among its numbers: unknown")
})

test_that("an odds ratio without a bound is NA", {
  people <- outcome_study()
  people$ill[rank(people$score) > 540] <- 1
  result <- evaluate(people, "ill")
  expect_equal(metric(result, "or_top_decile"), rep(NA_real_, 3))
  expect_true(all(metric(result, "or_per_sd") > 1))
})

test_that("bad input is refused with its cause", {
  people <- outcome_study()
  scores <- scores_of(people)
  expect_refusal(pgs_evaluate(people$score, people, "trait"), "`id` and `score`")
  expect_refusal(pgs_evaluate(list(scores, scores), people, "trait"), "name of its own")
  expect_refusal(pgs_evaluate(scores, people[c(1:600, 2), ], "trait"), "more than one row.*p2")
  expect_refusal(pgs_evaluate(scores, transform(people, id = 1:600), "trait"), "share no ID")
  expect_refusal(pgs_evaluate(scores, "absent.tsv", "trait"), "exist")
  expect_refusal(evaluate(people, "height"), "not a column")
  expect_refusal(evaluate(people, "site"), "3 values")
  expect_refusal(evaluate(people, "trait", "score"), "fixed by the covariates")
  expect_refusal(evaluate(people, "trait", "trait"), "also be a covariate")
  expect_refusal(evaluate(people, "trait", prevalence = 0.1), "quantitative")
  expect_refusal(evaluate(people[1:4, ], "trait"), "Too few people")
})

test_that("the result prints on one screen", {
  shown <- capture.output(print(evaluate(outcome_study(), "ill", "age", prevalence = 0.1)))
  expect_match(shown[1], "ill in 600 people")
  expect_lt(length(shown), 15)
})

test_that("people who were in the GWAS are noticed, whatever the outcome's units", {
  withr::local_seed(5)
  cohort <- simulate_cohort(2000, 1500)
  trait <- drop(cohort %*% simulate_effects(cohort, 1, 0.4)) + rnorm(2000, sd = sqrt(0.6))
  people <- data.frame(id = rownames(cohort), small = trait / 100, large = trait * 100)
  train <- 1:1000
  gwas <- cbind(cohort_variants(cohort), n = 1000)
  gwas$beta <- drop(cov(cohort[train, ], trait[train])) / apply(cohort[train, ], 2, var)
  gwas$se <- sd(trait[train]) / sqrt(1000 * apply(cohort[train, ], 2, var))
  weights <- pgs_weights(gwas)
  judge <- function(rows, outcome) {
    quietly(pgs_evaluate(pgs_score(weights, cohort[rows, ], center = TRUE), people, outcome))
  }
  for (outcome in c("small", "large")) {
    expect_warning(judge(train, outcome), "were in the GWAS", class = "pgsbayes_warning")
    expect_warning(judge(-train, outcome), NA)
  }
})

test_that("covariates may come with PLINK's FID and IID", {
  withr::local_seed(1)
  people <- data.frame(id = paste0("p", 1:50), score = rnorm(50), y = rnorm(50), pc = rnorm(50))
  plink <- data.frame(FID = people$id, IID = people$id, pc = people$pc)[50:1, ]
  estimates <- function(covariates) quietly(pgs_evaluate(people, people, "y", covariates))$estimate
  expect_equal(estimates(plink), estimates("pc"))
})

test_that("a label is one category however it was typed", {
  people <- outcome_study()
  people$sex <- rep_len(c("female", "male", "male"), nrow(people))
  people$status <- ifelse(people$ill == 1, "case", "control")
  clean <- evaluate(people, "status", "sex")$estimate
  people$sex[1:2] <- c("FEMALE", "Male.")
  people$status[1:50] <- toupper(people$status[1:50])
  expect_equal(evaluate(people, "status", "sex", case = "case")$estimate, clean)
  people$sex <- rep_len(c("Aa", "aa", "AA"), nrow(people))
  expect_refusal(evaluate(people, "trait", "sex"), "Aa, aa, AA .* factor")
})

test_that("negated labels, far codes, thousands and family IDs give the clean table's result", {
  people <- outcome_study()
  judge <- function(data, outcome, ..., scores = scores_of(people)) {
    quietly(pgs_evaluate(scores, data, outcome, ...))$estimate
  }
  for (labels in list(c("no CAD", "CAD"), c("none", "cancer"))) {
    labelled <- transform(people, ill = factor(labels[ill + 1]))
    expect_equal(judge(labelled, "ill"), judge(people, "ill"))
  }
  expect_message(pgs_evaluate(scores_of(people), labelled, "ill"), "Cases are coded cancer")

  coded <- people
  coded[1:5, c("trait", "ill")] <- list(-999, 9)
  coded$age[6] <- 999
  for (outcome in c("trait", "ill")) {
    expect_equal(judge(coded, outcome, "age"), judge(people[-(1:6), ], outcome, "age"))
  }
  expect_identical(without_far_codes(c(1:8, 9, 99)), c(1:8, 9, NA))
  expect_identical(without_far_codes(c(1, 9, 1)), c(1, 9, 1))

  people$trait <- round(900 + 50 * people$trait)
  for (mark in c(".", ",")) {
    grouped <- sub("^1(...)$", paste0("1", mark, "\\1"), people$trait)
    file <- withr::local_tempfile(lines = c("id;trait", paste0(people$id, ";", grouped)))
    expect_equal(judge(file, "trait"), judge(people, "trait"))
  }

  joined <- transform(scores_of(people), id = paste0("f_", id))
  expect_equal(judge(cbind(FID = "f", people), "trait", scores = joined), judge(people, "trait"))
})

test_that("a variable is cleaned alike by name, in a table, in a file and as a matrix", {
  people <- outcome_study()
  expected <- evaluate(people[-(1:12), ], "ill", c("age", "site"))$estimate
  messy <- people
  messy$age[1:10] <- rep(c(-9, 999), 5)
  messy$site <- replace(messy$site, 11:40, c(".", "", toupper(messy$site[13:40])))
  table <- messy[600:1, c("id", "age", "site")]
  file <- withr::local_tempfile(fileext = ".csv")
  write.csv(table, file, row.names = FALSE)
  ages <- matrix(table$age, dimnames = list(table$id, "age"))
  as_text <- transform(table, age = replace(age, 600, "."))
  for (covariates in list(c("age", "site"), table, as_text, file, list(ages, "site"))) {
    expect_equal(evaluate(messy, "ill", covariates)$estimate, expected)
  }
  table$age[3] <- "unknown"
  expect_refusal(evaluate(people, "ill", table), "\"age\" has text among its numbers")
  expect_refusal(evaluate(people, "ill", data.frame(id = "x", a = 1)), "`covariates` share no ID")
})

test_that("Nagelkerke's R2 and the deciles' odds ratios equal those of glm()", {
  people <- outcome_study(2000)
  result <- evaluate(people, "ill", c("age", "site"))
  nagelkerke <- function(formula) {
    fit <- glm(formula, binomial, people)
    expm1((fit$deviance - fit$null.deviance) / 2000) / expm1(-fit$null.deviance / 2000)
  }
  expect_equal(
    metric(result, "r2_nagelkerke")[1],
    nagelkerke(ill ~ age + site + score) - nagelkerke(ill ~ age + site)
  )
  expect_equal(metric(evaluate(people, "ill"), "r2_nagelkerke")[1], nagelkerke(ill ~ score))
  decile <- ceiling(rank(people$score) / 200)
  people$tenth <- factor(replace(decile, decile %in% 5:6, 0))
  fit <- glm(ill ~ age + site + tenth, binomial, people)
  deciles <- attr(result, "deciles")
  expected <- exp(cbind(coef(fit), confint.default(fit)))[-(1:4), ]
  expect_equal(
    as.matrix(deciles[-(5:6), metric_columns]), expected, ignore_attr = TRUE, tolerance = 1e-3
  )
  expect_equal(deciles$estimate[5:6], c(1, 1))
  expect_equal(deciles$cases, c(tapply(people$ill, decile, sum)), ignore_attr = TRUE)
})

test_that("the interval of auc_gain covers no gain, and a small one", {
  withr::local_seed(6)
  # With normal predictors shifted by d among cases, the AUC is pnorm(|d| / sqrt(2)).
  for (shift in c(0, 0.15)) {
    truth <- pnorm(sqrt((0.8^2 + shift^2) / 2)) - pnorm(0.8 / sqrt(2))
    covered <- replicate(100, {
      ill <- rep(0:1, each = 150)
      people <- data.frame(id = 1:300, ill, age = rnorm(300, 0.8 * ill))
      people$score <- rnorm(300, shift * ill)
      gain <- metric(evaluate(people, "ill", "age"), "auc_gain")
      gain[2] <= truth && truth <= gain[3]
    })
    expect_gt(mean(covered), 0.92)
  }
})

test_that("what is not adjusted is labelled", {
  shown <- capture.output(print(evaluate(outcome_study(), "ill", "age")))
  expect_equal(grep("not adjusted$", shown), grep("^ *auc ", shown))
  expect_output(print(evaluate(outcome_study(), "ill")), "not adjusted")
})

test_that("each stratum gets the result that it would get alone", {
  people <- outcome_study(900)
  people$site[1:5] <- c(NA, NA, "far", "far", "far")
  prevalence <- c(north = 0.1, south = 0.2, west = 0.3, far = 0.1)
  expect_warning(
    result <- evaluate(people, "ill", c("age", "site"), prevalence, by = "site"),
    "\"far\" is left out. Too few"
  )
  expect_equal(unique(result$stratum), c("north", "south", "west"))
  for (site in unique(result$stratum)) {
    alone <- evaluate(people[people$site %in% site, ], "ill", "age", prevalence[[site]])
    expect_equal(result$lower[result$stratum == site], alone$lower)
    deciles <- attr(result, "deciles")
    expect_equal(deciles$upper[deciles$stratum == site], attr(alone, "deciles")$upper)
  }
  expect_equal(
    attr(result, "people")[c("used", "missing_covariate", "in_small_strata")], c(895, 2, 3),
    ignore_attr = TRUE
  )
  expect_refusal(evaluate(people, "ill", by = "age"), "cut\\(\\)")
  expect_refusal(evaluate(people, "ill", prevalence = 1:2 / 10, by = "site"), "named by stratum")
})

timed_study <- function() {
  people <- outcome_study()
  withr::local_seed(7)
  onset <- ceiling(rexp(600, 0.005 * exp(people$score + 0.02 * (people$age - 55))))
  months <- pmin(onset, 120)
  cbind(people, months, event = onset <= 120, exit = people$age + months / 12)
}

test_that("time to event equals coxph() and concordance(), however it is given", {
  skip_if_not_installed("survival")
  people <- timed_study()
  people$onset <- survival::Surv(people$months, people$event)
  people$late <- survival::Surv(people$age, people$exit, people$event)
  for (form in list(list("onset", "months"), list("late", c("age", "exit")))) {
    surv <- people[[form[[1]]]]
    result <- evaluate(people, "event", "site", time = form[[2]])
    expect_equal(evaluate(people, form[[1]], "site")$upper, result$upper)
    cox <- summary(survival::coxph(surv ~ scale(score) + site, people))$conf.int
    expect_equal(metric(result, "hr_per_sd"), unname(cox[1, c(1, 3, 4)]), tolerance = 1e-6)
    concordance <- survival::concordance(surv ~ score, people, reverse = TRUE)
    expect_equal(
      metric(result, "c_index"),
      concordance$concordance + c(0, -1, 1) * qnorm(0.975) * sqrt(concordance$var)
    )
  }
  both <- list(weak = scores_of(people, "weak"), good = scores_of(people))
  fits <- lapply(both, function(set) survival::coxph(people$onset ~ set$score))
  paired <- survival::concordance(fits$weak, fits$good)
  se <- sqrt(sum(vcov(paired) * c(1, -1, -1, 1)))
  expect_equal(
    metric(quietly(pgs_evaluate(both, people, "onset")), "c_index_difference"),
    diff(unname(coef(paired))) + c(0, -1, 1) * qnorm(0.975) * se
  )
})

test_that("times that make no sense are refused, and codes among them are missing", {
  skip_if_not_installed("survival")
  people <- timed_study()
  timed <- function(people, ...) evaluate(people, "event", time = "months", ...)
  expect_equal(
    timed(transform(people, months = replace(months, 1:4, c(-9, ".", 9999, NA))))$estimate,
    timed(people[-(1:4), ])$estimate
  )
  expect_refusal(timed(transform(people, months = months - 30)), "ends before it starts")
  expect_refusal(timed(transform(people, event = rep(0:2, 200))), "whether the event happened")
  expect_refusal(timed(people, prevalence = 0.1), "time to event")
  people$onset <- survival::Surv(people$months, people$event, type = "left")
  expect_refusal(evaluate(people, "onset"), "Surv\\(time, event\\)")
  expect_refusal(evaluate(people, "trait", "onset"), "one number or label")
})

test_that("ratios, strata and events are drawn", {
  skip_if_not_installed("ggplot2")
  skip_if_not_installed("survival")
  people <- timed_study()
  result <- evaluate(people, "ill", "age", by = "site")
  expect_equal(nlevels(drawn(plot(result), 3)$PANEL), 3)
  expect_equal(10^drawn(plot(result, type = "ratios"), 3)$y, attr(result, "deciles")$estimate)
  curves <- drawn(plot(evaluate(people, "event", time = "months")))
  top <- people[rank(people$score) > 540, ]
  expect_equal(max(curves$y[curves$group == 1]), mean(top$event))
  expect_refusal(plot(evaluate(people, "trait"), type = "ratios"), "binary outcome")
})

test_that("changing a result in place changes nothing else", {
  people <- outcome_study()
  kept <- data.table::copy(people)
  result <- quietly(pgs_evaluate(people, people, "ill"))
  columns <- c(result, attr(result, "deciles"), attr(result, "evaluation")$scores, people)
  expect_equal(anyDuplicated(vapply(columns, data.table::address, "")), 0)
  data.table::setorderv(result, "estimate")
  expect_identical(people, kept)
})
