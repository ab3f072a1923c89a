skip_if_not_installed("ggplot2", "3.4.0")

plotted_gwas <- function(variants = 2000, seed = 1) {
  withr::local_seed(seed)
  se <- runif(variants, 0.01, 0.03)
  data.frame(
    id = paste0("rs", seq_len(variants)), chr = sample(c("X", "10", "2"), variants, TRUE),
    pos = sample(1e8, variants), effect_allele = "A", other_allele = "G",
    beta = rnorm(variants, sd = sqrt(0.02^2 + se^2)), se = se
  )
}

test_that("estimates are plotted against their weights", {
  weights <- pgs_weights(plotted_gwas())
  points <- drawn(plot(weights), 2)
  expect_equal(points[c("x", "y")], data.frame(x = weights$beta, y = weights$weight))
})

test_that("chromosomes follow one another in their natural order", {
  weights <- pgs_weights(plotted_gwas())
  points <- drawn(plot(weights, "genome"))
  expect_equal(order(points$x), order(match(weights$chr, c("2", "10", "X")), weights$pos))
  expect_match(plot(weights[weights$chr == "2", ], "genome")$labels$x, "chromosome 2")
  expect_refusal(plot(pgs_weights(plotted_gwas()[c("beta", "se")]), "genome"), "`chr` and `pos`")
})

test_that("the prior's curve follows the bars, also for a table of hits", {
  gwas <- plotted_gwas(20000)
  for (rows in list(TRUE, abs(gwas$beta / gwas$se) > 2)) {
    figure <- plot(quietly(pgs_weights(gwas[rows, ])), "prior")
    bars <- figure$data[figure$data$count > 300, ]
    curve <- drawn(figure, 2)
    curve <- curve[curve$group == 2, ]
    expect_equal(10^approx(curve$x, curve$y, bars$z)$y, bars$count, tolerance = 0.08)
  }
  expect_refusal(plot(pgs_threshold(gwas, 0.01), "prior"), "no prior")
})

test_that("every variant's fate is counted", {
  gwas <- plotted_gwas()
  gwas$beta[1:30] <- NA
  expect_equal(drawn(plot(quietly(pgs_weights(gwas)), "variants"))$x, c(1970, 30))
})

test_that("hidden points are left out, and outliers never", {
  withr::local_seed(1)
  x <- c(rnorm(200000), 50)
  rows <- visible_rows(x, c(rnorm(200000), NA))
  expect_lt(length(rows), 60000)
  expect_true(which.min(x) %in% rows)
  expect_true(200001 %in% visible_rows(x, x))
})
