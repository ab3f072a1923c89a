scores_of <- function(...) quietly(pgs_score(...))$score

test_that("a row on the files' common strand beats one on the other, in any order", {
  vcf <- small_vcf(paste(1, 1:20, ". A G . GT 0/0 0/0 0/0"), "2 5 . A C . GT 0/0 0/1 1/1")
  weights <- data.frame(
    chr = rep(1:2, c(20, 2)), pos = c(1:20, 5, 5), effect_allele = c(rep("G", 20), "C", "G"),
    other_allele = c(rep("A", 21), "T"), weight = c(rep(1, 20), 0.5, -0.04)
  )
  turned <- transform(
    weights, effect_allele = complement(effect_allele), other_allele = complement(other_allele)
  )
  for (table in list(weights, weights[22:1, ], turned, turned[22:1, ])) {
    expect_equal(scores_of(table, vcf), c(0, 0.5, 1))
  }
})

test_that("the more precise of two estimates wins", {
  gwas <- data.frame(
    id = "rs1", effect_allele = c("A", "G"), other_allele = c("G", "A"), beta = c(0.3, 0.01)
  )
  genotypes <- rbind(ann = c("rs1_A(/G)" = 1))
  for (table in list(cbind(gwas, se = c(0.01, 0.2)), cbind(gwas, n = c(9000, 100)))) {
    expect_identical(quietly(match_alleles(table, genotypes))$used, c(TRUE, FALSE))
    expect_identical(quietly(match_alleles(table[2:1, ], genotypes))$used, c(FALSE, TRUE))
  }
})

test_that("the probe with the most calls wins, wherever it stands and whatever its ID", {
  probes <- c(
    "1 5 rs1 A G . GT ./. ./. 0/0", "1 5 exm1 G A . GT 1/1 0/1 0/0", "1 5 i1 A . . GT ./. ./. ./."
  )
  weights <- data.frame(
    id = "rs1", chr = 1, pos = 5, effect_allele = "G", other_allele = "A", weight = 1
  )
  for (order in list(1:3, 3:1, c(2, 1, 3))) {
    expect_equal(scores_of(weights, small_vcf(probes[order])), 0:2)
  }
  more <- rbind(weights, transform(weights, id = "rs2", pos = 7))
  expect_equal(scores_of(more, small_vcf(probes, "1 6 rs2 A G . GT 0/0 0/0 1/1")), c(0, 1, 4))
  twins <- c("1 5 b A G . GT 0/1", "1 5 a A G . GT 1/1")
  expect_equal(scores_of(weights, small_vcf(twins)), scores_of(weights, small_vcf(rev(twins))))
})

test_that("a row for REF takes the ALT allele that no other row has", {
  genotypes <- rbind(ann = c("1:4:A:C" = 1, "1:4:A:G" = 0))
  for (named in c("C", "G")) {
    rows <- data.frame(chr = 1, pos = 4, effect_allele = c("A", named))
    rows$other_allele <- c("C,G", "A")
    expect_identical(quietly(match_alleles(rows, genotypes))$status, c("swapped", "matched"))
  }
})

test_that("either side may code an indel as I and D", {
  coded <- function(...) open_genotypes(cbind(0:2), variants = data.frame(id = "rs1", ...))
  weights <- function(effect, other) {
    data.frame(id = "rs1", effect_allele = effect, other_allele = other, weight = 1)
  }
  array <- coded(effect_allele = "I", other_allele = "D")
  expect_equal(scores_of(weights("CG", "C"), array), 0:2)
  expect_equal(scores_of(weights("-", "TT"), array), 2:0)
  expect_equal(scores_of(weights("R", "I"), array), 2:0)
  expect_equal(scores_of(weights("D", "R"), coded(effect_allele = "A", other_allele = "AT")), 0:2)
  expect_refusal(pgs_score(weights("A", "G"), array), "allele mismatch")
})

test_that("an indel that an array places a base on is found by its ID", {
  vcf <- small_vcf(paste(1, 1:9, paste0("rs", 1:9), "A G . GT 0/0"), "1 51 rs50 D I . GT 1/1")
  weights <- data.frame(
    id = c(paste0("rs", c(1:8, 90, 50))), chr = 1, pos = c(1:9, 50),
    effect_allele = c(rep("G", 9), "CA"), other_allele = c(rep("A", 9), "C"), weight = 1
  )
  expect_equal(scores_of(weights, vcf), 2)
})

test_that("a row with one allele has no copies where nobody differs, on the right build only", {
  copies <- rep(c(0, 0, 1, 2), 25)
  calls <- c("0/0", "0/1", "1/1")[copies + 1]
  weights <- data.frame(chr = 1, pos = 1:100, effect_allele = c("T", "G", "G", "G"), weight = 1:100)
  vcf <- small_vcf(paste(1, 1:100, ". A", ifelse(copies == 0, ".", "G"), ". GT", calls))
  scores <- quietly(pgs_score(weights, vcf))
  expect_equal(scores$score, sum(copies * 1:100))
  expect_true(all(variant_log(scores)$used))
  expect_refusal(pgs_score(weights, small_vcf(paste(1, 1:100, ". A . . GT 0/0"))), "another genome")
})

test_that("a lone row on the other strand counts in a homozygote as in a heterozygote", {
  weights <- data.frame(chr = 1, pos = 1:60, effect_allele = "G", other_allele = "A", weight = 0)
  weights[60, 3:5] <- list("T", "C", 1)
  expect_equal(scores_of(weights, small_vcf(paste(1, 1:60, ". A . . GT 0/0"))), 2)
  elsewhere <- small_vcf(paste(1, 1:60, ".", c("A", "C", "G", "T"), ". . GT 0/0"))
  expect_refusal(pgs_score(weights, elsewhere), "another genome")
})

test_that("A/T variants in a stretch that a build reversed follow their neighbours", {
  theirs <- data.frame(chr = 1, pos = 1:600, effect_allele = "A", other_allele = "G")
  theirs$other_allele[c(100, 302, 305)] <- "T"
  ours <- theirs
  ours[300:304, 3:4] <- lapply(ours[300:304, 3:4], complement)
  found <- quietly(match_alleles(ours, open_genotypes(matrix(1, 1, 600), variants = theirs)))
  expect_identical(found$sign[c(100, 302, 305)], c(1L, 1L, NA))
  expect_identical(found$status[302], "flipped")
})

test_that("each of several IDs in a cell counts, on either side", {
  for (cell in c("rs1,rs2", "rs2|rs1", "rs1:10:A:G", "rs9;rs1")) {
    vcf <- small_vcf(paste("1 10", cell, "A G . GT 0/1 1/1"), "1 20 1:20:A:C,G A C,G . GT 0/0 0/1")
    for (id in c("rs1", "rs7,rs1", "rs2,rs1", cell)) {
      expect_equal(scores_of(data.frame(id = id, effect_allele = "G", weight = 1), vcf), 1:2)
    }
  }
})

test_that("frequencies refute the allele that a matrix is assumed to count", {
  set.seed(1)
  freq <- stats::runif(300, 0.05, 0.95)
  weights <- data.frame(
    id = paste0("rs", 1:300), chr = 1, pos = 1:300, effect_allele = "G", other_allele = "A",
    weight = 1, freq = freq
  )
  cohort <- function(people, freq, names = weights$id) {
    matrix(stats::rbinom(300 * people, 2, freq), people, byrow = TRUE, dimnames = list(NULL, names))
  }
  distant <- stats::rbeta(300, 3 * freq, 3 * (1 - freq))
  for (x in list(cohort(1, freq), cohort(200, freq), cohort(200, distant), cohort(1, distant))) {
    expect_equal(scores_of(weights, x, center = FALSE), rowSums(x))
  }
  reversed <- function(count) replace(freq, seq_len(count), 1 - freq[seq_len(count)])
  places <- paste0("1:", 1:300, ":A:G")
  wrong <- list(cohort(200, reversed(20)), cohort(1, reversed(200)), cohort(60, 1 - freq, places))
  for (x in wrong) {
    expect_refusal(pgs_score(weights, x), "which allele each column counts")
  }
  named <- cohort(200, reversed(20), paste0(weights$id, rep(c("_A", "_G"), c(20, 280))))
  expect_equal(scores_of(weights, named), rowSums(named[, -(1:20)]) + rowSums(2 - named[, 1:20]))
})

test_that("a panel with rsIDs leads weights on another build to a cohort with none", {
  weights <- data.frame(
    id = paste0("rs", 1:3), chr = "1", pos = 1:3, effect_allele = "G", other_allele = "A",
    weight = c(1, 10, 100)
  )
  panel <- open_genotypes(small_vcf(paste(1, 13:11, paste0("rs", 3:1), "A G . GT 0/0")))
  cohort <- small_vcf(paste(1, 11:13, ". A G . GT", c("0/0", "0/1", "1/1")))
  bridged <- bridge_builds(weights, panel)
  expect_identical(bridged$alt_pos, 11:13)
  expect_equal(scores_of(bridged, cohort), 210)
  same_build <- transform(weights, pos = 11:13)
  expect_identical(bridge_builds(same_build, panel), same_build)
})

test_that("a log is not changed by sorting its result in place", {
  rows <- data.frame(id = c("b", "a"), effect_allele = "A")
  found <- quietly(match_alleles(rows, c(b_A = 1)))
  data.table::setorderv(found, "id")
  expect_identical(variant_log(found)[c("id", "used")], data.frame(id = c("b", "a"), used = !0:1))
})

test_that("a second set of positions has the alleles on its own build's strand", {
  lifted <- data.frame(
    chr = 1, pos = 101:106, alt_pos = 1:6, alt_reversed = 1:6 == 6, effect_allele = "A",
    other_allele = rep(c("G", "T"), c(5, 1)), weight = c(0, 0, 0, 0, 0, 1)
  )
  old <- small_vcf(paste(1, 1:5, ". A G . GT 0/0"), "1 6 . A T . GT 1/1")
  expect_equal(scores_of(lifted, old), 2)
})
