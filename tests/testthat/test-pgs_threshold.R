clumping_study <- function(missing = 0, seed = 1) {
  withr::local_seed(seed)
  freq <- pmax(rbeta(600, 1, 2), 0.01)
  cohort <- simulate_cohort(301, 600, rho = 0.95, chromosomes = 3, freq = freq)
  gwas <- data.frame(cohort_variants(cohort), beta = rnorm(600, sd = 0.02), se = 0.01)
  cohort[runif(length(cohort)) < missing * (col(cohort) %% 2)] <- NA
  list(cohort = cohort, gwas = gwas)
}

leads <- function(...) with(quietly(pgs_threshold(...)), id[kappa == 1])

test_that("clumps are led by PLINK's index variants, with and without missing calls", {
  for (missing in c(0, 0.1)) {
    study <- clumping_study(missing)
    prefix <- file.path(withr::local_tempdir(), "panel")
    bed <- cohort_bed(study$cohort, prefix)
    p <- data.frame(SNP = study$gwas$id, P = 2 * pnorm(-abs(study$gwas$beta / study$gwas$se)))
    write.table(p, paste0(prefix, ".p"), quote = FALSE, row.names = FALSE)
    for (rule in list(c(1, 0.1, 250), c(0.05, 0.5, 250), c(0.5, 0.02, 45))) {
      run_tool(
        "plink1.9", "--bfile", prefix, "--clump", paste0(prefix, ".p"), "--clump-p1", rule[1],
        "--clump-r2", rule[2], "--clump-kb", rule[3], "--memory", 500, "--out", prefix
      )
      expected <- read.table(paste0(prefix, ".clumped"), header = TRUE)$SNP
      for_each_simd(function() {
        found <- leads(study$gwas, rule[1], bed, r2 = rule[2], window = 1000 * rule[3])
        expect_setequal(found, expected)
      })
    }
  }
})

test_that("a correlation matrix is clumped greedily, in whatever order the rows come", {
  study <- clumping_study()
  r <- cor(study$cohort[, 1:200])
  gwas <- study$gwas[1:200, ]
  expected <- integer()
  for (j in order(-abs(gwas$beta))) {
    if (!any(r[j, expected]^2 >= 0.2 & abs(expected - j) <= 25)) expected <- c(expected, j)
  }
  expect_setequal(leads(gwas[200:1, ], 1, r, r2 = 0.2), gwas$id[expected])
  expect_setequal(leads(gwas, 1, unname(r), r2 = 0.2), gwas$id[expected])
})

test_that("a reference gives nearly the clumps of its genotypes", {
  study <- clumping_study()
  panel <- cohort_handle(study$cohort)
  both <- lapply(list(panel, ld_reference(panel)), function(ld) leads(study$gwas, 0.05, ld))
  expect_gt(length(do.call(intersect, both)), 0.7 * length(do.call(union, both)))
})

test_that("kept estimates stay as they are, and hits that the panel lacks are logged", {
  study <- clumping_study()
  study$gwas$beta[1:2] <- c(0.2, 0)
  panel <- cohort_handle(subset_cohort(study$cohort, variants = -(1:2)))
  expect_message(weights <- pgs_threshold(study$gwas, 0.01, panel), "1 not in panel")
  expect_equal(variant_log(weights)$status[1:2], c("not_in_panel", "used"))
  expect_equal(weights$weight, weights$kappa * study$gwas$beta[-1])
  expect_length(leads(study$gwas[-1, ], 1e-300, panel), 0)
  elsewhere <- transform(study$gwas, id = paste0(id, "x"), pos = pos + 1L)
  expect_refusal(pgs_threshold(elsewhere, 0.01, panel), "has only 0 of")
  expect_refusal(pgs_threshold(study$gwas, 0.01, r2 = 0.5), "needs `ld`")
  expect_refusal(pgs_threshold(study$gwas, 0.01, panel, window = 250), "base pairs")
})
