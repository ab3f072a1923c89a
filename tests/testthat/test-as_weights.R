dosages <- rbind(ann = c(rs3 = 2, rs1 = 0, rs2 = 1))
weights <- data.frame(id = paste0("rs", 1:3), effect_allele = "A", weight = c(1, 10, 100))
score_with <- function(weights) quietly(pgs_score(weights, dosages))$score

test_that("a data frame with a file's column names is matched by ID, not by order", {
  expect_equal(score_with(weights), 210)
  for (names in list(c("SNP", "effect_allele", "weight"), c("rsID", "A1", "effect_weight"))) {
    expect_equal(score_with(stats::setNames(weights, names)), 210)
  }
  expect_equal(score_with(data.frame(weights[-1], row.names = weights$id)), 210)
  gwas <- data.frame(beta = weights$weight, se = 1, row.names = weights$id)
  expect_equal(score_with(pgs_weights(gwas, prior_normal(Inf))), 210)
})

test_that("weights that name no variant are still paired in order", {
  expect_equal(score_with(weights[-1]), 102)
  expect_equal(score_with(weights[c(1, 1, 2), -1]), 12)
})

test_that("flags that are text count as they do in a file", {
  expect_equal(score_with(cbind(weights, is_dominant = c("False", "False", "True"))), 110)
})

test_that("a fit stands for its weights, in a list and in the writer", {
  gwas <- data.frame(weights[1:2], beta = weights$weight, se = 1, freq = 0.5)
  fit <- quietly(pgs(gwas, dosages, prior_normal(Inf), ld = NULL))
  expect_equal(score_with(list(a = fit, b = weights)), c(99, 210)) # a fit is centred
  expect_equal(score_with(write_scorefile(fit, withr::local_tempfile())), 99)
})

test_that("a GWAS in place of weights is pointed out", {
  gwas <- data.frame(weights[1:2], beta = weights$weight, se = 1)
  expect_refusal(score_with(gwas), "pgs_weights")
  file <- withr::local_tempfile()
  utils::write.csv(gwas, file, row.names = FALSE)
  expect_message(read_scorefile(file), "GWAS estimates, taken as they are")
  expect_refusal(score_with(c(file, file)), "several files")
})

test_that("genotypes in the first place are refused with the right order", {
  study <- function(file) system.file("extdata", file, package = "pgsbayes")
  expect_refusal(pgs_score(study("cohort.bed"), study("score.txt")), "genotypes second")
  expect_refusal(pgs(study("cohort.bed"), study("gwas.tsv.gz")), "genotypes second")
})

test_that("a data frame's model and score columns are heeded under any name that a file's are", {
  weights <- data.frame(id = c("rs1", "rs2"), effect_allele = "A", weight = c(1, 10))
  score <- function(...) {
    quietly(pgs_score(cbind(weights, ...), rbind(ann = c(rs1_A = 1, rs2_A = 2))))$score
  }
  expect_equal(score(Model = c("Recessive", "Dominant")), 10)
  expect_equal(score(mode = c("rec", "dom")), 10)
  expect_equal(score(Is.Dominant = TRUE), 11)
  expect_equal(score(score_id = c("a", "b")), c(1, 20))
  expect_equal(score(gene = c("a", "b"), model = "LASSO"), 21)
})
