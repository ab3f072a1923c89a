# Powers of ten show each variant's dosage as a digit of the score.
digit_weights <- data.frame(
  id = paste0("rs", 1:5), chr = 1, pos = c(10, 20, 30, 40, 50),
  effect_allele = c("G", "A", "A", "G", "A"), other_allele = c("A", "G", "G", "A", "G"),
  weight = 10^(4:0)
)

panel_file <- function(dir, info = ".") {
  path <- file.path(dir, "panel.pvar")
  rows <- paste(1, digit_weights$pos, digit_weights$id, "A", "G", info)
  writeLines(c("#CHROM POS ID REF ALT INFO", rows), path)
  path
}

test_that("a sequencing VCF stops until its absent sites are explained", {
  vcf <- small_vcf("chr1 10 . A G . GT 0/1", "chr1 20 . A G . GT 1/1", "chr1 50 . A C . GT 0/1")
  expect_refusal(pgs_score(digit_weights, vcf), 'open_genotypes\\(absent = "reference"\\)')
  expect_equal(sums_of(digit_weights[1:2, ], vcf), 10000)
  expect_equal(sums_of(digit_weights, vcf, absent = "missing"), 10000)
  expect_refusal(sums_of(digit_weights, vcf, absent = "reference"), "which allele is the reference")

  declared <- cbind(digit_weights, ref_allele = "A")
  expect_equal(sums_of(declared, vcf, absent = "reference"), 10201)
  panel <- panel_file(dirname(vcf))
  genotyped <- small_vcf(paste(1, digit_weights$pos, digit_weights$id, "A G . GT 0/0"))
  for (reference in list(panel, declared, genotyped)) {
    read <- function(weights) sums_of(weights, vcf, absent = "reference", reference = reference)
    expect_equal(read(digit_weights), 10201)
    expect_equal(read(digit_weights[c("id", "effect_allele", "weight")]), 10201)
  }
})

test_that("a panel that does not vouch for its REF alleles is of no use", {
  vcf <- small_vcf("1 10 . A G . GT 0/1")
  bed <- write_fileset(diag(5), file.path(dirname(vcf), "panel"))
  writeLines(paste(1, digit_weights$id, 0, digit_weights$pos, "G A"), sub("bed$", "bim", bed))
  for (reference in c(bed, panel_file(dirname(vcf), info = "PR"))) {
    expect_refusal(
      sums_of(digit_weights, vcf, absent = "reference", reference = reference),
      "which allele is the reference"
    )
  }
})

test_that("a genotyped person, who has reference calls, is not taken for a sequenced one", {
  vcf <- small_vcf("1 10 . A G . GT 0/1", "1 20 . A G . GT 0/0")
  expect_equal(sums_of(digit_weights, vcf), 12000)
})

test_that("a gVCF's blocks are reference where they have support, and its gaps are absent", {
  vcf <- small_vcf(
    "1 1 . C <NON_REF> END=9 GT:GQ 0/0:50 0/0:50", "1 10 . A G,<NON_REF> . GT:GQ 0/1:9 1/1:9",
    "1 11 . C <NON_REF> END=29 GT:GQ 0/0:50 0/0:0", "1 30 . A <*> END=45 GT:GQ 0/0:50 ./.:9"
  )
  declared <- cbind(digit_weights, ref_allele = "A")
  for (file in c(vcf, as_bcf(vcf), as_bgzip(vcf))) {
    if (file != vcf) bcftools("index", file)
    scores <- quietly(pgs_score(declared, file))
    expect_equal(scores$score, c(12200, 22200))
    expect_equal(scores$n_missing, c(0, 3))
    expect_identical(variant_log(scores)$status[5], "absent")
    expect_equal(sums_of(declared, file, absent = "reference"), c(12202, 22202))
    panel <- panel_file(dirname(vcf))
    expect_equal(sums_of(digit_weights, file, reference = panel), c(12200, 22200))
    expect_refusal(pgs_score(digit_weights, file), "which allele is the reference")
  }
})

test_that("another genome build or a missing chromosome is not scored as reference", {
  vcf <- small_vcf(paste(1, 1:30 * 100, ". A G . GT 0/1"))
  weights <- data.frame(
    chr = 1, pos = 1:60 * 100, effect_allele = "A", other_allele = "G", ref_allele = "A", weight = 1
  )
  read <- function(weights) sums_of(weights, vcf, absent = "reference")
  expect_equal(read(weights), 90)
  expect_refusal(read(transform(weights, pos = pos + 7)), "another genome build")
  expect_refusal(read(transform(weights, chr = rep(1:2, each = 30))), "the genotypes lack 2")
})

test_that("a real sequencing VCF is recognised", {
  vcf <- real_file("genotypes", "giab-grch38.vcf.gz")
  expect_refusal(pgs_score(digit_weights, vcf), "as a sequencing VCF does")
})
