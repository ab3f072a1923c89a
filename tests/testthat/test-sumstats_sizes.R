test_that("an effective size that the counts and SEs show to be a half is doubled", {
  n_of <- function(stated, true) {
    row <- sprintf("rs1 A 0.5 0.01 %f 50000 50000 %d", 2 / sqrt(0.5 * true), stated)
    sumstats_of("ID A1 FCON BETA SE NCAS NCON NEFF", row)$n
  }
  expect_equal(c(n_of(46000, 92000), n_of(46000, 46000), n_of(92000, 92000)), c(92, 46, 92) * 1000)
})

test_that("the trait's scale and counts are recorded, and travel with the table", {
  trait <- function(header, row, ...) {
    attr(sumstats_of(paste("id", header), paste("rs1 A", row), ...), "trait")
  }
  expect_equal(trait("ea OR se ncase ncontrol", "1.1 0.1 100 300"), new_trait("log_odds", 100, 300))
  expect_equal(trait("ea beta se", "0.1 0.1"), new_trait())
  expect_equal(trait("ea beta se odds_ratio", "0.1 0.1 NA"), new_trait())
  expect_equal(trait("ea HR se", "1.1 0.1")$scale, "log_hazard")
  expect_equal(trait("ea x se", "1.1 0.1", columns = c(hazard_ratio = "x"))$scale, "log_hazard")
  expect_equal(trait("ea logOR se", "0.1 0.1")$scale, "log_odds")
  expect_equal(trait("A1 OBS_CT BETA SE T_STAT", "99 0.1 0.1 1")$scale, "linear")
  counts <- c(controls = 9000, cases = 1000)
  logistic <- trait("ea beta se eaf", "0.1 0.047 0.5", n = counts)
  expect_equal(logistic, new_trait("log_odds", 1000, 9000))
  expect_equal(trait("ea beta se eaf", "0.01 0.0042 0.5", n = counts)$scale, "linear")
  gwas <- sumstats_of("id ea OR se info", "rs1 A 1.1 0.1 0.9")
  expect_equal(attr(as_sumstats(gwas), "trait")$scale, "log_odds")
  expect_equal(gwas$info, 0.9)
})

test_that("more cases than people is refused", {
  expect_refusal(sumstats_of("SNP EA b se N N_cases", "rs1 A 0.1 0.1 500 900"), "larger than N")
})
