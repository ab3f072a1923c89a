estimates <- function(rows) {
  se <- runif(rows, 0.02, 0.04)
  z <- sample(c(-1, 1), rows, TRUE) * runif(rows, 2, 8)
  data.frame(id = paste0("rs", seq_len(rows)), ea = "A", b = z * se, se, p = 2 * pnorm(-abs(z)))
}

# The effects that each reader finds in a data frame and in its file.
effects_read <- function(table) {
  data.table::fwrite(table, path <- tempfile())
  quietly(list(
    read_sumstats(table)$beta, read_sumstats(path)$beta,
    read_scorefile(table)$weight, read_scorefile(path)$weight
  ))
}

test_that("the tests in a table settle its scale, whatever the column's name or the size", {
  set.seed(1)
  for (rows in c(4, 30, 12000)) {
    for (to_risk in c(FALSE, TRUE)) {
      table <- estimates(rows)
      beta <- if (to_risk) abs(table$b) else table$b
      for (form in list(list(OR = beta), list(beta = exp(beta)), list(OR = exp(beta)))) {
        expect_equal(effects_read(data.frame(table[-3], form)), rep(list(beta), 4))
      }
    }
  }
})

test_that("with no test, values that belie their name are refused", {
  logs <- c(0.05, 0.1, 0.2, 0.27)
  table <- function(...) data.frame(id = letters[1:4], ea = "A", se = 0.05, ...)
  for (read in list(read_sumstats, read_scorefile)) {
    expect_refusal(read(table(beta = exp(logs))), "odds ratios")
    expect_refusal(read(table(OR = logs)), "not seem to have ratios")
    expect_refusal(read(table(OR = logs * c(1, -1))), "not seem to have ratios")
  }
  expect_equal(effects_read(table(OR = exp(logs))), rep(list(logs), 4))
  for (beta in list(logs, c(0.5, 1, 1.5, 2), c(0.2, 0.9, 1.4, 3.1), 1:4)) {
    expect_equal(effects_read(table(beta = beta)), rep(list(beta), 4))
  }
  expect_equal(quietly(read_sumstats(table(OR = c(exp(logs[-4]), -9))))$beta, logs[-4])
  expect_equal(effects_read(table(beta = exp(logs), OR = exp(logs))), rep(list(logs), 4))
})

test_that("a data frame of weights is held to the same rule", {
  weights <- data.frame(id = letters[1:4], effect_allele = "A", weight = c(1.05, 1.1, 0.9, 1.2))
  dosages <- matrix(1, 1, 4, dimnames = list("ann", letters[1:4]))
  score <- function(weights) quietly(pgs_score(weights, dosages))$score
  expect_refusal(score(weights), "odds ratios.*read_scorefile")
  expect_refusal(score(weights[-1]), "odds ratios")
  expect_equal(score(cbind(weights, weight_type = "OR")), sum(log(weights$weight)))
  expect_equal(score(quietly(read_scorefile(weights, c(weight = "weight")))), 4.25)
  logs <- quietly(read_scorefile(weights, c(odds_ratio = "weight")))
  logs$weight <- exp(logs$weight)
  expect_refusal(score(logs), "odds ratios")
})

test_that("columns that point opposite ways are refused", {
  set.seed(2)
  table <- estimates(20)
  expect_refusal(read_sumstats(transform(table, z = -b / se)), "b and z point opposite ways")
  expect_refusal(read_sumstats(transform(table, b = abs(b), z = b / se)), "opposite")
  expect_refusal(read_sumstats(transform(table, direction = ifelse(b > 0, "-", "+"))), "opposite")
  expect_refusal(read_scorefile(transform(table, OR = exp(-b))), "opposite")
  expect_equal(quietly(read_sumstats(transform(table, z = abs(b / se))))$beta, table$b)
})

test_that("SEs that contradict the tests give way to a third column, or are refused", {
  set.seed(3)
  for (rows in c(4, 500)) {
    table <- estimates(rows)
    limits <- with(table, list(L95 = b - qnorm(0.975) * se, U95 = b + qnorm(0.975) * se))
    for (wrong in with(table, list(se / 10, se^2, 3.92 * se))) {
      odd <- replace(table, "se", wrong)
      expect_refusal(read_sumstats(odd), "contradicts itself.*p = NA")
      expect_equal(quietly(read_sumstats(odd, c(se = NA)))$se, table$se)
      expect_equal(quietly(read_sumstats(data.frame(odd, limits)))$se, table$se)
    }
    gwas <- quietly(read_sumstats(transform(table, z = b / se, p = 0.3)))
    expect_columns(gwas, se = table$se)
    expect_null(gwas$log_p)
    controlled <- transform(table, p = 2 * pnorm(-abs(b / se) / sqrt(2)))
    expect_equal(quietly(read_sumstats(controlled))$se, table$se)
    squared <- transform(table[-3:-4], z = (table$b / table$se)^2, n = 99)
    expect_refusal(read_sumstats(squared), "contradicts")
    of_log <- transform(table[-3:-4], OR = exp(3 * table$b), OR_se = 3 * table$se)
    expect_equal(quietly(read_sumstats(of_log))$se, 3 * table$se)
  }
})

test_that("SEs of log odds must suit the sample size", {
  table <- data.frame(id = letters[1:4], ea = "A", OR = c(1.1, 0.9, 1.05, 1.2), eaf = 0.5)
  table <- transform(table, se = 2 / sqrt(0.5 * 8000), n_case = 4000, n_control = 4000)
  expect_equal(quietly(read_sumstats(table))$n, rep(8000, 4))
  for (factor in c(0.1, 10)) {
    expect_refusal(read_sumstats(transform(table, se = factor * se)), "sample size")
  }
  studies <- transform(table[1:5], n = 7, p = 2 * pnorm(-abs(log(OR) / se)))
  expect_columns(quietly(read_sumstats(studies)), se = table$se, n = rep(NA_real_, 4))
})

test_that("an interval settles the scale, and must lie on its effect's side", {
  set.seed(1)
  for (gwas in list(sound_gwas(4), sound_gwas())) {
    beta <- gwas$beta
    logs <- list(L95 = beta - qnorm(0.975) * gwas$se, U95 = beta + qnorm(0.975) * gwas$se)
    for (limits in list(logs, lapply(logs, exp))) {
      expect_columns(frame_of(gwas[1:5], OR = beta, limits), beta = beta, se = gwas$se)
      expect_columns(frame_of(gwas[1:5], BETA = exp(beta), limits), beta = beta, se = gwas$se)
      expect_refusal(frame_of(gwas[1:5], BETA = -beta, limits), "opposite ways")
      expect_refusal(frame_of(gwas[1:5], OR = exp(-beta), limits), "opposite ways")
    }
    limits$L95[1] <- -9
    expect_columns(frame_of(gwas[1:5], BETA = beta, limits), se = gwas$se[-1])
    expect_refusal(frame_of(gwas[c(1:5, 7:8)], OR = exp(5 * beta)), "not the log of OR")
    expect_columns(frame_of(gwas, OR = exp(5 * beta)), beta = beta)
  }
})

test_that("ratios on one chromosome are not taken for logs", {
  set.seed(1)
  weights <- with(sound_gwas(), data.frame(id, chr, ea, weight = ifelse(chr == 3, exp(beta), beta)))
  expect_refusal(read_scorefile(weights), "on chromosome 3")
})
