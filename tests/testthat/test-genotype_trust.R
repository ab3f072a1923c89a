# Alleles, calls and files that must not be taken on trust.

typed_vcf <- function(..., frame = parent.frame()) {
  path <- small_vcf(..., frame = frame)
  formats <- sprintf(
    '##FORMAT=<ID=%s,Number=%s,Type=%s,Description="">',
    c("HDS", "AP1", "AP2", "DP", "AD", "LEN", "PL"), c(".", "A", "A", 1, "R", 1, "G"),
    rep(c("Float", "Integer"), 3:4)
  )
  writeLines(append(readLines(path), formats, 1), path)
  path
}

test_that("HDS is summed over a person's haplotypes", {
  vcf <- typed_vcf(
    "1 1 a A G . HDS 0.4,0.45 0.6,0.6", "1 2 b A G . GT:HDS 0|0:0.4,0.45 1|1:.",
    "1 3 c A G . GT:DS:HDS 0|0:0.1:0.4,0.4 0|1:1:0,0", "X 4 d A G . GT:HDS 1:0.9 0|1:0.1,0.8"
  )
  for (file in c(vcf, as_bcf(vcf))) {
    expect_equal(dosages_of(file), cbind(c(0.85, 1.2), c(0.85, 2), c(0.1, 1), c(1.8, 0.9)))
    expect_equal(dosages_of(file, dosage_field = "HDS")[, 3], c(0.8, 0))
  }
  expect_refusal(dosages_of(typed_vcf("1 1 a A G . HDS 1.5,0")), "not dosages of haplotypes")
})

test_that("Beagle's AP1 and AP2 are summed for each ALT allele", {
  vcf <- typed_vcf(
    "1 1 a A G . GT:AP1:AP2 0|0:0.4:0.45 1|1:0.6:0.6", "1 2 b A G . AP2:AP1 0.1:0.2 .:0.3",
    "1 3 c A G,T . GT:AP1:AP2 0|2:0.1,0.2:0,0.9 0|1:0.2,0:.",
    "1 4 d A G . DS:AP1:AP2 1:0:0 2:1:0.5", "X 5 e A G . GT:AP1:AP2 1:0.9 0|1:0.1:0.8"
  )
  expected <- cbind(c(0.85, 1.2), c(0.3, NA), c(0.1, 1), c(1.1, 0), c(1, 2), c(1.8, 0.9))
  for (file in c(vcf, as_bcf(vcf))) {
    expect_equal(dosages_of(file), expected)
    expect_equal(dosages_of(file, dosage_field = "AP")[, 5], c(0, 1.5))
  }
  expect_refusal(dosages_of(typed_vcf("1 1 a A G . AP1:AP2 0.5:1.5")), "lacks a probability")
})

test_that("a PR flag counts though the header does not declare it", {
  vcf <- small_vcf("1 1 a A G PR GT 0/1", "1 2 b A G APR;PRX GT 0/1", "1 3 c A G X=1;PR GT 0/1")
  for (file in c(vcf, convert(vcf, "flagged", ".pgen", "--make-pgen"))) {
    expect_equal(variants_of(file)$other_is_ref, c(FALSE, TRUE, FALSE))
  }
})

test_that("a call with no reads is missing, unless it was imputed", {
  vcf <- typed_vcf(
    "1 1 a A G . GT:AD:DP:GQ 0/0:0,0:0:0 0/0:9,0:9:0 0/1:1,1:2:0 0/0:9,0:9:20 0/1:0,0:0:30",
    "1 2 b A G . GT:DP 0/0:0 0/1:0 0/0:10 0/0:. 1/1",
    "1 3 c A G . GT:AD 0/0:0,0 0/0:10,0 1/1:0,1 0/0:. 0/0",
    "1 4 d A G . GT:DP:DS 0/0:0:0.1 0/1:0:1 0/0:0:0 0/0:0:0 1/1:0:2"
  )
  truth <- cbind(c(NA, NA, 1, 0, 1), c(NA, NA, 0, 0, 2), c(NA, 0, 2, 0, 0), c(0.1, 1, 0, 0, 2))
  for (file in c(vcf, as_bcf(vcf))) expect_equal(dosages_of(file), truth)
})

test_that("equal likelihoods show that a call has no reads", {
  vcf <- typed_vcf(
    "1 1 a A G . GT:PL 0/0:0,0,0 0/0:0,9,90 0/1:50,0,50 1/1:.",
    "1 2 b A . . GT:PL 0/0:0 0/0:0 0/0:0 0/0:0"
  )
  weights <- data.frame(id = c("a", "b"), effect_allele = "A", weight = c(1, 10), freq = 0.25)
  for (file in c(vcf, as_bcf(vcf))) {
    expect_equal(quietly(pgs_score(weights, file))$score, c(20.5, 22, 21, 20))
  }
})

test_that("LEN gives each person's own block", {
  vcf <- typed_vcf(
    "1 1 . C <*> . GT:GQ:LEN 0/0:50:10 0/0:50:25", "1 11 . C <*> . GT:GQ:LEN 0/0:50:9 ./.:.:.",
    "1 20 . A G,<*> . GT:GQ 0/1:50 ./.:.", "1 21 . C <*> . GT:GQ:LEN 0/0:50:10 ./.:.:."
  )
  weights <- data.frame(
    chr = 1, pos = c(10, 20, 30, 31), effect_allele = "A", other_allele = "G", ref_allele = "A",
    weight = c(100, 10, 1, 0.1), freq = 0
  )
  for (file in c(vcf, as_bcf(vcf))) {
    scores <- quietly(pgs_score(weights, file, center = FALSE))
    expect_equal(scores$score, c(212, 220))
    expect_equal(scores$n_missing, 0:1)
    expect_identical(variant_log(scores)$status[4], "absent")
  }
})

test_that("provisional REF alleles fill no site, whichever way they come", {
  dir <- withr::local_tempdir()
  vcf <- small_vcf(paste(1, 1:4, ". A G . GT 0/1"))
  weights <- data.frame(chr = 1, pos = 1:6, effect_allele = "G", other_allele = "A", weight = 1)
  major <- c("A", "A", "A", "G", "G", "A")
  bed <- write_fileset(diag(6), file.path(dir, "panel"))
  writeLines(paste(1, 1:6, 0, 1:6, chartr("AG", "GA", major), major), sub("bed$", "bim", bed))
  plink2("--bfile", file.path(dir, "panel"), "--make-pgen", "--out", file.path(dir, "made"))
  read <- function(weights, ...) sums_of(weights, vcf, absent = "reference", ...)
  pvar <- file.path(dir, "made.pvar")
  expect_refusal(read(weights[-4, ], reference = pvar), "provisional")
  unlink(file.path(dir, "made.pgen"))
  expect_refusal(read(weights, reference = pvar), "contradict the REF")
  expect_refusal(read(cbind(weights, ref_allele = major)), "contradict the REF")
  expect_equal(read(cbind(weights, ref_allele = "A"), reference = pvar), 4)
  true <- cbind(weights, ref_allele = "A")
  expect_equal(read(cbind(weights, ref_allele = major)[-4, ], reference = true), 3)
})

test_that("an exome, or a gVCF on another build, is not scored as reference", {
  weights <- data.frame(
    chr = 1, pos = 1:300 * 10, effect_allele = "G", other_allele = "A", ref_allele = "A", weight = 1
  )
  exome <- small_vcf(paste(1, 1:6 * 10, ". A G . GT 0/1"))
  read <- function(freq) sums_of(cbind(weights, freq), exome, absent = "reference")
  expect_refusal(read(0.3), "exome")
  expect_equal(read(0.01), 6)
  expect_refusal(read(NA), "exome")
  panel <- matrix(0:1, 60, 300)
  wide <- small_vcf(paste(1, 1:25 * 10, ". A G . GT 0/1"))
  expect_equal(sums_of(weights, wide, absent = "reference"), 25)
  reference <- open_genotypes(panel, variants = weights)
  expect_refusal(sums_of(weights, wide, absent = "reference", reference = reference), "exome")
  expect_refusal(pgs_score(weights, small_vcf("1 1 . C <*> END=9000 GT:GQ 0/0:50")), "lift_over")
})

test_that("a chromosome that a genome's file lacks is lost, however few its variants", {
  weights <- data.frame(chr = 1:2, pos = 5000, effect_allele = "A", ref_allele = "A", weight = 1)
  read <- function(sites) {
    sums_of(weights, small_vcf(paste(1, sites, ". A G . GT 0/1")), absent = "reference")
  }
  expect_equal(read(1:3), 4)
  expect_refusal(read(1:1000), "lack")
})

test_that("imputed haploid dosages are not taken for heterozygotes", {
  withr::local_seed(1)
  tally <- function(males, females) {
    all <- rbind(males, females)
    data.frame(
      called = nrow(all), sum = colSums(all), squares = colSums(all^2), male_called = nrow(males),
      male_sum = colSums(males), male_squares = colSums(males^2), haploid = 0, diploid = 0
    )
  }
  haplotypes <- function(people = 200) matrix(stats::rbeta(people * 30, 0.2, 0.4), people)
  diploid <- function(...) haplotypes(...) + haplotypes(...)
  expect_false(males_look_diploid(tally(2 * haplotypes(), diploid())))
  expect_true(males_look_diploid(tally(diploid(), diploid())))
  expect_true(males_look_diploid(tally(round(diploid(5)), round(diploid(5)))))
})

test_that("a file that is written to during a job is an error, in every format", {
  withr::local_seed(1)
  withr::local_options(pgsbayes.vcf_genotypes = 0)
  files <- write_every_format(withr::local_tempdir())
  wanted <- list(data.frame(id = paste0("rs", 1:12), effect_allele = "G"))
  for (path in files[!endsWith(files, "gzip.vcf.gz")]) {
    source <- genotype_source(open_genotypes(path), wanted, once = TRUE)
    Sys.setFileTime(path, Sys.time() + 60)
    expect_refusal(source_moments(source, 1:3), paste0(basename(path), "' has changed while"))
  }
})

test_that("a .fam or .psam that was saved again keeps its people, or is blamed", {
  dir <- withr::local_tempdir()
  bed <- write_fileset(diag(3), file.path(dir, "x"))
  fam <- data.frame(FID = "a", IID = c("p1", "p2", "100000"), PAT = 0, MAT = 0, SEX = c(1, 2, 0))
  fam$Y <- -9
  people <- function(table = fam, ...) {
    plain <- list(quote = FALSE, row.names = FALSE, col.names = FALSE)
    options <- utils::modifyList(plain, list(...))
    do.call(utils::write.table, c(list(table, sub("bed$", "fam", bed)), options))
    source <- people_source(open_genotypes(bed))
    list(source_ids(source), cpp_source_people(source, "sex"))
  }
  saved <- list(
    people(row.names = TRUE), people(quote = TRUE), people(eol = "\r"), people(sep = ";"),
    people(sep = ", "), people(sep = ",", quote = TRUE, row.names = TRUE, col.names = NA),
    people(replace(fam, 1, "Site A"), sep = "\t"), people(replace(fam, 1, "Site A"), quote = TRUE),
    people(cbind(fam, 1.5)), people(fam[c(2, 5)], col.names = TRUE),
    people(fileEncoding = "UTF-16"), people(replace(fam, 2, c("p1", "p2", "1e+05")))
  )
  expect_identical(unique(saved), list(list(fam$IID, c(1L, 2L, NA))))
  for (family in list("Site A", c("a", "Site A", "a"))) {
    expect_refusal(people(replace(fam, 1, family)), "x.fam' has 7 columns in place of 6")
  }
  expect_refusal(people(replace(fam, 2, "1.23E+11")), "a spreadsheet has rounded")
})

test_that("a .bim with row names or a spreadsheet's positions is refused", {
  bed <- write_fileset(cbind(0:2), file.path(withr::local_tempdir(), "x"))
  for (line in paste(c("1 1 rs1 0 100", "1 1 rs1 100", "1 a 0 1.000", "1 a 0 1.23E+08"), "G A")) {
    writeLines(line, sub("bed$", "bim", bed))
    expect_refusal(open_genotypes(bed), "Line 1 of .*x.bim'")
  }
})

test_that("people's IDs outlive the package", {
  code <- quote({
    weights <- data.frame(id = "a", effect_allele = "A", weight = 1)
    scores <- pgs_score(weights, rbind(ann = c(a = 1)))
    home <- system.file(package = "pgsbayes")
    unloadNamespace("pgsbayes")
    library.dynam.unload("pgsbayes", home)
    cat(unserialize(serialize(scores$id, NULL)), "\n")
  })
  expect_identical(run_apart(code), "ann ")
})
