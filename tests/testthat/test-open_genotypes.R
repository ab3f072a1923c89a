test_that("a .bed gives the calls that PLINK 2 wrote, in any order of variants", {
  withr::local_seed(1)
  for (people in c(1, 4, 7, 66)) {
    cohort <- random_cohort(people, 20)
    vcf <- write_cohort(cohort, file.path(withr::local_tempdir(), "x.vcf"))
    source <- genotype_source(open_genotypes(convert(vcf, "x", ".bed", "--make-bed")))
    rows <- c(3:9, 9, 1, 20:18)
    expect_identical(source_dosages(source, rows, TRUE), cohort$counts[, rows, drop = FALSE])
    expect_identical(source_ids(source), cohort$ids)
  }
})

test_that("a .bed of the wrong size or mode is refused", {
  bed <- write_fileset(diag(5), file.path(withr::local_tempdir(), "x"))
  writeBin(c(read_bytes(bed), as.raw(0)), bed)
  expect_refusal(open_genotypes(bed), "wrong size: 14 bytes, where 5 people and 5 variants take 13")
  change_bytes(bed, 3, 0)
  expect_refusal(open_genotypes(bed), "sample-major")
  change_bytes(bed, 3, 16)
  expect_refusal(open_genotypes(bed), "storage mode 16")
  change_bytes(bed, 1, 0)
  expect_refusal(open_genotypes(bed), "is not a PLINK .bed file")
})

test_that("a .bim is read as R and editors write it", {
  bed <- write_fileset(diag(3), file.path(withr::local_tempdir(), "x"), c("007", "1e5", "NA"))
  bim <- sub("bed$", "bim", bed)
  text <- "\xef\xbb\xbfchr1  a 0.5 1e+05 a g\r\n\r\nscaffold_7\t.\tNA\t-1\t0\tT\r\n X c 0 7 D d"
  writeBin(charToRaw(text), bim)
  expect_identical(variants_of(bed), data.frame(
    id = c("a", NA, "c"), chr = c("1", "scaffold_7", "X"), pos = c(100000L, NA, 7L),
    cm = c(0.5, 0, 0), effect_allele = c("A", NA, "D"), other_allele = c("G", "T", "d"),
    other_is_ref = FALSE
  ))
  expect_identical(ids_of(bed), c("007", "1e5", "NA"))
  writeLines(c("1 a 0 1 A G", "1 b 0 2 A"), bim)
  expect_refusal(open_genotypes(bed), "Line 2 of .*x.bim' has 5 of the 6 columns")
  writeLines("1 a 0 1.5 A G", bim)
  expect_refusal(open_genotypes(bed), "'1.5' where a position should be")
})

test_that("a handle prints, has dimensions and survives saveRDS()", {
  counts <- cbind(0:2, c(NA, 1, 1))
  bed <- write_fileset(counts, file.path(withr::local_tempdir(), "x"))
  vcf <- small_vcf("1 1 a A G . GT 0/0 0/1 1/1", "1 2 b A G . GT ./. 0/1 0/1")
  for (x in list(bed, vcf, counts)) {
    handle <- open_genotypes(x)
    expect_identical(genotype_source(handle), genotype_source(open_genotypes(handle)))
    restored <- unserialize(serialize(handle, NULL))
    expect_identical(dim(restored), c(3L, 2L))
    expect_identical(dosages_of(restored), counts)
  }
  expect_output(print(open_genotypes(bed)), "3 people at 2 variants, in x.bed")
  expect_output(print(open_genotypes(vcf)), "3 people, in small.vcf")
})

test_that("options are checked", {
  x <- diag(2)
  expect_refusal(open_genotypes(open_genotypes(x), people = "1"), "already open")
  expect_refusal(open_genotypes(x, male_x = 0), "`male_x` must be one number, 1 or 2")
  expect_refusal(open_genotypes(x, dosage_field = "DS"), "`dosage_field` is for VCF")
  expect_refusal(open_genotypes(x, sample_file = "a"), "`sample_file` is for BGEN")
  expect_refusal(open_genotypes(x, people = c(TRUE, FALSE)), "`people` must be a vector of")
  vcf <- small_vcf("1 1 a A G . GT 0/0")
  expect_refusal(open_genotypes(vcf, dosage_field = "PL"), "`dosage_field` must be one of")
  expect_refusal(open_genotypes(vcf, variants = data.frame(id = "a")), "`variants` is for a matrix")
})

# Text that ends at a line break, and a table's last field, can be cut unnoticed.
test_that("a file cut at any length is an error that names it", {
  withr::local_seed(2)
  dir <- withr::local_tempdir()
  for (main in write_every_format(dir, people = 9, sites = 4)) {
    for (path in open_genotypes(main)$parts[[1]]$files) {
      whole <- read_bytes(path)
      truth <- dosages_of(main)
      lengths <- unique(c(0:3, sample(length(whole) - 1, 12), length(whole) - c(1:3, 28)))
      outcomes <- vapply(lengths[lengths >= 0], function(length) {
        writeBin(whole[seq_len(length)], path)
        read <- tryCatch(dosages_of(main), pgsbayes_error = conditionMessage)
        if (is.character(read)) {
          return(grepl(tools::file_path_sans_ext(basename(path)), read, fixed = TRUE))
        }
        if (endsWith(path, ".vcf")) truth <- truth[, seq_len(ncol(read)), drop = FALSE]
        grepl("(vcf|bim|fam|pvar|psam|sample)$", path) && identical(read, truth)
      }, NA)
      expect_true(all(outcomes), label = paste(basename(path), toString(lengths[!outcomes])))
      writeBin(whole, path)
    }
  }
})

test_that("a file with damaged bytes gives dosages in range or an error that names it", {
  withr::local_seed(3)
  for (path in write_every_format(withr::local_tempdir(), people = 70, sites = 5)) {
    whole <- read_bytes(path)
    outcomes <- replicate(15, {
      at <- sample(length(whole), 2)
      writeBin(replace(whole, at, as.raw(sample(c(0, 255, sample(255, 2)), 2))), path)
      read <- tryCatch(dosages_of(path), pgsbayes_error = conditionMessage)
      if (is.character(read)) {
        grepl(basename(path), read, fixed = TRUE)
      } else {
        all(read >= 0 & read <= 2, na.rm = TRUE)
      }
    })
    expect_true(all(outcomes), label = basename(path))
  }
})

test_that("a .fam that has lost a line is an error, and one with column names is read", {
  withr::local_seed(8)
  cohort <- simulate_cohort(11, 40)
  bed <- cohort_bed(cohort, file.path(withr::local_tempdir(), "x"))
  fam <- sub("bed$", "fam", bed)
  lines <- readLines(fam)
  for (names in c("FID IID PAT MAT SEX PHENOTYPE", "V1 V2 V3 V4 V5 V6", "fam id pa ma Sex trait")) {
    writeLines(c(names, lines), fam)
    expect_identical(ids_of(bed), rownames(cohort))
  }
  for (lost in list(1, 11, 4:5)) {
    writeLines(lines[-lost], fam)
    expect_refusal(open_genotypes(bed), "x.bed' holds more people than the .*x.fam' lists")
  }
})
