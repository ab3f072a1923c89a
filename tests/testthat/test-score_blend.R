study <- function(file) system.file("extdata", file, package = "pgsbayes")
diverse <- study("diverse.bed")
people <- read.delim(study("diverse.tsv"))
set.seed(1)
gwas <- list(A = study("gwas.tsv.gz"), B = study("gwas_b.tsv.gz"))
both <- quietly(pgs_weights(gwas, ld = diverse))
score <- function(...) quietly(pgs_score(...))
blended <- score(both, diverse)

test_that("each person gets their own ancestry's weights, or a blend, about one centre", {
  each <- ancestry_weights(both)
  expect_named(each, c("A", "B"))
  plain <- lapply(each, \(own) data.frame(unclass(own)[c(variant_columns, "weight")]))
  sums <- matrix(score(plain, diverse, center = TRUE, freq = both$freq)$score, ncol = 2)
  expected <- (1 - people$share_b) * sums[, 1] + people$share_b * sums[, 2]
  expect_lt(sd(blended$score - expected), 0.25 * sd(sums[, 1] - sums[, 2]))
  last <- nrow(people)
  reversed <- both[rev(seq_len(nrow(both))), ]
  alone <- score(reversed, open_genotypes(diverse, people = people$id[last]))
  expect_equal(unlist(alone[-1]), unlist(blended[last, -1]))
  # Weights that were changed no longer go with the other ancestries'.
  both$weight <- 2 * both$weight
  expect_equal(score(both, diverse)$score, 2 * sums[, 1])
})

test_that("a diverse cohort gets intervals that hold in each ancestry, from one GWAS or two", {
  one <- score(quietly(pgs_weights(study("gwas.tsv.gz"), ld = study("cohort.bed"))), diverse)
  for (scores in list(one, blended)) {
    error <- people$genetic_value - scores$score
    error <- error - ave(error, people$ancestry)
    expect_gt(min(tapply(abs(error) < 1.96 * scores$sd, people$ancestry, mean)), 0.87)
    real <- by(cbind(scores$score, people$genetic_value), people$ancestry, \(x) cor(x)[1, 2]^2)
    expect_lt(max(abs(tapply(scores$reliability, people$ancestry, mean) - real)), 0.15)
  }
})

test_that("an admixed person's error has the variance between their ancestries' values", {
  draws <- replicate(2, matrix(rnorm(30), 3), simplify = FALSE)
  sums <- Map(list, score = c(main = 1, 3), variance = 0, draws = draws)
  share <- c(0, 0.3, 1)
  gap <- rowMeans((2 + draws[[2]] - draws[[1]])^2)
  expect_equal(blend_sums(sums, cbind(1 - share, share))$variance, share * (1 - share) * gap)
})

test_that("the ancestries survive a scoring file, alone or in a list, and another build", {
  file <- withr::local_tempfile(fileext = ".txt")
  numbers <- function(scores) unlist(scores[c("score", "sd", "reliability")])
  back <- function(...) quietly(read_scorefile(write_scorefile(..., file = file)))
  whole <- back(both, draws = TRUE)
  expect_equal(numbers(score(whole, diverse)), numbers(blended), tolerance = 1e-4)
  expect_named(ancestry_weights(back(back(both))), c("A", "B"))
  listed <- back(list(x = both, y = ancestry_weights(both)$B))
  expect_named(listed, c("x", "y"))
  expect_equal(score(listed$x, diverse)$score, blended$score, tolerance = 1e-6)

  chain <- sprintf("chain 1 chr%1$d %2$d + 0 %2$d chr%1$d %2$d - 0 %2$d %1$d", 1:4, 999000000L)
  writeLines(rbind(chain, "999000000", ""), file)
  expect_equal(numbers(score(quietly(lift_over(both, file)), diverse)), numbers(blended))
})
