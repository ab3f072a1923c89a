# The fit is judged on this simulation, so what it claims is checked here.
source(system.file("bench", "world.R", package = "pgsbayes"), local = TRUE)
set.seed(13)
world <- simulate_world(800)
trait <- world_trait(world, share = 0.05, h2 = 0.2)

test_that("a simulated GWAS and genetic values are those of the people's genotypes", {
  people <- world_people(world, c(EUR = 3000))
  genotypes <- world_genotypes(world, people)
  values <- world_values(world, people, trait)
  expect_lt(sd(values - genotypes %*% trait$effects[, "EUR"]), 1e-10)
  expect_equal(var(values), 0.2, tolerance = 0.1)
  outcome <- replace(world_outcomes(world, people, trait), 1:500, NA)
  for (imputed in c(FALSE, TRUE)) {
    gwas <- world_gwas(world, people, outcome, imputed)
    dosages <- world_genotypes(world, people, imputed)[-(1:500), gwas$id]
    expect_equal(gwas$freq, unname(colMeans(dosages)) / 2)
    r <- as.vector(cor(dosages, outcome[-(1:500)]))
    expect_equal(gwas$beta / gwas$se, r * sqrt(2498 / (1 - r^2)), tolerance = 0.02)
  }
  accuracy <- colSums(scale(dosages) * scale(genotypes[-(1:500), gwas$id])) / 2499
  expect_equal(gwas$info, unname(accuracy^2), tolerance = 0.02)
  expect_gt(mean(gwas$info < 0.8), 0.05)
})

test_that("a GWAS that is drawn from the LD has the mean and correlations of one of people", {
  people <- world_people(world, c(AFR = 5000))
  drawn <- world_drawn_gwas(world, "AFR", trait$effects[, rep("AFR", 200)], 5000, imputed = TRUE)
  z <- sapply(drawn, function(gwas) gwas$beta / gwas$se)
  dosages <- world_genotypes(world, people, imputed = TRUE)[, drawn[[1]]$id]
  expected <- sqrt(5000) * cov(dosages, world_values(world, people, trait)) / apply(dosages, 2, sd)
  expect_equal(unname(rowMeans(z)), as.vector(expected), tolerance = 0.2)
  expect_equal(mean(apply(z, 1, var)), 1, tolerance = 0.05)
  expect_lt(sd(cor(t(z[1:200, ])) - cor(dosages[, 1:200])), 0.08)
})

test_that("the ancestries differ as people's do, and the admixed lie between", {
  f <- world$freq
  fst <- sum((f[, 1] - f[, 3])^2) / sum(f[, 1] * (1 - f[, 3]) + f[, 3] * (1 - f[, 1]))
  expect_true(fst > 0.05 && fst < 0.25)
  mixed <- world_people(world, c(MIX = 1001))
  freq <- colMeans(world_genotypes(world, mixed)) / 2
  expect_equal(unname(coef(lm(freq ~ 0 + f))), c(0.5, 0, 0.5), tolerance = 0.1)
  ones <- data.frame(world$variants[c("id", "effect_allele", "other_allele")], weight = 1)
  scores <- quietly(pgs_score(ones, world_bed(world, mixed), center = FALSE))
  expect_equal(scores$score, unname(rowSums(world_genotypes(world, mixed))))
})

test_that("a repeated genome's files belong together", {
  folder <- write_genome(
    withr::local_tempdir(), 1, 11000, 3, causal = 100, annotations = 8, studied = c(EUR = 1e6),
    people = c(EUR = 200, AFR = 40)
  )
  gwas <- quietly(read_sumstats(file.path(folder, "EUR.tsv")))
  scores <- quietly(pgs_score(pgs_threshold(gwas, 1e-8), file.path(folder, "panel.bed")))
  expect_gt(cor(scores$score, read.delim(file.path(folder, "truth.tsv"))$value), 0.7)
  expect_true(all(quietly(match_annotations(file.path(folder, "annotations.txt"), gwas))$known))
})
