alleles <- function(pairs, ..., pos = seq_along(pairs)) {
  split <- strsplit(pairs, "/")
  data.frame(
    chr = "1", pos = pos, effect_allele = sapply(split, `[`, 1),
    other_allele = sapply(split, `[`, 2), ...
  )
}

# Genotypes of 100 people whose counted alleles have the frequencies `freq`.
typed <- function(variants, freq = 0.5) {
  dosages <- matrix(2 * rep_len(freq, nrow(variants)), 100, nrow(variants), byrow = TRUE)
  open_genotypes(dosages, variants = variants)
}

status <- function(variants, genotypes, ...) quietly(match_alleles(variants, genotypes, ...))$status

test_that("each relation of alleles gets its status and sign", {
  ours <- alleles(c("A/G", "G/A", "T/C", "C/T", "a/g", "A/C", "A/G"))
  expect_message(found <- match_alleles(ours, typed(alleles(rep("A/G", 6)))), "Matched 5 of 7")
  expect_identical(
    found$status,
    c("matched", "swapped", "flipped", "flipped_swapped", "matched", "allele_mismatch", "absent")
  )
  expect_identical(found$sign, c(1L, -1L, 1L, -1L, 1L, NA, NA))
  expect_identical(variant_log(found)$used, rep(c(TRUE, FALSE), c(5, 2)))
})

test_that("labels, indels and a missing other allele are matched", {
  theirs <- typed(alleles(c("1/2", "D/d", "AT/A", "AT/A", "CAG/C", "A/G", "A/G", "I/D")))
  ours <- alleles(c("2/1", "d/D", "ATT/AT", "-/T", "D/I", "G", "T", "d/i"))
  expect_identical(
    status(ours, theirs),
    c(
      "swapped", "swapped", "matched", "swapped", "swapped", "swapped", "allele_mismatch", "swapped"
    )
  )
  expect_identical(status(data.frame(chr = 1, pos = 1, effect_allele = 2), theirs), "swapped")
})

test_that("chromosome spellings agree, but other species keep their autosome 23", {
  theirs <- transform(alleles(rep("A/G", 4)), chr = c("chr1", "X", "chrM", "PAR1"))
  expect_identical(
    status(transform(theirs, chr = c("01", "23", "MT", "25")), typed(theirs)), rep("matched", 4)
  )
  cattle <- transform(alleles(rep("A/G", 2), pos = 1), chr = c("X", "23"))
  expect_identical(quietly(match_alleles(cattle[2:1, ], typed(cattle)))$variant, 2:1)
})

test_that("the key that fits better is used", {
  theirs <- alleles(rep("A/G", 10), id = letters[1:10])
  variant <- function(ours) quietly(match_alleles(ours, typed(theirs)))$variant
  expect_identical(variant(transform(theirs, pos = pos + 8)), 1:10)
  expect_identical(variant(transform(theirs, id = c("b", LETTERS[2:10]))), 1:10)
  expect_identical(variant(transform(theirs, id = NA, alt_pos = pos, pos = pos + 8)), 1:10)
  expect_identical(
    variant(transform(theirs, id = replace(id, 1:2, NA), pos = replace(pos, 10, NA))), 1:10
  )
})

test_that("variants at one position are told apart, or dropped", {
  theirs <- alleles(
    c("G/A", "C/A", "AT/A", "A/AT"), pos = c(1, 1, 2, 2), ref_allele = c("A", "A", "A", "AT")
  )
  genotypes <- typed(theirs, c(0.5, 0.5, 0.3, 0.05))
  variant <- function(...) quietly(match_alleles(alleles(...), genotypes))$variant
  expect_identical(variant(c("A/C", "G/A"), pos = 1), 2:1)
  expect_identical(status(alleles("A"), genotypes), "swapped")
  expect_identical(status(alleles("A"), typed(theirs[names(theirs) != "ref_allele"])), "ambiguous")
  expect_identical(status(alleles("AT/A", pos = 2), genotypes), "ambiguous")
  expect_identical(variant("AT/A", pos = 2, ref_allele = "A"), 3L)
  expect_identical(variant("AT/A", pos = 2, ref_allele = "AT"), 4L)
  expect_identical(variant("AT/A", pos = 2, freq = 0.94), 4L)
  insertion_only <- typed(theirs[3, ])
  expect_identical(
    status(alleles("AT/A", pos = 2, ref_allele = "AT"), insertion_only), "allele_mismatch"
  )
})

test_that("a repeated variant is used once, whatever the order", {
  ours <- alleles(c("A/G", "G/A", "A/G"), pos = 1, weight = c(3, 1, 2))
  genotypes <- typed(alleles(c("A/G", "G/A"), pos = 1))
  expect_identical(status(ours, genotypes), c("duplicate", "swapped", "duplicate"))
  expect_identical(status(ours[c(2, 3, 1), ], genotypes), c("swapped", "duplicate", "duplicate"))
})

test_that("A/T and C/G variants follow the strand, then the frequency, else are dropped", {
  freq <- c(0.1, 0.2, 0.45, seq(0.1, 0.3, length.out = 20))
  genotypes <- typed(alleles(c("A/T", "C/G", "A/T", rep("A/G", 20))), freq)
  first <- function(others, ..., ambiguous = "infer") {
    status(alleles(c("A/T", "G/C", "A/T", rep_len(others, 20)), ...), genotypes, ambiguous)[1:3]
  }
  mixed <- c("A/G", "T/C")
  expect_identical(first("A/G"), c("matched", "swapped", "matched"))
  expect_identical(first("T/C"), c("flipped_swapped", "flipped", "flipped_swapped"))
  expect_identical(first(mixed), rep("ambiguous", 3))
  expect_identical(first(mixed, freq = freq), c("matched", "flipped", "ambiguous"))
  expect_identical(first("A/G", freq = freq), c("matched", "flipped", "matched"))
  expect_identical(first(mixed, freq = c(freq[1:3], rep(0.55, 20))), rep("ambiguous", 3))
  expect_identical(first("A/G", ambiguous = "drop"), rep("ambiguous", 3))
  expect_identical(first(mixed, ambiguous = "keep"), c("matched", "swapped", "matched"))
})

test_that("frequencies of the other allele are caught", {
  freq <- seq(0.05, 0.3, length.out = 30)
  ours <- alleles(c("A/T", rep("A/G", 29)), freq = 1 - freq)
  expect_warning(found <- status(ours, typed(ours, freq)), "other allele")
  expect_identical(found, rep("matched", 30))
  expect_refusal(
    status(structure(ours, effect_allele_assumed = TRUE), typed(ours, freq)), "columns ="
  )
})

test_that("tables that cannot be matched are refused", {
  genotypes <- typed(alleles("A/G"))
  expect_refusal(match_alleles(data.frame(id = "a"), genotypes), "effect_allele")
  expect_refusal(match_alleles(data.frame(effect_allele = "A"), genotypes), "`id`")
  expect_refusal(match_alleles(alleles("A/G", pos = "x"), genotypes), "`pos`")
  expect_refusal(match_alleles(alleles("A/G", freq = 20), genotypes), "`freq`")
  expect_refusal(match_alleles(alleles("A/G"), genotypes, "guess"), "`ambiguous`")
})

test_that("a variant with several IDs is found by each of them, and by the whole", {
  vcf <- small_vcf("1 10 rs1;rs2 A G . GT 0/1 1/1", "1 20 rs3 A G . GT 0/0 0/1")
  for (id in c("rs1", "rs2", "rs1;rs2")) {
    weights <- data.frame(id = c("rs3", id), effect_allele = "G", weight = c(10, 1))
    expect_equal(quietly(pgs_score(weights, vcf))$score, c(1, 12))
  }
})

test_that("weights that lost rows in the fit are paired with the columns of their input", {
  fit <- function(beta) quietly(pgs_weights(data.frame(beta = beta, se = 1), prior_normal(Inf)))
  weights <- list(a = fit(c(1, NA, 100)), b = fit(c(NA, 10, 100)))
  expect_equal(quietly(pgs_score(weights, c(1, 0, 2)))$score, c(201, 200))
  expect_refusal(pgs_score(weights$a[2:1, ], c(1, 0, 2)), "paired in order")
  expect_refusal(pgs_score(weights$a, c(1, 0, 2, 1)), "paired in order")
})

test_that("a GWAS with no alleles is told so", {
  gwas <- data.frame(id = "rs1", beta = 1, se = 1)
  expect_refusal(pgs_weights(gwas, genotypes = c(rs1_A = 1)), "no `effect_allele`")
})

test_that("a data frame's positions may be in its IDs, as a file's may", {
  vcf <- small_vcf("1 10 rs1 A G . GT 0/1 1/1", "1 20 rs2 A G . GT 0/0 0/1")
  weights <- data.frame(id = c("chr1:20:A:G", "1:10"), effect_allele = "G", weight = c(10, 1))
  expect_equal(quietly(pgs_score(weights, vcf))$score, c(1, 12))
})

test_that("another ancestry's frequencies do not overrule a strand that is shown", {
  set.seed(9)
  freq <- runif(600, 0.25, 0.39)
  drifted <- ifelse(seq_along(freq) %% 20 == 0, 1 - freq, freq)
  cohort <- simulate_cohort(300, 600, freq = drifted)
  attr(cohort, "variants")[1:200, c("effect_allele", "other_allele")] <- list("A", "T")
  weights <- data.frame(cohort_variants(cohort)[variant_columns], freq, weight = 1)
  expect_setequal(quietly(match_alleles(weights, cohort_handle(cohort)))$status, "matched")
})
