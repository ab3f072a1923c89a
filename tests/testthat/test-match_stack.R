person_vcf <- function(dir, name, records, id = name) {
  path <- file.path(dir, paste0(name, ".vcf"))
  records <- sub("^((\\S+ ){5})", "\\1. . ", records)
  writeLines(c(vcf_header(id), gsub(" ", "\t", records)), path)
  path
}

stack_weights <- data.frame(
  id = paste0("rs", 1:4), chr = 1, pos = 1:4 * 10, effect_allele = c("G", "A", "A", "AT"),
  other_allele = c("A", "G", "G", "A"), ref_allele = "A", weight = 10^(3:0), freq = 0.5
)

test_that("one sequencing VCF for each person scores as the cohort's VCF does", {
  withr::local_seed(1)
  dir <- withr::local_tempdir()
  copies <- matrix(stats::rbinom(9 * 80, 2, rep(c(0, 0.2, 0.6, 0.9), each = 9)), 9)
  weights <- data.frame(
    chr = 1, pos = 1:80, effect_allele = c("G", "A"), other_allele = c("A", "G"), ref_allele = "A",
    weight = stats::rnorm(80)
  )[sample(80), ]
  paths <- vapply(1:9, function(k) {
    at <- which(copies[k, ] > 0)
    person_vcf(dir, paste0("p", k), paste("chr1", at, ". A G . GT", c("0/1", "1/1")[copies[k, at]]))
  }, "")
  counted <- abs(rep(c(0, 2), each = 9) - copies)
  truth <- drop(counted[, weights$pos] %*% weights$weight)
  expect_refusal(pgs_score(weights, paths), "as a sequencing VCF does")
  expect_equal(sums_of(weights, paths, absent = "reference"), truth)
  two <- sums_of(weights, rev(paths), absent = "reference", people = c("p2", "p7"))
  expect_equal(two, truth[c(7, 2)])
  expect_identical(dim(open_genotypes(paths)), c(9L, sum(colSums(copies) > 0)))
  elsewhere <- person_vcf(dir, "moved", paste("1", 501:550, ". A G . GT 0/1"))
  expect_refusal(sums_of(weights, c(paths, elsewhere), absent = "reference"), "moved.vcf' differs")
})

test_that("each person's blocks, other alleles, padding and dosages are their own", {
  dir <- withr::local_tempdir()
  paths <- c(
    person_vcf(dir, "ann", c(
      "1 1 . C <*> END=29 GT:GQ 0/0:50", "1 30 . A C,<*> . GT 0/1", "1 40 . AT ATT . GT 1/1"
    )),
    person_vcf(dir, "bob", c(
      "1 9 . CA CG . GT 1/1", "1 20 . A G . GT:DS 0/1:0.75", "1 25 . T <*> END=45 GT:GQ 0/0:50"
    )),
    person_vcf(dir, "cy", c(
      "1 5 . C <*> END=25 GT:GQ 0/0:0", "1 30 . A G . GT 1/1", "1 40 . A AT . GT 0/1"
    ))
  )
  scores <- quietly(pgs_score(stack_weights, paths, center = FALSE, min_overlap = 0))
  expect_identical(scores$id, c("ann", "bob", "cy"))
  expect_equal(scores$score, c(212, 2145, 1101))
  expect_equal(scores$n_missing, c(0, 0, 2))
})

test_that("files with one name are several people, unless they are parts of one genome", {
  dir <- withr::local_tempdir()
  file <- function(name, id, chr, call) {
    person_vcf(dir, name, paste(chr, 1:2, ". A G . GT", c(call, "0/0")), id)
  }
  weights <- data.frame(chr = 1:2, pos = 1, effect_allele = "G", weight = c(1, 10))
  alike <- c(file("a", "S", 1, "0/1"), file("b", "S", 1, "1/1"))
  expect_identical(ids_of(alike), c("a", "b"))
  expect_identical(ids_of(stats::setNames(alike, c("x", "y"))), c("x", "y"))
  expect_equal(sums_of(weights[1, ], alike), 1:2)
  ann <- c(alike[1], file("c", "S", 2, "1/1"))
  expect_equal(sums_of(weights, ann), 21)
  bob <- c(file("d", "bob", 2, "0/1"), file("e", "bob", 1, "0/0"))
  expect_equal(sums_of(weights, c(ann[1], bob, ann[2])), c(21, 10))
  apart <- c(file("f", "SAMPLE", 1, "0/1"), person_vcf(dir, "g", "1 9 . A G . GT 0/0", "SAMPLE"))
  expect_identical(ids_of(apart), c("f", "g"))
})

test_that("a male's absent site on X is haploid like his others", {
  dir <- withr::local_tempdir()
  paths <- c(
    person_vcf(dir, "he", "X 50000001 . A G . GT 1"),
    person_vcf(dir, "she", "X 50000002 . A G . GT 0/1")
  )
  weights <- data.frame(
    chr = "X", pos = 50000001:50000002, effect_allele = c("G", "A"), other_allele = c("A", "G"),
    ref_allele = "A", weight = c(10, 1)
  )
  expect_equal(sums_of(weights, paths, absent = "reference", male_x = 1), c(11, 1))
})

test_that("`people` takes a keep file in any usual layout", {
  dir <- withr::local_tempdir()
  bed <- write_fileset(diag(4), file.path(dir, "x"), c("007", "b", "c", "d"), family = 1:4)
  keep <- file.path(dir, "keep")
  layouts <- list(
    c("c", "007"), c("3 c", "1 007"), c("#FID\tIID", "3\tc", "1\t007"), c("#IID", "c", "007"),
    c('"age","sex","eid"', '50,1,"c"', '60,2,"007"'), c("3 c 0 0 1 -9", "", "1 007 0 0 2 -9")
  )
  for (lines in layouts) {
    writeLines(lines, keep)
    expect_identical(expect_silent(ids_of(bed, people = keep)), c("007", "c"))
  }
  writeLines(c("2 b", "9 z"), keep)
  expect_message(expect_identical(ids_of(bed, people = keep), "b"), "lack 1 person of .*: z")
  repeated <- write_fileset(diag(2), file.path(dir, "y"), c("b", "b"), family = 1:2)
  expect_identical(quietly(ids_of(repeated, people = keep)), "2_b")
  writeLines("z", keep)
  expect_refusal(open_genotypes(bed, people = keep), "lists nobody")
})
