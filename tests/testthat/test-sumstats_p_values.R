gwas_with_hits <- function() {
  freq <- runif(1000, 0.05, 0.95)
  n <- sample(8000:20000, 1000)
  se <- 3 / sqrt(2 * freq * (1 - freq) * n)
  z <- c(runif(20, 9, 30), rnorm(980))
  p <- 2 * pnorm(-abs(z))
  data.frame(id = paste0("rs", 1:1000), ea = "A", beta = z * se, se, p, n, freq)
}

limited <- function(p) {
  list(
    ifelse(p < 1e-16, 0, p), sprintf("%.4f", p), ifelse(p < 1e-4, "<0.0001", p),
    ifelse(p < 1e-8, "< 1e-8", p), pmax(p, 2.2e-16), pmax(p, 1e-4)
  )
}

test_that("p-values at a limit get their SEs from n and the frequency, or are refused", {
  set.seed(1)
  truth <- gwas_with_hits()
  for (p in limited(truth$p)) {
    table <- replace(truth, "p", list(p))
    data.table::fwrite(table[-4], path <- tempfile())
    for (input in list(table[-4], path)) {
      expect_equal(quietly(read_sumstats(input))$se[1:20], truth$se[1:20], tolerance = 1e-3)
      expect_refusal(read_sumstats(input, c(freq = NA)), "p-values given only as 0 or as a limit")
    }
    expect_equal(quietly(read_sumstats(table))$se, truth$se)
    signs <- data.frame(table[c("id", "ea", "p", "n")], direction = sign(truth$beta))
    expect_refusal(read_sumstats(signs), "p-values given only")
  }
})

test_that("rows may be lost at random, but not for their strength", {
  set.seed(2)
  table <- gwas_with_hits()
  without_allele <- function(rows) replace(table, "ea", list(replace(table$ea, rows, NA)))
  expect_equal(nrow(quietly(read_sumstats(without_allele(seq(2, 1000, 3))))), 667)
  expect_refusal(read_sumstats(without_allele(1:15)), "of its signal.*missing allele")
  weights <- data.frame(id = letters, ea = "A", weight = c(9, rep(0.1, 25)), pos = c(-1, 2:26))
  expect_refusal(read_scorefile(weights), "of its signal.*data row 1 ")
})

test_that("a sign, a p-value and n give z", {
  gwas <- sumstats_of("SNP A1 A2 P Direction N", "rs1 A G 0.01 + 9000", "rs2 A G 0.3 - 9000")
  expect_equal(gwas$beta / gwas$se, c(qnorm(0.995), -qnorm(0.85)))
  expect_refusal(sumstats_of("SNP A1 A2 P Direction N", "rs1 A G 0.01 ++- 9000"), "no column")
})

test_that("a row whose p-value belies its z is left out", {
  set.seed(3)
  table <- gwas_with_hits()
  table$se[500] <- table$beta[500]^2 / 1000
  expect_equal(which(statuses(quietly(read_sumstats(table))) != "used"), 500)
})
