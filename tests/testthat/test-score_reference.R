mixed <- mixed_cohort(people = 420, variants = 2400, groups = 3)
noise <- withr::with_seed(1, rnorm(2400))
weights <- cbind(mixed$variants, weight = noise + 0.5 * ancestry_shift(mixed))
panel <- open_cohort(mixed, 1:390)
score <- function(...) quietly(pgs_score(..., reference = panel))

# Each of `people` among the panel's people of their own population, by plain sums over `rows`.
z_among_own <- function(people, rows = TRUE) {
  sums <- c(mixed$calls[, rows] %*% weights$weight[rows])
  own <- function(statistic) tapply(sums[1:390], mixed$group[1:390], statistic)[mixed$group[people]]
  unname((sums[people] - own(mean)) / own(sd))
}

test_that("a person scored alone is centred on the panel, and ranked among their like", {
  batches <- lapply(391:396, \(person) score(weights, open_cohort(mixed, person)))
  alone <- do.call(rbind, batches)
  centred <- sweep(mixed$calls[391:396, ], 2, colMeans(mixed$calls[1:390, ]))
  expect_equal(alone$score, c(centred %*% weights$weight))
  expect_output(print(alone), "centred on the reference panel")
  ranks <- pgs_standardize(alone)
  expect_lt(max(abs(ranks$z - z_among_own(391:396))), 0.5)
  expect_equal(ranks$z, pgs_standardize(score(weights, open_cohort(mixed, 391:396)))$z)
  saved <- unserialize(serialize(batches[[2]], NULL))
  expect_equal(pgs_standardize(saved)$percentile, ranks$percentile[2])
  expect_gt(max(abs(pgs_standardize(alone, pcs = FALSE)$z - ranks$z)), 1)
})

test_that("the panel is scored on the variants that the person has", {
  absent <- seq(1, 2400, 10)
  uncalled <- absent + 1
  mixed$calls[400, uncalled] <- NA
  scores <- score(weights, open_cohort(mixed, 400, -absent))
  kept <- -c(absent, uncalled)
  theirs <- scale(mixed$calls[1:390, kept], scale = FALSE) %*% weights$weight[kept]
  expect_equal(peers_of(scores)[[1]]$panel$scores$score$score, c(theirs))
  expect_identical(scores$n_missing, 240L)
  expect_lt(abs(pgs_standardize(scores)$z - z_among_own(400, kept)), 0.35)

  expect_identical(nrow(rbind(scores, score(weights, open_cohort(mixed, 401)))), 2L)
  fewer <- open_cohort(mixed, 1:99)
  other <- quietly(pgs_score(weights, open_cohort(mixed, 402), reference = fewer))
  expect_refusal(rbind(scores, other), "not centred alike")

  thin <- open_cohort(mixed, 1:390, c(TRUE, FALSE))
  expect_refusal(
    pgs_score(weights, open_cohort(mixed, 401), reference = thin), "`reference` panel that lacks"
  )
  expect_refusal(pgs_score(weights, panel, reference = open_cohort(mixed, 1:9)), "at least 50")
})

test_that("a short score finds ancestry in the rest of the genome, and a list has each its own", {
  sets <- list(short = weights[1:30, ], long = weights)
  scores <- score(sets, open_cohort(mixed, 391:420))
  expected <- c(z_among_own(391:420, 1:30), z_among_own(391:420))
  expect_gt(cor(pgs_standardize(scores)$z, expected), 0.98)
  short <- pgs_standardize(score(sets$short, open_cohort(mixed, 391)))
  expect_identical(attr(short, "standardization")$pcs, 2)
  expect_equal(pgs_standardize(pick_score(scores, "long"))$z, pgs_standardize(scores)$z[31:60])
})

test_that("a fit, one person's sequencing VCF and a panel need no other argument", {
  withr::local_seed(2)
  cohort <- simulate_cohort(300, 200, rho = 0.6)
  gwas <- simulate_gwas(cohort, simulate_effects(cohort, 0.1, 0.3), 2e4)
  variants <- cohort_variants(cohort)
  frame <- environment()
  write_people <- function(people, rows) {
    calls <- matrix(c("0/0", "0/1", "1/1")[cohort[people, rows] + 1], length(people))
    lines <- with(variants[rows, ], paste(chr, pos, id, other_allele, effect_allele, ". GT"))
    small_vcf(paste(lines, apply(calls, 2, paste, collapse = " ")), frame = frame)
  }
  panel <- write_people(1:300, 1:200)
  fit <- quietly(pgs(gwas, panel))
  person <- quietly(pgs_score(fit, write_people(7, which(cohort[7, ] > 0)), reference = panel))
  expect_equal(c(person$score, person$sd), c(fit$scores$score[7], fit$scores$sd[7]))
  expect_equal(unlist(pgs_standardize(person)[-1]), unlist(pgs_standardize(fit)[7, -1]))
  direct <- quietly(pgs(gwas, write_people(7, which(cohort[7, ] > 0)), reference = panel))
  expect_lt(abs(pgs_standardize(direct)$z - pgs_standardize(person)$z), 0.2)
})

test_that("1000 Genomes: every ancestry has its tenth, and a person alone keeps their rank", {
  file <- function(name) real_file("sets", "five-ancestries", name)
  panel <- open_genotypes(file("1000g.vcf.gz"))
  height <- quietly(read_scorefile(file("pgs001229-hm38.txt.gz")))
  height <- height[quietly(match_alleles(height, panel))$used, ]
  ranks <- pgs_standardize(quietly(pgs_score(height, panel)))
  people <- read.delim(file("populations.psam"))
  ancestry <- people$SuperPop[match(ranks$id, people[[1]])]
  top <- tapply(ranks$percentile > 90, ancestry, mean)
  expect_true(all(top >= 0.08 & top <= 0.12), label = toString(round(top, 3)))
  for (row in match(unique(ancestry), ancestry)) {
    person <- open_genotypes(file("1000g.vcf.gz"), people = ranks$id[row])
    alone <- pgs_standardize(quietly(pgs_score(height, person, reference = panel)))
    expect_lt(abs(alone$percentile - ranks$percentile[row]), 5)
  }
})

test_that("someone of an ancestry that the panel lacks is not ranked in it", {
  narrow <- open_cohort(mixed, which(mixed$group[1:390] == 1))
  scores <- quietly(pgs_score(weights, open_cohort(mixed, 391:420), reference = narrow))
  expect_warning(ranks <- pgs_standardize(scores), "no rank for 20 people")
  expect_identical(is.na(ranks$percentile), mixed$group[391:420] != 1)
  expect_refusal(pgs_standardize(scores[2, ]), "unlike anyone's")
  expect_false(anyNA(pgs_standardize(scores, pcs = FALSE)$percentile))
})

test_that("a panel's rsIDs lead weights on another build to a cohort that has none", {
  moved <- transform(weights, pos = pos + 777L)
  mixed$variants$id <- NA
  person <- open_cohort(mixed, 400)
  expect_refusal(pgs_score(moved, person), "lift_over\\(x, chain\\)")
  expect_equal(score(moved, person)$score, score(weights, person)$score)
})
