test_that("a fileset is named by any of its files or by its prefix", {
  dir <- file.path(withr::local_tempdir(), "my data")
  dir.create(dir)
  prefix <- file.path(dir, "cohort.v1")
  write_fileset(diag(3), prefix)
  for (ending in c("", ".bed", ".bim", ".fam")) {
    expect_identical(dosages_of(paste0(prefix, ending)), diag(3))
  }
  handle <- withr::with_dir(dir, open_genotypes("cohort.v1"))
  expect_identical(dosages_of(unserialize(serialize(handle, NULL))), diag(3))
})

test_that("a path that names nothing, or too much, is explained", {
  prefix <- file.path(withr::local_tempdir(), "x")
  expect_refusal(open_genotypes(prefix), "Cannot find .*x', as a file or")
  expect_refusal(open_genotypes(character()), "at least one file")
  bed <- write_fileset(diag(3), prefix)
  expect_refusal(open_genotypes(c(prefix, bed)), "x.bed' is given twice")
  writeLines("text", paste0(prefix, ".txt"))
  expect_refusal(open_genotypes(paste0(prefix, ".txt")), "is not a .bed, .pgen, .bgen, VCF or BCF")
  writeLines("text", paste0(prefix, ".bgen"))
  expect_refusal(open_genotypes(prefix), "could mean x.bed, x.bgen")
  unlink(paste0(prefix, ".fam"))
  expect_refusal(open_genotypes(bed), "Cannot find .*x.fam'")
})

test_that("a file that changed since it was opened is an error", {
  prefix <- file.path(withr::local_tempdir(), "x")
  handle <- open_genotypes(write_fileset(diag(3), prefix))
  Sys.setFileTime(paste0(prefix, ".bim"), Sys.time() + 60)
  expect_refusal(genotype_source(handle), "x.bim' has changed since it was opened")
  unlink(paste0(prefix, ".bed"))
  expect_refusal(dim(handle), "x.bed' has been moved or deleted")
})

test_that("positions are read up to the largest integer, and only from numbers", {
  bed <- cohort_bed(simulate_cohort(3, 4))
  positions_of <- function(pos) {
    writeLines(paste(1, letters[1:4], 0, pos, "A G"), sub("bed$", "bim", bed))
    source_variants(whole_source(open_genotypes(bed)))$pos
  }
  pos <- c("007", "1e3", "999999999", "2147483647")
  expect_identical(positions_of(pos), as.integer(pos))
  for (bad in c("12:", "/12", "4294967297")) expect_refusal(positions_of(bad), "position")
})
