test_that("files are joined by ID, whatever their format and order of people", {
  withr::local_seed(1)
  dir <- withr::local_tempdir()
  cohorts <- replicate(3, random_cohort(23, 6), simplify = FALSE)
  order <- sample(23)
  files <- c(
    write_fileset(cohorts[[1]]$counts, file.path(dir, "a")),
    write_fileset(cohorts[[2]]$counts[order, ], file.path(dir, "b"), paste0("p", order), chr = 2),
    write_cohort(cohorts[[3]], file.path(dir, "c.vcf"), chr = 3)
  )
  counts <- do.call(cbind, lapply(cohorts, \(cohort) cohort$counts))
  rows <- sample(18, 50, replace = TRUE)
  for (as_calls in c(FALSE, TRUE)) {
    source <- genotype_source(open_genotypes(files))
    expect_identical(source_dosages(source, rows, as_calls), counts[, rows])
    kept <- dosages_of(files, people = c("p20", "p3", "p20", "p11"), as_calls = as_calls)
    expect_identical(kept, counts[c(3, 11, 20), ])
  }
  expect_identical(dim(open_genotypes(files, people = "p3")), c(1L, 18L))
  expect_refusal(open_genotypes(files, people = c("p3", "q")), "1 ID not in .*a.bed': q")
})

test_that("files of different people are refused, unless the shared ones are named", {
  dir <- withr::local_tempdir()
  a <- write_fileset(diag(3), file.path(dir, "a"), c("x", "y", "z"))
  b <- write_fileset(2 * diag(2), file.path(dir, "b"), c("z", "x"), chr = 2)
  expect_refusal(open_genotypes(c(a, b)), "b.bed' lacks 1 person of .*a.bed': y")
  expect_refusal(open_genotypes(c(b, a)), "b.bed' lacks 1 person")
  expect_identical(dosages_of(c(a, b), people = c("x", "z"))[, 4], c(0, 2))
})

test_that("one IID in two families is two people", {
  dir <- withr::local_tempdir()
  fileset <- \(name, family, ids) write_fileset(cbind(0:2), file.path(dir, name), ids, family)
  a <- fileset("a", c("F", "G", "G"), c(1, 1, 2))
  b <- fileset("b", c("G", "G", "F"), c(2, 1, 1))
  expect_identical(ids_of(a), c("F_1", "G_1", "G_2"))
  expect_identical(dosages_of(c(a, b)), cbind(c(0, 1, 2), c(2, 1, 0)))
  others <- c(fileset("c", "F", 1:3), fileset("d", "G", 1:3))
  expect_refusal(open_genotypes(others), "1 is of family F in .* and of family G")
  twins <- c(fileset("e", "F", c(1, 1, 2)), fileset("f", "F", c(1, 2, 1)))
  expect_refusal(open_genotypes(twins), "repeats the ID 1")
})

test_that("given sex overrides that of the files", {
  bed <- write_fileset(diag(3), file.path(withr::local_tempdir(), "a"), sex = c(1, 2, 0))
  sex_with <- function(sex) {
    handle <- open_genotypes(bed, sex = sex)
    source_sex(genotype_source(handle), handle)
  }
  expect_identical(sex_with(NULL), c(1L, 2L, NA))
  expect_identical(sex_with(c(p3 = "Male", p1 = "F")), c(2L, 2L, 1L))
  expect_identical(sex_with(data.frame(IID = "p3", SEX = 2)), c(1L, 2L, 2L))
  expect_refusal(sex_with(c(p1 = 0, p2 = 1)), "not 0")
  expect_refusal(sex_with(1:3), "named by ID")
  expect_refusal(sex_with(c(q = 1)), "names nobody")
})

test_that("an ID is qualified only if it recurs in another family, and is always valid text", {
  bed <- cohort_bed(simulate_cohort(3, 2))
  ids_of <- function(family, id) {
    writeLines(paste(family, id, "0 0 2 -9"), sub("bed$", "fam", bed), useBytes = TRUE)
    source_ids(whole_source(open_genotypes(bed)))
  }
  id <- c("a", "b", "a")
  expect_identical(ids_of("f", id), id)
  expect_identical(ids_of(id, id), id)
  expect_identical(ids_of(c("a", "b", "c"), id), c("a_a", "b_b", "c_a"))
  expect_identical(ids_of(c("f", "f", "g"), id), c("f_a", "f_b", "g_a"))
  expect_identical(ids_of("f", c("a", "b", "Ren\xe9")), c("a", "b", "Ren<e9>"))
})
