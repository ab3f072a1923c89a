listed_source <- function(handle, wanted) {
  withr::local_options(pgsbayes.vcf_genotypes = 0)
  genotype_source(handle, list(wanted), once = TRUE)
}

test_that("a listed file gives the genotypes that were written, in any order", {
  withr::local_seed(1)
  vcf <- file.path(withr::local_tempdir(), "x.vcf")
  # Records of 18,000 people are longer than a compressed block.
  for (shape in list(c(3, 40, 3), c(500, 150, 3), c(18000, 5, 1))) {
    cohort <- random_cohort(shape[1], shape[2], shape[3])
    expected <- if (shape[3] == 1) blurred(cohort$counts) else cohort$counts
    write_cohort(cohort, vcf, if (shape[3] == 1) expected, phased = 0.5)
    for (path in c(vcf, as_bgzip(vcf), as_bcf(vcf))) {
      handle <- open_genotypes(path)
      source <- listed_source(handle, data.frame(id = paste0("rs", seq_len(shape[2]))))
      expect_true(is_listed(handle))
      expect_identical(source_variants(source), variants_of(path))
      rows <- c(seq_len(ncol(expected)), sample(ncol(expected), 30, replace = TRUE))
      expect_equal(source_dosages(source, rows), expected[, rows], tolerance = 1e-6)
      expect_identical(source_dosages(source, rows, TRUE), cohort$counts[, rows])
    }
  }
})

test_that("the pieces of an indexed file hold each record once", {
  withr::local_seed(2)
  cohort <- indexed_cohort(withr::local_tempdir())
  sites <- wanted_sites(list(cohort$places[-(100:200), ]))
  for (path in c(as_bgzip(cohort$vcf), as_bcf(cohort$vcf))) {
    bcftools("index", path)
    for (count in c(2, 5, 700)) {
      pieces <- vcf_pieces(open_genotypes(path), paste0(path, ".csi"), count)
      listings <- list_pieces(list(pieces = pieces, field = NA_integer_, sites = sites))
      expect_lt(max(vapply(listings, \(x) nrow(x$variants), 0)), 499)
      source <- open_listing(join_listings(listings))$source
      expect_identical(source_dosages(source), cohort$counts[, -(100:200)])
    }
  }
})

test_that("gzip files, gVCFs and repeated reading take the single pass", {
  wanted <- data.frame(id = "a")
  vcf <- small_vcf("1 1 a A G . GT 0/0 0/1")
  gzip <- gzfile(paste0(vcf, ".gz"), "w")
  writeLines(readLines(vcf), gzip)
  close(gzip)
  gvcf <- small_vcf("1 1 a A G . GT 0/0 0/1", "1 2 . A <NON_REF> END=9 GT 0/0 0/0")
  for (handle in lapply(c(paste0(vcf, ".gz"), gvcf), open_genotypes)) {
    expect_identical(source_dosages(listed_source(handle, wanted)), cbind(c(0, 1)))
    expect_false(is_listed(handle))
  }
  handle <- open_genotypes(vcf)
  listed_source(handle, wanted)
  genotype_source(handle, list(wanted))
  expect_false(is_listed(handle))
})

test_that("a listed file refuses bad genotypes, and rounds no polyploid call", {
  read <- function(call) {
    vcf <- small_vcf(paste("1 7 a A G . GT 0/0 0/0 0/1 1/1", call))
    source_dosages(listed_source(open_genotypes(vcf), data.frame(id = "a")), 1, TRUE)
  }
  expect_refusal(read("0/x"), "small.vcf' is truncated or malformed: at '1:7'")
  expect_refusal(read("0/0/1"), "pgsbayes.vcf_genotypes")
})
