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
  expect_refusal(plot(pgs_threshold(gwas, 0.01), "prior"), "none to plot")
})

test_that("the prior's curves do not depend on the decimal mark", {
  curves <- function() ggplot2::layer_data(plot(diverse_fit(), "prior"), 2)$y
  expect_identical(withr::with_options(list(OutDec = ","), curves()), curves())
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

test_that("a fit of several studies plots the first one's estimates, and each one's variants", {
  fit <- diverse_fit()
  log <- variant_log(fit)
  first <- fit$weights[fit$weights$id %in% log$id[log$used & log$name == "A"], ]
  expect_lt(nrow(first), nrow(fit$weights))
  expect_equal(drawn(plot(fit, "shrinkage"), 2)$x, first$beta)
  expect_equal(sum(plot(fit, "prior")$data$count), nrow(first))
  points <- drawn(plot(fit, "genome"))
  expect_equal(points$y[points$PANEL == 2], ancestry_weights(fit)[[2]]$weight)
  bars <- drawn(plot(fit, "variants"))
  expect_equal(c(rowsum(bars$x, bars$PANEL)), as.vector(table(log$name)[unique(log$name)]))
  expect_refusal(plot(fit$weights[!fit$weights$id %in% first$id, ]), "first GWAS")
})

test_that("each study is drawn, with both matrices of correlations", {
  fit <- diverse_fit()
  about <- summary(fit)
  labels <- drawn(plot(fit, "studies"), 2)
  expect_equal(labels$label[labels$PANEL == 1], c(" 12,000", " 4,000", " 20,000"))
  expect_equal(as.numeric(labels$label[labels$PANEL == 2]), signif(about$studies$heritability, 2))
  cells <- drawn(plot(fit$weights, "studies"), 4)
  expect_equal(as.numeric(cells$label), round(unlist(about$correlations, use.names = FALSE), 2))
  expect_refusal(plot(pgs_weights(plotted_gwas()), "studies"), "`ld`")
})

test_that("enrichments are drawn on a log axis, and the strongest of many in two columns", {
  enrichment <- summary(diverse_fit())$enrichment
  enrichment <- enrichment[order(-enrichment$enrichment), ]
  ranges <- drawn(plot(diverse_fit(), "enrichment"), 2)
  expect_equal(10^ranges[c("x", "xmin", "xmax")], enrichment[c("enrichment", "lower", "upper")],
    ignore_attr = TRUE
  )
  factor <- exp(seq(-1, 2, length.out = 150))
  many <- data.frame(
    annotation = paste0("a", 1:150), binary = TRUE, enrichment = factor, lower = factor / 2,
    upper = factor * 2
  )
  points <- drawn(plot_enrichment(many), 3)
  expect_equal(as.vector(table(points$PANEL)), c(50, 50))
  expect_equal(10^range(points$x), range(factor))
  expect_refusal(plot(pgs_weights(plotted_gwas()), "enrichment"), "annotations = ")
})
