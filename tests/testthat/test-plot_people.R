skip_if_not_installed("ggplot2", "3.4.0")

plotted_scores <- function(people, stacked = FALSE) {
  withr::local_seed(1)
  cohort <- simulate_cohort(people, 9)
  gwas <- cbind(cohort_variants(cohort), beta = rnorm(9, sd = 0.1), se = 0.05)
  weights <- pgs_weights(gwas, prior_normal(0.1))
  if (stacked) weights <- list(shrunk = weights, hard = pgs_threshold(gwas, 0.5))
  quietly(pgs_score(weights, cohort, center = TRUE))
}

test_that("the histogram holds everyone, score by score", {
  expect_equal(sum(drawn(plot(plotted_scores(300)))$count), 300)
  bars <- drawn(plot(plotted_scores(300, stacked = TRUE)))
  expect_equal(as.vector(tapply(bars$count, bars$PANEL, sum)), c(300, 300))
})

test_that("people are ranked with their intervals, and named only when few", {
  scores <- plotted_scores(12)
  figure <- plot(scores, "ranked")
  expect_equal(drawn(figure)$ymin, scores$lower[order(scores$score)])
  expect_equal(ggplot2::layer_scales(figure)$x$get_labels(), scores$id[order(scores$score)])
  unnamed <- ggplot2::layer_scales(plot(scores, "ranked", labels = FALSE))$x$get_labels()
  expect_false(any(scores$id %in% unnamed))
  expect_equal(nrow(drawn(plot(plotted_scores(1), "ranked"))), 1)
})

test_that("a large cohort's ranking keeps both extremes", {
  ranks <- pgs_standardize(plotted_scores(1000))
  points <- drawn(plot(ranks), 2)
  expect_equal(nrow(points), 150)
  expect_equal(range(points$y), range(ranks$z))
})

test_that("scores without intervals are ranked too", {
  scores <- plotted_scores(50, stacked = TRUE)
  expect_equal(nrow(drawn(plot(scores, "ranked"), 2)), 100)
  expect_equal(nrow(drawn(plot(scores[51:100, ], "ranked"), 2)), 50)
})

test_that("the outcome is averaged within quantiles of the score", {
  people <- withr::with_seed(1, data.frame(id = 1:1000, score = rnorm(1000), noise = rnorm(1000)))
  people$y <- people$score + people$noise
  people$ill <- people$y > 1
  decile <- ceiling(rank(people$score) / 100)
  for (outcome in c("y", "ill")) {
    points <- drawn(plot(quietly(pgs_evaluate(people, people, outcome))), 2)
    expect_equal(points$y, as.vector(tapply(people[[outcome]], decile, mean)))
    expect_true(all(points$ymin <= points$y & points$y < points$ymax))
  }
})

test_that("components are drawn over their reference panel's", {
  cohort <- mixed_cohort()
  pcs <- ancestry_pcs(open_cohort(cohort, 1:10), open_cohort(cohort, 11:300), k = 3)
  expect_equal(drawn(plot(pcs, c(1, 3)))$y, c(attr(pcs, "reference")$PC3, pcs$PC3))
  expect_refusal(plot(pcs, 3:4), "`components`")
})
