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

test_that("each ancestry's true effects give its genetic values, and correlate at 0.9", {
  people <- read.delim(study("diverse.tsv"))
  effects <- list(A = read.delim(study("effects.tsv")), B = read.delim(study("effects_b.tsv")))
  expect_identical(effects$A[1:3], effects$B[1:3])
  expect_equal(cor(effects$A$weight, effects$B$weight), 0.9, tolerance = 0.01)
  for (ancestry in names(effects)) {
    scores <- quietly(pgs_score(effects[[ancestry]], study("diverse.bed")))
    expect_identical(scores$id, people$id)
    expect_lt(sd((scores$score - people$genetic_value)[people$ancestry == ancestry]), 1e-4)
  }
})

test_that("the second GWAS predicts its own ancestry", {
  gwas <- quietly(read_sumstats(study("gwas_b.tsv.gz")))
  expect_identical(nrow(gwas), 3000L)
  scores <- quietly(pgs_score(pgs_threshold(gwas, 1e-3), study("diverse.bed")))
  people <- read.delim(study("diverse.tsv"))
  of_b <- people$ancestry == "B"
  expect_gt(cor(scores$score[of_b], people$genetic_value[of_b]), 0.5)
})

test_that("two of the example's annotations tell of the causal variants", {
  gwas <- quietly(read_sumstats(study("gwas.tsv.gz")))
  matched <- match_annotations(study("annotations.tsv.gz"), gwas)
  causal <- gwas$id %in% read.delim(study("effects.tsv"))$id
  z <- apply(matched$values, 1, function(x) cor(as.integer(x), causal)) * sqrt(3000)
  expect_identical(matched$annotations$name[abs(z) > 3], c("coding", "conservation"))
})
