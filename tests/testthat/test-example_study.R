study <- function(file) system.file("extdata", file, package = "pgsbayes")

test_that("the example study's true effects give its genetic values", {
  outcomes <- read.delim(study("outcomes.tsv"))
  scores <- quietly(pgs_score(read.delim(study("effects.tsv")), study("cohort.bed")))
  expect_identical(scores$id, outcomes$id)
  called <- scores$n_missing == 0
  expect_gt(sum(called), 800)
  expect_lt(sd(scores$score[called] - outcomes$genetic_value[called]), 1e-4)
})

test_that("the example GWAS and score match the cohort and predict its trait", {
  match <- quietly(match_alleles(read_sumstats(study("gwas.tsv.gz")), study("cohort.bed")))
  expect_identical(sum(variant_log(match)$used), 3000L)
  scores <- quietly(pgs_score(study("score.txt"), study("cohort.bed")))
  expect_gt(cor(scores$score, read.delim(study("outcomes.tsv"))$genetic_value), 0.6)
})
