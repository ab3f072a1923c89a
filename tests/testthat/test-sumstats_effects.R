test_that("every way of stating an estimate gives its beta and SE", {
  set.seed(1)
  se <- runif(200, 0.01, 0.2)
  z <- rnorm(200, sd = 3)
  beta <- z * se
  lower <- beta - qnorm(0.975) * se
  upper <- beta + qnorm(0.975) * se
  p <- 2 * pnorm(-abs(z))
  forms <- list(
    list(OR = exp(beta), SE = se, P = p), list(OR = exp(beta), SE = exp(beta) * se, P = p),
    list(OR = exp(beta), OR_se = exp(beta) * se), list(beta = NA, odds_ratio = exp(beta), se = se),
    list(HR = exp(beta), ci_lower = exp(lower), ci_upper = exp(upper)),
    list(beta = beta, ci_lower = lower, ci_upper = upper), list(beta = beta, z = z),
    list(beta = beta, L95 = exp(lower), U95 = exp(upper)), list(beta = beta, chisq = z^2),
    list(beta = beta, p = p), list(beta = beta, mlogp = -log10(p)), list(z = z, se = se),
    list(beta = beta, "log(P)" = log10(p)), list(beta = beta, se = replace(se, 1:9, NA), p = p)
  )
  for (form in forms) {
    table <- data.frame(id = paste0("rs", 1:200), ea = "A", form, check.names = FALSE)
    path <- tempfile()
    data.table::fwrite(table, path)
    expect_columns(quietly(read_sumstats(table)), beta = beta, se = se)
    expect_columns(quietly(read_sumstats(path)), beta = beta, se = se)
  }
})

test_that("p-values below the range of a double stay exact", {
  p <- c("1e-500", "2.5E-320", "3e-20000", "0.05")
  log_p <- c(-500 * log(10), log(2.5) - 320 * log(10), log(3) - 20000 * log(10), log(0.05))
  gwas <- sumstats_of("id ea beta p", paste0("rs", 1:4, " A 0.1 ", p), "rs5 A 0.1 0")
  expect_equal(gwas$log_p, log_p, tolerance = 1e-14)
  expect_equal(log(2) + pnorm(-0.1 / gwas$se, log.p = TRUE), log_p, tolerance = 1e-12)
  expect_equal(statuses(gwas)[5], "missing_se")
  expect_equal(sumstats_of("id ea beta p mlogp", "rs1 A 0.1 0 500")$se, gwas$se[1])
  expect_equal(sumstats_of("id;ea;beta;p", "rs1;A;0,1;2,5E-320")$se, gwas$se[2])
})

test_that("z and n give back a regression's slope", {
  set.seed(2)
  dosage <- rbinom(20000, 2, 0.3)
  trait <- c(scale(0.2 * dosage + rnorm(20000)))
  fit <- unname(coef(summary(lm(trait ~ dosage)))[2, ])
  table <- data.frame(id = "a", ea = "A", z = fit[3], eaf = mean(dosage) / 2)
  gwas <- quietly(read_sumstats(table, n = 20000))
  expect_columns(gwas, beta = fit[1], se = fit[2], tolerance = 0.01)
  gwas <- quietly(read_sumstats(table[1:3], n = 20000))
  expect_columns(gwas, beta = cor(trait, dosage), per_sd = TRUE, tolerance = 1e-3)
  expect_refusal(read_sumstats(table), "Pass `n =`")
})

test_that("cases and controls give an effective sample size", {
  n_of <- function(header, values, ...) {
    sumstats_of(paste("id ea beta se", header), paste("rs1 A 0.1 0.1", values), ...)$n
  }
  expect_equal(n_of("N N_case N_control", "400 100 300"), 300)
  expect_equal(n_of("N ncase", "400 100"), 300)
  expect_equal(n_of("FRQ_A_100 FRQ_U_300", "0.1 0.1"), 300)
  expect_equal(n_of("Nca Nco Neff_half", "100 300 140"), 280)
  expect_equal(n_of("N N_case N_control", "400 NA NA"), 400)
  expect_equal(n_of("N", "400", n = c(controls = 300, cases = 100)), 300)
  expect_equal(n_of("N", "400", n = 50), 50)
  for (n in list(-1, c(1, 2), "9", NA_real_)) expect_refusal(n_of("N", "4", n = n), "`n` must be")
})

test_that("odds ratios that are labelled beta are refused", {
  set.seed(3)
  ratio <- exp(rnorm(30, sd = 0.1))
  table <- data.frame(id = paste0("rs", 1:30), ea = "A", beta = ratio, se = 0.05)
  expect_refusal(read_sumstats(table), 'odds ratios.*c\\(odds_ratio = "beta"\\)')
  expect_equal(quietly(read_sumstats(table, c(odds_ratio = "beta")))$beta, log(ratio))
  expect_equal(quietly(read_sumstats(table, c(beta = "beta")))$beta, ratio)
  expect_equal(quietly(read_sumstats(transform(table, p = 2 * pnorm(-beta / se))))$beta, ratio)
  expect_equal(quietly(read_sumstats(transform(table, beta = ratio / 10)))$beta, ratio / 10)
  expect_refusal(sumstats_of("id ea beta se p", "rs1 A 3 0.5 0.028"), "odds ratios")
})

test_that("a table with no effect, or nothing to derive an SE from, is refused", {
  expect_refusal(sumstats_of("id ea p", "rs1 A 0.1"), "no column that is known as an effect")
  expect_refusal(sumstats_of("id ea beta", "rs1 A 0.1"), "no standard error.*read_scorefile")
})

test_that("cases and controls are read from names whose underscores were replaced", {
  gwas <- sumstats_of("SNP,A1,Frq A 100,Frq U 300,OR,SE", "rs1,A,0.5,0.1,1.1,0.1")
  expect_columns(gwas, n = 300, freq = 0.2)
})
