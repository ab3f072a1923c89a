set.seed(1)
cohort <- simulate_cohort(400, 300, rho = 0.8, chromosomes = 2)
gwas <- simulate_gwas(cohort, simulate_effects(cohort, 0.1, 0.1), 1e4)
bed <- cohort_bed(cohort)
whole <- quietly(pgs_weights(gwas, ld = bed))
parts <- lapply(split(gwas, gwas$chr), function(part) quietly(pgs_weights(part, ld = bed)))
sd_of <- function(weights) quietly(pgs_score(weights, bed, min_overlap = 0))$sd

test_that("with LD the default prior is the mixture, and its heritability says its scale", {
  expect_output(print(whole), "mixture prior.*trait\\s+as\\s+it\\s+was")
  odds <- transform(gwas, odds_ratio = exp(5 * beta), se = 5 * se, beta = NULL)
  expect_output(print(quietly(pgs_weights(odds, ld = bed))), "observed\\s+scale")
  counted <- quietly(pgs_weights(odds, ld = bed, n = c(cases = 500, controls = 5000)))
  expect_output(print(counted), "sample\\s+of\\s+half\\s+cases")
})

test_that("one fit's rows keep its record when split and joined, or merged", {
  rejoined <- do.call(rbind, rev(split(whole, whole$chr)))
  merged <- merge(whole, data.frame(id = gwas$id, gene = "a"))
  label <- "a"
  added <- list(transform(whole, gene = label), cbind(gene = label, whole))
  for (weights in c(list(rejoined, merged), added)) {
    expect_identical(coef(weights), coef(whole))
    expect_equal(sd_of(weights), sd_of(whole))
  }
})

test_that("separate fits lose their priors and logs, and add up their errors", {
  joined <- do.call(rbind, parts)
  expect_null(coef(joined))
  expect_refusal(variant_log(joined), "no variant log")
  expect_equal(sd_of(joined), sqrt(sd_of(parts[[1]])^2 + sd_of(parts[[2]])^2), tolerance = 0.05)
  in_turn <- Reduce(rbind, list(parts[[1]][1:9, ], parts[[2]], parts[[1]][-(1:9), ]))
  expect_equal(sd_of(subset(in_turn, se > 0)), sd_of(joined))
  expect_output(print(summary(joined)), "Joint weights for 300 variants, from separate fits")
})

test_that("separate fits of several ancestries keep each one's weights", {
  path <- function(file) system.file("extdata", file, package = "pgsbayes")
  studies <- quietly(lapply(c(A = path("gwas.tsv.gz"), B = path("gwas_b.tsv.gz")), read_sumstats))
  fits <- lapply(1:2, function(chr) {
    quietly(pgs_weights(lapply(studies, \(x) x[x$chr == chr, ]), ld = path("diverse.bed")))
  })
  joined <- do.call(rbind, fits)
  of_b <- function(weights) ancestry_weights(weights)$B$weight
  expect_identical(of_b(joined), c(of_b(fits[[1]]), of_b(fits[[2]])))
  score <- function(weights) quietly(pgs_score(weights, path("diverse.bed")))
  expect_gt(cor(score(joined)$score, score(fits[[1]])$score + score(fits[[2]])$score), 0.99)
  expect_false(anyNA(score(joined)$sd))
})

test_that("chosen columns are returned and printed, and joint SDs stay marked", {
  expect_named(whole[c("weight", "post_sd")], c("weight", "post_sd"))
  expect_output(print(whole[c("id", "effect_allele", "weight", "freq")]), "weight +freq")
  expect_output(print(cbind(whole, gene = "a")), "post_sd +gene")
  chosen <- c("id", "effect_allele", "weight", "post_sd")
  file <- withr::local_tempfile()
  write.csv(whole[chosen], file, row.names = FALSE)
  expect_true(all(is.na(sd_of(file))))
  skip_if_not_installed("dplyr")
  selected <- dplyr::select(whole, dplyr::all_of(chosen))
  expect_named(selected, chosen)
  expect_true(all(is.na(sd_of(selected))))
})

test_that("dplyr keeps the record only for a fit's own rows", {
  skip_if_not_installed("dplyr")
  sorted <- dplyr::mutate(dplyr::arrange(whole, weight), gene = "a")
  expect_equal(sd_of(dplyr::filter(sorted, se > 0)), sd_of(whole))
  expect_equal(sd_of(dplyr::bind_rows(split(whole, whole$chr))), sd_of(whole))
  for (changed in list(dplyr::bind_rows(parts), dplyr::mutate(whole, weight = 2 * weight))) {
    expect_null(coef(changed))
    expect_true(all(is.na(sd_of(changed))))
  }
})

test_that("the objects of the first release open and work", {
  file <- real_file("..", "released", "8c9442a", "objects.rds")
  skip_if_not(file.exists(file))
  stored <- readRDS(file)
  expect_output(print(summary(stored$fit)), "Joint weights for 300 variants")
  expect_true(with(pgs_diagnose(stored$fit), passed[check == "chains"]))
  again <- quietly(pgs_score(stored$fit, stored$genotypes))
  expect_gt(cor(again$score, stored$fit$scores$score), 0.9999)
  expect_false(anyNA(again$sd))
  exact <- pgs_weights(stored$sumstats, prior_normal(tau = 0.02), stored$ld_matrix)
  expect_equal(exact$weight, stored$expected$exact)
  refitted <- quietly(pgs(stored$sumstats, stored$genotypes, ld = stored$ld_panel))
  expect_gt(cor(refitted$scores$score, stored$fit$scores$score), 0.97)
})
