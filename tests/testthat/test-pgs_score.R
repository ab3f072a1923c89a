random_weights <- function(cohort) {
  data.frame(cohort_variants(cohort), weight = rnorm(ncol(cohort)), post_sd = runif(ncol(cohort)))
}
score <- function(...) quietly(pgs_score(...))
numbers <- function(scores) lapply(scores[c("score", "sd", "n_missing")], as.vector)

set.seed(1)
cohort <- simulate_cohort(203, 150, chromosomes = 3)
weights <- random_weights(cohort)
bed <- cohort_bed(cohort)

test_that("the worked example comes out", {
  gwas <- data.frame(id = c("a", "b", "c"), beta = c(0.10, -0.06, 0.02), se = c(0.04, 0.08, 0.02))
  person <- rbind("007" = c(a = 2, b = 1, c = 0))
  found <- score(pgs_weights(gwas, prior_normal(0.08)), person)
  expect_named(found, c("id", "score", "sd", "lower", "upper", "n_missing"))
  expect_identical(found$id, "007")
  expect_equal(c(found$score, found$sd), c(0.13, 0.09121), tolerance = 1e-4)
  expect_equal(found$upper, 0.13 + qnorm(0.975) * found$sd)
  expect_equal(score(pgs_weights(gwas, prior_normal(Inf)), unname(person))$score, 0.14)
})

test_that("scores and SDs are the sums that define them", {
  for (center in c(FALSE, TRUE)) {
    dosages <- unname(scale(cohort, center, FALSE))
    for (genotypes in list(cohort, bed)) {
      found <- score(weights, genotypes, center = center)
      expect_equal(found$score, drop(dosages %*% weights$weight), tolerance = 1e-12)
      expect_equal(found$sd, sqrt(drop(dosages^2 %*% weights$post_sd^2)), tolerance = 1e-12)
    }
  }
  expect_true(
    all(is.na(score(weights[names(weights) != "post_sd"], bed)[c("sd", "lower", "upper")]))
  )
})

test_that("every kernel path agrees with Armadillo, at any shape", {
  score <- function(...) quietly(pgs_score(..., min_overlap = 0))
  set.seed(2)
  for (shape in list(c(1, 1), c(3, 7), c(64, 33), c(257, 300), c(1030, 131), c(21, 2500))) {
    people <- simulate_cohort(shape[1], shape[2], missing = 0.1)
    sets <- list(
      a = random_weights(people), b = random_weights(people), c = random_weights(people)[1:7]
    )
    sets$d <- transform(
      sets$c, is_dominant = weight > 0, is_recessive = weight < -1
    )[sample(shape[2]), ]
    file <- cohort_bed(people)
    expected <- numbers(score(sets, cohort_handle(people), center = TRUE))
    for_each_simd(function() {
      expect_equal(numbers(score(sets, file, center = TRUE)), expected, tolerance = 1e-11)
      alone <- score(sets$c, file, center = TRUE)$score
      expect_equal(alone, matrix(expected$score, shape[1])[, 3], tolerance = 1e-11)
    })
    expect_equal(expected$n_missing, rep(unname(rowSums(is.na(people))), 4))
  }
})

test_that("many scores are right for more people or variants than one block holds", {
  set.seed(3)
  for (shape in list(c(17000, 40), c(9, 2000))) {
    people <- simulate_cohort(shape[1], shape[2])
    effects <- matrix(rnorm(19 * shape[2]), ncol = 19, dimnames = list(NULL, letters[1:19]))
    sets <- apply(effects, 2, \(weight) data.frame(cohort_variants(people), weight))
    file <- cohort_bed(people)
    for_each_simd(\() expect_equal(score(sets, file)$score, c(people %*% effects)))
  }
})

test_that("row order, strand, coding, files and threads change nothing", {
  expected <- numbers(score(weights, bed))
  flipped <- transform(
    weights, effect_allele = complement(effect_allele), other_allele = complement(other_allele)
  )
  expect_identical(numbers(score(flipped[sample(150), ], bed)), expected)
  recoded <- structure(
    2 - cohort,
    variants = transform(weights, effect_allele = other_allele, other_allele = effect_allele)
  )
  expect_equal(numbers(score(weights, cohort_bed(recoded))), expected)
  parts <- list(
    subset_cohort(cohort, variants = 101:150), subset_cohort(cohort, sample(203), 1:100)
  )
  expect_equal(numbers(score(weights, vapply(parts, cohort_bed, ""))), expected)
  long <- simulate_cohort(30, 3000, missing = 0.01)
  long_weights <- random_weights(long)
  on_threads <- function(n) {
    withr::with_options(list(pgsbayes.threads = n), score(long_weights, cohort_bed(long)))
  }
  expect_identical(on_threads(1), on_threads(2))
})

test_that("a missing call takes the given frequency, the cohort's, the weights' own, or a few's", {
  one <- data.frame(id = "a", effect_allele = "A", weight = 1, freq = 0.1)
  people <- function(called) cbind(a = c(NA, rep(1, called)))
  filled <- function(...) score(...)$score[1]
  expect_equal(filled(one, people(50), freq = 0.3), 0.6)
  expect_equal(filled(one, people(50), freq = c(b = 0.5, a = 0.3)), 0.6)
  expect_equal(filled(one, people(50)), 1)
  expect_equal(filled(one, people(49)), 0.2)
  expect_equal(filled(one[1:3], people(49)), 1)
  expect_equal(score(one, people(1), center = TRUE)$score, c(0, 0.8))
  expect_refusal(pgs_score(one[1:3], people(49), center = TRUE), "`freq =`")
  panel <- transform(
    weights, effect_allele = other_allele, other_allele = effect_allele, freq = 0.75
  )
  expect_equal(
    score(weights, bed, center = TRUE, freq = panel),
    score(weights, bed, center = TRUE, freq = 0.25)
  )
})

test_that("losing calls or variants never narrows an interval", {
  set.seed(3)
  weights$weight <- weights$weight / 100
  for (center in c(FALSE, TRUE)) {
    sd <- function(genotypes) {
      score(weights, genotypes, center, freq = weights$freq, min_overlap = 0)$sd
    }
    for (lost in c(1, 10, 100)) {
      expect_true(all(sd(cohort[, -sample(150, lost)]) > sd(cohort)))
      holes <- replace(
        cohort, cbind(rep(1:203, each = lost), c(replicate(203, sample(150, lost)))), NA
      )
      expect_true(all(sd(holes) > sd(cohort)))
    }
  }
})

test_that("intervals cover the true score, with missing calls too", {
  set.seed(4)
  people <- simulate_cohort(100, 1000)
  holes <- cohort_bed(replace(people, runif(1e5) < 0.005, NA))
  covered <- replicate(20, {
    effect <- rnorm(1000, sd = 0.02)
    gwas <- data.frame(cohort_variants(people), beta = rnorm(1000, effect, 0.02), se = 0.02)
    found <- score(pgs_weights(gwas), holes, center = TRUE)
    truth <- scale(people, scale = FALSE) %*% effect
    mean(found$lower < truth & truth < found$upper)
  })
  expect_equal(mean(covered), 0.95, tolerance = 0.02)
})

test_that("independent weights on correlated variants get scores but no intervals", {
  set.seed(5)
  linked <- simulate_cohort(500, 200, rho = 0.95)
  naive <- pgs_weights(simulate_gwas(linked, simulate_effects(linked, 0.1, 0.3), 2e4))
  expect_message(found <- pgs_score(naive, linked), "rank people but are not in the trait's units")
  expect_equal(found$score, as.vector(linked %*% naive$weight))
  expect_true(all(is.na(found$sd)))
  expect_message(one <- pgs_score(naive, linked[1, , drop = FALSE]), "close neighbours")
  expect_true(is.na(one$lower))
  naive$pos <- naive$pos * 100L
  expect_false(is.na(score(naive, linked[1, , drop = FALSE])$lower))
  with_pairs <- function(count) {
    naive$pos[2 * seq_len(count)] <- naive$pos[2 * seq_len(count) - 1] + 1L
    score(naive, linked[1, , drop = FALSE])$lower
  }
  expect_identical(is.na(c(with_pairs(29), with_pairs(31))), c(FALSE, TRUE))
})

test_that("too little overlap stops, with the likely cause", {
  expect_refusal(pgs_score(transform(weights, id = NA, pos = pos + 1), bed), "0%.*genome build")
  expect_refusal(pgs_score(transform(weights, id = paste0("x", id)), cohort), "ID style")
  expect_refusal(
    pgs_score(weights, cohort_bed(subset_cohort(cohort, variants = 1:50))),
    "missing chromosome.*2, 3"
  )
  array <- cohort_bed(subset_cohort(cohort, variants = c(TRUE, FALSE, FALSE)))
  expect_refusal(pgs_score(weights, array), "denser.*genotypes =")
  expect_identical(sum(variant_log(score(weights, array, min_overlap = 0.1))$used), 50L)
  heavy <- transform(weights, weight = replace(weight, 7, 100))
  expect_refusal(pgs_score(heavy, cohort[, -7]), "149 of 150.*Heaviest lost variants: rs7")
})

test_that("in a list, a score that falls short is NA and the others go on", {
  sets <- list(
    good = weights, bad = transform(weights, id = NA, pos = pos + 1), few = weights[5:9, ]
  )
  expect_warning(found <- score(sets, bed), "Score bad is NA")
  expect_identical(found$name, rep(names(sets), each = 203))
  expect_true(all(is.na(found$score[found$name == "bad"])))
  expect_equal(found$sd[found$name == "few"], score(sets$few, bed)$sd)
  expect_match(attr(found, "scoring")$withheld[2], "genome build")
  expect_identical(nrow(variant_log(found)), 305L)
})

test_that("a variant past 4 GB into a file is found", {
  skip_on_cran()
  skip_on_os("windows") # which would write out the hole
  prefix <- withr::local_tempfile()
  withr::defer(unlink(paste0(prefix, c(".bed", ".bim", ".fam"))))
  writeLines(sprintf("f p%d 0 0 2 -9", 1:100000), paste0(prefix, ".fam"))
  writeLines(sprintf("1 v%d 0 %d A G", 1:180000, 1:180000), paste0(prefix, ".bim"))
  file <- file(paste0(prefix, ".bed"), "wb")
  writeBin(as.raw(c(108, 27, 1)), file)
  seek(file, 3 + 179999 * 25000, rw = "write")
  writeBin(rep(as.raw(0xF8), 25000), file)
  close(file)
  last <- data.frame(id = "v180000", effect_allele = "A", weight = 1)
  expect_equal(score(last, prefix)$score, rep(c(2, 1, 0, 0), 25000))
})

test_that("bad arguments are refused", {
  expect_refusal(pgs_score(weights[1:6], bed), "no column `weight`")
  expect_refusal(
    pgs_score(transform(weights, weight = replace(weight, 2, NA)), bed), "weight\\[2\\] is NA"
  )
  expect_refusal(pgs_score(list(weights, weights), bed), "distinct names")
  expect_refusal(pgs_score(weights, bed, freq = c(0.1, 0.2)), "2 values for 150")
  expect_refusal(pgs_score(weights, bed, center = NA), "`center`")
  expect_refusal(pgs_score(weights, unname(cohort[, -1])), "paired in order")
})

test_that("the height score's sums equal PLINK 2's", {
  genotypes <- real_file("sets", "height", "eur-chr22.bed")
  height <- quietly(pgs_weights(real_file("sets", "height", "ukb-height-chr22.fastgwa.gz")))
  out <- withr::local_tempfile()
  writeLines(sprintf("%s %s %.17g", height$id, height$effect_allele, height$weight), out)
  plink2("--bfile", sub("\\.bed$", "", genotypes), "--score", out, "cols=scoresums", "--out", out)
  expected <- read.delim(paste0(out, ".sscore"))
  for_each_simd(function() {
    found <- score(height, genotypes)
    expect_identical(found$id, expected[[1]])
    expect_equal(found$score, expected$SCORE1_SUM, tolerance = 1e-5)
    expect_true(all(is.na(found$sd)))
  })
})
