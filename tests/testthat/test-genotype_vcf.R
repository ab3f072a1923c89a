expect_in_both <- function(vcf, expected, ...) {
  expect_equal(dosages_of(vcf, ...), expected, tolerance = 1e-8)
  expect_equal(dosages_of(as_bcf(vcf), ...), expected, tolerance = 1e-7)
}

test_that("calls are the same in VCF, bgzip and BCF, joined or split", {
  withr::local_seed(1)
  vcf <- file.path(withr::local_tempdir(), "x.vcf")
  split <- file.path(dirname(vcf), "split.bcf")
  for (most_alts in c(1, 4, 70)) {
    cohort <- random_cohort(sample(50:90, 1), 40, most_alts)
    write_cohort(cohort, vcf, phased = 0.5)
    bcftools("norm", "-m-", "-Ob", "-o", split, vcf)
    for (file in c(vcf, as_bgzip(vcf), as_bcf(vcf, "u"), split)) {
      expect_identical(dosages_of(file), cohort$counts)
      expect_identical(dim(open_genotypes(file)), dim(cohort$counts))
    }
    expect_identical(variants_of(as_bcf(vcf)), variants_of(vcf))
  }
})

test_that("dosages keep the file's decimals, in memory or on disk, on any number of threads", {
  withr::local_seed(2)
  vcf <- file.path(withr::local_tempdir(), "x.vcf")
  cohort <- random_cohort(300, 150)
  before <- list.files(tempdir())
  for (digits in c(2, 6, 9)) {
    withr::local_options(pgsbayes.threads = 1 + digits %% 2, pgsbayes.vcf_memory = 1e4 * digits)
    dosages <- blurred(cohort$counts, digits)
    write_cohort(cohort, vcf, dosages)
    expect_equal(dosages_of(as_bgzip(vcf)), dosages, tolerance = 1e-14)
    expect_equal(dosages_of(as_bcf(vcf)), dosages, tolerance = if (digits == 2) 1e-14 else 1e-7)
    expect_identical(dosages_of(vcf, dosage_field = "GT"), cohort$counts)
    expect_identical(dosages_of(vcf, as_calls = TRUE), cohort$counts)
  }
  if (.Platform$OS.type == "unix") expect_identical(list.files(tempdir()), before)
})

test_that("records may span the chunks that are read", {
  prefix <- file.path(withr::local_tempdir(), "x")
  plink2("--dummy", 9000, 500, 0.02, "acgt", "--seed", 1, "--make-bed", "--out", prefix)
  truth <- dosages_of(paste0(prefix, ".bed"))
  for (format in list(c("vcf", "bgz"), "vcf", "bcf")) {
    plink2("--bfile", prefix, "--export", format, "--out", prefix)
  }
  for (ending in c(".vcf.gz", ".vcf", ".bcf")) {
    expect_true(identical(dosages_of(paste0(prefix, ending)), truth))
  }
  expect_false(any(variants_of(paste0(prefix, ".bcf"))$other_is_ref))
})

test_that("DS comes before GP and GP before GT, and the choice is recorded", {
  vcf <- small_vcf(
    "1 1 a A G . GT:GP:DS 0/1:0,1,0:0.9 1/1:0,0,1:. ./.:0.5,0.5,0:5e-1",
    "1 2 b A G . GT:GP 0/1:0.1,0.8,0.1 1/1 ./.:0,0,0",
    "1 3 c A G . GT:GQ 0/1:9 ./1:9 .",
    "1 4 d A G,T . DS 0.5,1.5 . 0,2.001"
  )
  expect_in_both(vcf, rbind(c(0.9, 1, 1, 0.5, 1.5), c(2, 2, NA, NA, NA), c(0.5, NA, NA, 0, 2)))
  read <- function(...) {
    handle <- open_genotypes(vcf, ...)
    first <- source_dosages(genotype_source(handle, list(data.frame(id = "a"))))
    list(c(first), fields_read(handle))
  }
  expect_equal(read(), list(c(0.9, 2, 0.5), "DS"))
  expect_equal(read(dosage_field = "GP"), list(c(1, 2, 0.5), "GP"))
  expect_equal(read(dosage_field = "GT"), list(c(1, 2, NA), "GT"))
  calls <- small_vcf("1 1 a A G . GT 0/1 0/0")
  expect_refusal(dosages_of(calls, dosage_field = "DS"), "small.vcf' has no DS field")
})

test_that("GP may be multiallelic or on the Phred scale", {
  vcf <- small_vcf("1 1 a A G,T . GP 0,0.1,0.2,0.3,0.4,0 0,0,0,0,0,1")
  expect_in_both(vcf, cbind(c(0.9, 0), c(0.7, 2)))
  expect_in_both(small_vcf("1 1 a A G . GT:GP 0/1:10,0,10 1/1:990,990,0"), cbind(c(1, 2)))
})

test_that("haploid genotypes are put on the diploid scale", {
  vcf <- small_vcf(
    "X 1 a A G . GT 1 0 . 0/1", "X 2 b A G . GT:DS 1:0.9 0:0 .:0.4 0/1:0.9",
    "X 3 c A G . GP 0.1,0.9 1,0 . 0,1,0", "1 4 d A G . GT:DS .:1.2 0/0:0 .:0.4 1/1:2"
  )
  expect_in_both(vcf, rbind(c(2, 1.8, 1.8, 1.2), 0, c(NA, 0.8, NA, 0.4), c(1, 0.9, 1, 2)))
})

test_that("files as editors save them give the same genotypes", {
  vcf <- small_vcf("1 1 a A G . GT 0/1 0/0", "chr1 2 b a g . GT 1|1 ./.")
  lines <- readLines(vcf)
  saved <- function(text, path = vcf) {
    writeBin(charToRaw(text), path)
    dosages_of(path)
  }
  expected <- cbind(c(1, 0), c(2, NA))
  expect_identical(saved(paste0(lines, "\r\n", collapse = "")), expected)
  expect_identical(saved(paste0("\xef\xbb\xbf", paste(lines, collapse = "\n"))), expected)
  expect_identical(saved(paste0(paste0(lines, "\t\n", collapse = ""), "\n\n")), expected)
  expect_identical(saved(paste0(lines, "\n", collapse = ""), paste0(vcf, ".txt")), expected)
  expect_identical(with(variants_of(vcf), paste(chr, effect_allele)), c("1 G", "1 G"))
})

test_that("a malformed record is an error that names the file and the site", {
  refused <- function(record, message) {
    expect_refusal(dosages_of(small_vcf("1 1 a A G . GT 0/0 0/1", record)), message)
  }
  refused("1 2 b A G . GT 0/0 0/2", "small.vcf' is .* at '1:2', a GT value")
  refused("1 2 b A G . GT 0/0 0/x", "a GT value")
  refused("1 2 b A G . GT:GQ 0/0:10", "fewer columns")
  refused("1 2 b A G . GT 0/0 0/0 0/0", "more columns")
  refused("1 two b A G . GT 0/0 0/0", "'two' is not a position")
  refused("1 2 b A G . DS 0 2.5", "DS is 2.5 .*dosage_field")
  refused("1 2 b A G . DS 0 0,5", "one value for each ALT")
  refused("1 2 b A G . DS 0 high", "'high' is not a number")
  refused("1 2 b A G,T . GP 1,0,0 1,0,0,0", "wrong number of values")
  refused("1 2 b A G . GQ 10 10", "no GT, DS, HDS, GP or AP1")
})

test_that("an index finds the wanted sites, and spares reading the others", {
  withr::local_seed(3)
  cohort <- indexed_cohort(withr::local_tempdir())
  for (kind in c("tbi", "csi", "bcf")) {
    path <- if (kind == "bcf") as_bcf(cohort$vcf) else as_bgzip(cohort$vcf)
    bcftools("index", if (kind == "tbi") "-t", path)
    for (rows in list(1, 600, c(2, 299, 301), sort(sample(600, 40)))) {
      handle <- open_genotypes(path)
      source <- genotype_source(handle, list(cohort$places[rows, ]))
      expect_identical(source_dosages(source), cohort$counts[, rows, drop = FALSE])
      if (length(rows) == 1) expect_lt(handle$cache$scanned$scans[[1]]$variants_seen, 301)
    }
    other_build <- data.frame(id = "rs450", chr = "2", pos = 5L)
    source <- genotype_source(open_genotypes(path), list(other_build))
    expect_identical(source_dosages(source), cohort$counts[, 450, drop = FALSE])
  }
})

test_that("a stale or cut index is an error, and an old but valid one is not", {
  withr::local_seed(4)
  cohort <- indexed_cohort(withr::local_tempdir())
  path <- as_bgzip(cohort$vcf)
  bcftools("index", "-t", path)
  index <- paste0(path, ".tbi")
  read <- function() source_dosages(genotype_source(open_genotypes(path), list(cohort$places[9, ])))
  Sys.setFileTime(index, Sys.time() - 1e6)
  expect_identical(read(), cohort$counts[, 9, drop = FALSE])
  lines <- readLines(cohort$vcf)
  for (changed in list(lines[-50], c(lines, sub("^2", "3", lines[length(lines)])))) {
    writeLines(changed, cohort$vcf)
    as_bgzip(cohort$vcf)
    expect_refusal(read(), "x.vcf.gz.tbi' is stale")
  }
  writeBin(read_bytes(index)[1:99], index)
  expect_refusal(read(), "x.vcf.gz.tbi' is truncated")
})

test_that("a handle reads its VCF again only for variants that it lacks", {
  vcf <- small_vcf("1 1 a A G . GT 0/0", "1 2 b;c A G . GT 0/1", "1 3 d A G . GT 1/1")
  handle <- open_genotypes(vcf)
  source <- genotype_source(handle, list(data.frame(id = c("a", "c"))))
  expect_identical(source_variants(source)$id, c("a", "b;c"))
  expect_identical(genotype_source(handle, list(data.frame(id = "a"))), source)
  restored <- unserialize(serialize(handle, NULL))
  expect_identical(source_dim(genotype_source(restored, list(data.frame(id = "a")))), c(1L, 2L))
  expect_identical(source_variants(genotype_source(handle, list(data.frame(id = "d"))))$id, "d")
})

test_that("real files agree with bcftools", {
  files <- c("chr21-gzip.vcf.gz", "giab-grch38.vcf.gz", "imputed-gt-ds.vcf", "dosage-only.vcf.gz")
  for (path in real_file("genotypes", files)) {
    split <- withr::local_tempfile(fileext = ".vcf")
    bcftools("norm", "-m-", "--force", "-o", split, path)
    has_dosages <- grepl("ds|dosage", basename(path))
    text <- bcftools("query", "-f", if (has_dosages) "[%DS ]\\n" else "[%GT ]\\n", split)
    text <- unlist(strsplit(text[!startsWith(text, "[")], " "))
    truth <- if (has_dosages) as.numeric(text) else nchar(gsub("[0/|]", "", text))
    expect_true(isTRUE(all.equal(c(dosages_of(path)), truth)))
  }
  expect_identical(dim(open_genotypes(real_file("genotypes", "hapmap-chr20.bcf"))), c(60L, 63412L))
})

test_that("a BCF's counts are not trusted", {
  bcf <- as_bcf(small_vcf("1 1 a A G . GT 0/0 0/1"))
  connection <- gzfile(bcf, "rb")
  bytes <- readBin(connection, "raw", 1e5)
  close(connection)
  record <- 9 + readBin(bytes[6:9], "integer", endian = "little")
  damaged <- function(at, values) {
    writeBin(bytes, bcf)
    change_bytes(bcf, at, values)
    dosages_of(bcf)
  }
  expect_identical(damaged(1, 0x42), cbind(c(0, 1)))
  expect_refusal(damaged(4, 4), "unsupported version of BCF")
  expect_refusal(damaged(6, rep(255, 4)), "small.bcf' is truncated")
  expect_refusal(damaged(record + 1, rep(255, 4)), "ends within a record")
  expect_refusal(damaged(record + 9, 99), "chromosome is not in the header")
  expect_refusal(damaged(record + 27, c(255, 255)), "the data end early")
  expect_refusal(damaged(record + 29, c(255, 255, 255)), "another number of people")
})

test_that("decoded genotypes that cannot be written out are an error", {
  vcf <- small_vcf("1 1 a A G . GT 0/0 0/1")
  store <- list(path = file.path(vcf, "spill"), memory = 0)
  expect_refusal(
    cpp_scan_vcfs(vcf_pieces(open_genotypes(vcf), ""), NA_integer_, NULL, store, quiet_workers()),
    "Cannot create .*spill'.*TMPDIR"
  )
})
