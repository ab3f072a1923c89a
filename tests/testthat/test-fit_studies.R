source(system.file("bench", "world.R", package = "pgsbayes"), local = TRUE)
set.seed(1)
world <- simulate_world(6000, chromosomes = 3)
ancestries <- c(EUR = "EUR", AFR = "AFR")
panels <- lapply(ancestries, function(name) {
  ld_reference(world_bed(world, world_people(world, stats::setNames(600, name)), tempfile()))
})
targets <- lapply(ancestries, function(name) world_people(world, stats::setNames(600, name)))
genotypes <- lapply(targets, world_genotypes, world = world)
trait <- world_trait(world, share = 0.02, h2 = 0.02)

draw_gwas <- function(ancestry, n, of = trait, ...) {
  world_drawn_gwas(world, ancestry, of$effects[, ancestry], n, ...)[[1]] # nolint: object_usage.
}
gwas <- list(EUR = draw_gwas("EUR", 1e5), AFR = draw_gwas("AFR", 4e4))
fit <- function(sumstats, ld = panels$EUR, ...) quietly(pgs_weights(sumstats, ld = ld, ...))

score_of <- function(weights, ancestry = "EUR") {
  quietly(pgs_score(weights, cohort_handle(genotypes[[ancestry]])))$score
}
r2 <- function(weights, ancestry = "EUR", of = trait) {
  truth <- world_values(world, targets[[ancestry]], of) # nolint: object_usage.
  drop(cor(score_of(weights, ancestry), truth))^2
}
alone <- fit(gwas$EUR)
together <- fit(gwas, panels)

test_that("a second ancestry helps its own people most, and keeps the variants only it has", {
  expect_gt(r2(together, "AFR"), 1.3 * r2(alone, "AFR"))
  expect_gt(r2(together), 0.99 * r2(alone))
  expect_gt(mean(!together$id %in% gwas$EUR$id), 0.2)
  expect_gt(coef(together)[["correlation_AFR"]], 0.8)
  expect_setequal(variant_log(together)$name, c("EUR", "AFR"))
  expect_output(print(summary(together)), "Correlations of effects")
})

test_that("studies may differ in units, build, allele coding and order", {
  other <- transform(
    gwas$AFR, effect_allele = other_allele, other_allele = effect_allele, beta = -7 * beta,
    se = 7 * se, freq = 1 - freq, pos = pos + 54321L
  )
  recoded <- fit(list(EUR = gwas$EUR, AFR = other[sample(nrow(other)), ]), panels)
  scores <- lapply(list(recoded, together), score_of, "AFR")
  expect_gt(cor(scores[[1]], scores[[2]]), 0.98)
  expect_equal(sd(scores[[1]]), sd(scores[[2]]), tolerance = 0.2)
})

test_that("the study at fault is named", {
  reversed <- list(EUR = gwas$EUR, AFR = transform(gwas$AFR, beta = -beta))
  expect_refusal(fit(reversed, panels), "\"AFR\" run against those of the GWAS \"EUR\"")
  scrambled <- transform(gwas$AFR, beta = beta * sample(c(-1, 1), length(beta), TRUE))
  expect_refusal(fit(list(EUR = gwas$EUR, AFR = scrambled), panels), "\"AFR\".*contradicts the LD")
  expect_refusal(fit(gwas, list(EUR = panels$EUR, AFR = panels$EUR)), "\"AFR\"")
  expect_refusal(fit(list(EUR = gwas$EUR, AFR = gwas$AFR[1:3])), "In the GWAS \"AFR\"")
})

test_that("lists of studies are checked", {
  hits <- gwas$AFR[abs(gwas$AFR$beta) > 2 * gwas$AFR$se, ]
  expect_refusal(fit(list(EUR = gwas$EUR, AFR = hits), panels), "\"AFR\" holds only hits")
  expect_refusal(fit(unname(gwas)), "needs a name")
  expect_refusal(fit(gwas, panels["EUR"]), "must have the names.*AFR")
  expect_refusal(fit(gwas, NULL), "need `ld`")
  expect_refusal(fit(gwas$EUR, related = gwas$EUR), "named list")
  expect_refusal(fit(stats::setNames(rep(gwas, 5), letters[1:10])), "At most 8")
})

test_that("a related trait helps, and an unrelated one does no harm", {
  set.seed(2)
  weak <- draw_gwas("EUR", 2e4)
  kin <- fit(weak, related = list(kin = draw_gwas("EUR", 2e5, world_related(world, trait, 0.8))))
  other <- draw_gwas("EUR", 2e5, world_trait(world, 0.02, 0.02))
  stranger <- fit(weak, related = list(other = other))
  expect_gt(r2(kin), 1.1 * r2(fit(weak)))
  expect_gt(coef(kin)[["correlation_kin"]], 0.5)
  expect_gt(r2(stranger), 0.95 * r2(fit(weak)))
  expect_lt(abs(coef(stranger)[["correlation_other"]]), 0.3)
  expect_equal(summary(kin)$correlations$errors[1, 2], 0, tolerance = 0.1)
})

test_that("studies that share people are not counted twice", {
  set.seed(3)
  parts <- replicate(3, draw_gwas("EUR", 2e4), simplify = FALSE)
  pooled <- function(at) {
    transform(
      parts[[1]], beta = rowMeans(sapply(parts[at], `[[`, "beta")), se = se / sqrt(length(at)),
      n = n * length(at)
    )
  }
  sd <- function(weights) mean(quietly(pgs_score(weights, cohort_handle(genotypes$EUR)))$sd)
  overlapping <- fit(list(first = pooled(1:2), second = pooled(2:3)))
  expect_equal(summary(overlapping)$correlations$errors[1, 2], 0.5, tolerance = 0.2)
  expect_gt(sd(overlapping), 0.95 * sd(fit(pooled(1:3))))
  sparser <- pooled(2:3)[runif(nrow(parts[[1]])) < 0.4, ]
  partly <- fit(list(first = pooled(1:2), second = sparser))
  expect_equal(summary(partly)$correlations$errors[1, 2], 0.5, tolerance = 0.3)
  expect_gt(r2(partly), 0.98 * r2(fit(pooled(1:2))))
  uneven <- pooled(1:3)
  fewer <- runif(nrow(uneven)) < 0.5
  uneven[fewer, ] <- pooled(1:2)[fewer, ]
  expect_gt(r2(fit(list(cohort = parts[[1]], meta = uneven))), 0.97 * r2(fit(uneven)))
  expect_gt(r2(fit(list(few = sparser, all = pooled(2:3)))), 0.97 * r2(fit(pooled(2:3))))
  twice <- fit(list(first = parts[[1]], again = parts[[1]]))
  once <- fit(parts[[1]])
  expect_gt(cor(score_of(twice), score_of(once)), 0.97)
  expect_equal(sd(twice) / sd(once), 1, tolerance = 0.15)
  expect_gt(cor(score_of(fit(parts[[1]], related = list(same = parts[[1]]))), score_of(once)), 0.97)
})

test_that("annotations that matter are found, and decoys are shrunk away", {
  set.seed(4)
  dense <- world_trait(world, share = 0.05, h2 = 0.05)
  strong <- draw_gwas("EUR", 3e5, dense)
  weights <- fit(strong, prior = prior_mixture(world$annotations))
  found <- summary(weights)$enrichment
  expect_gt(found$lower[found$annotation == "conserved"], 1)
  decoys <- found[startsWith(found$annotation, "decoy"), ]
  expect_true(all(decoys$lower < 1 & decoys$upper > 1))
  expect_equal(coef(weights)[found$annotation], found$enrichment, ignore_attr = TRUE)
  unannotated <- fit(strong)
  plain <- r2(unannotated, of = dense)
  expect_gt(r2(weights, of = dense), 0.99 * plain)
  causal <- weights$id %in% world$variants$id[dense$effects[, "EUR"] != 0]
  expect_gt(mean(weights$inclusion[causal]), 1.1 * mean(unannotated$inclusion[causal]))
  partly <- prior_mixture(world$annotations[seq_len(nrow(world$annotations)) %% 4 != 0, ])
  quietly(expect_message(weights <- pgs_weights(strong, partly, panels$EUR), "cover 7"))
  expect_gt(r2(weights, of = dense), 0.99 * plain)
})

test_that("the scale of z is estimated, so that a wrong one costs nothing", {
  for (factor in c(2, 1.25, 0.85)) {
    set.seed(5)
    weights <- fit(transform(gwas$EUR, se = factor * se))
    expect_equal(summary(weights)$studies$z_variance * factor^2, 1, tolerance = 0.15)
    expect_gt(r2(weights), 0.98 * r2(alone))
    expect_equal(mean(weights$post_sd) / mean(alone$post_sd), 1, tolerance = 0.2)
  }
  expect_refusal(fit(transform(gwas$EUR, se = se / 20)), "heritability of .* impossible")
})

test_that("one reversed sign in twenty costs little", {
  for (seed in 1:3) {
    set.seed(seed)
    reversed <- transform(gwas$EUR, beta = ifelse(runif(length(beta)) < 0.05, -beta, beta))
    expect_gt(r2(fit(reversed)), 0.9 * r2(alone))
  }
})

test_that("most of a run of outliers is set aside", {
  set.seed(1)
  runs <- c(outer(1:8, 500 * 1:6, "+"))
  outlying <- transform(gwas$EUR, beta = replace(beta, runs, se[runs] * rnorm(48, sd = 15)))
  expect_gt(mean(variant_log(fit(outlying))$status[runs] == "z_contradicts_panel"), 0.8)
})

test_that("large effects that mask one another are not taken for errors", {
  set.seed(10)
  common <- which(abs(world$freq[, "EUR"] - 0.5) < 0.3)[1:200]
  r <- cor(genotypes$EUR[, common])
  pairs <- which(abs(r) > 0.6 & abs(r) < 0.8 & upper.tri(r), arr.ind = TRUE)
  for (k in sample(nrow(pairs), 3)) {
    masked <- trait
    masked$effects[common[pairs[k, ]], "EUR"] <- c(0.3, -0.25 * sign(r[pairs[k, , drop = FALSE]]))
    expect_gt(r2(fit(draw_gwas("EUR", 1e5, masked)), of = masked), 0.85)
  }
})

test_that("many small effects are not taken for errors", {
  set.seed(9)
  found <- replicate(6, {
    dense <- world_trait(world, share = 0.2, h2 = 0.02, annotated = FALSE)
    summary(fit(draw_gwas("EUR", 3e4, dense)))$studies$z_variance
  })
  expect_equal(mean(found), 1, tolerance = 0.1)
})

test_that("two seeds agree on dense, poorly imputed variants with a small panel", {
  set.seed(6)
  dense <- simulate_world(6000, cm_per_variant = 0.0005, common_in = "EUR")
  effects <- world_trait(dense, share = 0.002, h2 = 0.01)$effects[, "EUR"]
  imputed <- world_drawn_gwas(dense, "EUR", effects, 3e5, imputed = TRUE)[[1]]
  panel <- ld_reference(world_bed(dense, world_people(dense, c(EUR = 500)), tempfile()))
  people <- cohort_handle(world_genotypes(dense, world_people(dense, c(EUR = 500)), imputed = TRUE))
  expect_gt(mean(imputed$info < 0.8), 0.05)
  scores <- replicate(3, quietly(pgs_score(fit(imputed, panel), people))$score)
  expect_gt(min(cor(scores)), 0.99)
})

test_that("a GWAS that was not adjusted for ancestry is adjusted by the panel's axes", {
  set.seed(7)
  people <- world_people(world, c(EUR = 1500, AFR = 1500))
  dosages <- world_genotypes(world, people)
  dosages <- subset_cohort(dosages, variants = apply(dosages, 2, var) > 0.1)
  confounded <- rnorm(3000) + 0.5 * (people$population == "AFR")
  spread <- apply(dosages, 2, var)
  mixed <- data.frame(
    cohort_variants(dosages)[variant_columns], freq = colMeans(dosages) / 2, n = 3000,
    beta = drop(cov(dosages, confounded)) / spread, se = sd(confounded) / sqrt(3000 * spread)
  )
  expect_gt(mean((mixed$beta / mixed$se)^2), 10)
  score <- drop(dosages[, (weights <- fit(mixed, cohort_bed(dosages)))$id] %*% weights$weight)
  expect_lt(abs(diff(tapply(score, people$population, mean))), 0.1)
})

test_that("lost regions are judged by their signal", {
  lacking <- cohort_handle(subset_cohort(genotypes$EUR, variants = world$variants$chr == 1))
  expect_refusal(fit(gwas$EUR, genotypes = lacking), "signal.*all of chromosome 2, 3")
  expect_setequal(fit(gwas$EUR, genotypes = lacking, min_overlap = 0)$chr, "1")
  thinner <- subset_cohort(genotypes$EUR, variants = seq_len(6000) %% 3 == 0)
  expect_s3_class(fit(gwas$EUR, genotypes = cohort_handle(thinner)), "pgs_weights")
})

test_that("`n` and `columns` reach the reader, for all studies or by name", {
  bare <- transform(gwas$EUR, b1 = beta, beta = NULL, n = NULL)
  weights <- fit(bare, n = 1e5, columns = c(beta = "b1"))
  expect_equal(coef(weights)[["heritability"]], coef(alone)[["heritability"]], tolerance = 0.1)
  both <- fit(
    list(EUR = bare, AFR = gwas$AFR), panels, n = c(EUR = 1e5), columns = list(EUR = c(beta = "b1"))
  )
  expect_equal(summary(both)$studies$n, c(1e5, 4e4))
})

test_that("real height fits as two studies, and with annotations", {
  height <- function(file) real_file("sets", "height", file)
  giant <- read.table(height("giant-2014-height-chr22.txt.gz"))[c(2, 5, 6, 8:10)]
  names(giant) <- c("id", "effect_allele", "other_allele", "n", "beta", "se")
  prior <- prior_mixture(real_file("annotations", "chr22.annot.gz"))
  set.seed(8)
  weights <- fit(
    list(ukb = height("ukb-height-chr22.fastgwa.gz"), giant = giant), height("eur-chr22.bed"),
    prior = prior
  )
  expect_gt(coef(weights)[["correlation_giant"]], 0.8)
  expect_lt(abs(summary(weights)$correlations$errors[1, 2]), 0.15)
  expect_null(attr(weights, "ancestries"))
  expect_equal(nrow(summary(weights)$enrichment), 13)
})
