test_that("matrices, data frames and vectors give their values and IDs", {
  x <- matrix(c(0L, 1L, NA, 2L), 2, dimnames = list(c("007", "b"), c("u", "v")))
  for (form in list(x, x + 0, as.data.frame(x), data.frame(who = factor(rownames(x)), x))) {
    expect_identical(dosages_of(form), unname(x) + 0)
    expect_identical(ids_of(form), c("007", "b"))
    expect_identical(variants_of(form)$id, c("u", "v"))
  }
  expect_identical(ids_of(data.frame(u = 0:1, eid = c(1e5, 1e15))), c("100000", "1000000000000000"))
  expect_identical(ids_of(unname(x)), c("1", "2"))
  expect_identical(dosages_of(c(u = 2, v = 0.5)), cbind(2, 0.5))
  expect_identical(dosages_of(data.frame(u = 1, v = NA)), cbind(1, NA))
})

test_that("values that are not dosages are refused", {
  expect_refusal(open_genotypes(cbind(u = 0:1, v = c(1L, -9L))), "2 has -9 at variant 2 \\(v\\)")
  expect_refusal(open_genotypes(cbind(c(NA, 0L, 3L, integer(9)))), "person 3 has 3")
  expect_refusal(open_genotypes(cbind(c(NA, -0.1, numeric(9)))), "person 2 has -0.1")
  for_each_simd(function() {
    weights <- data.frame(effect_allele = "A", weight = 1)
    expect_refusal(pgs_score(weights, cbind(c(NA, 2.1, numeric(20)))), "person 2 has 2.1")
  })
  expect_refusal(open_genotypes(cbind(Inf)), "from 0 to 2")
  expect_refusal(open_genotypes(cbind("A/A")), "not a character matrix")
  expect_refusal(open_genotypes(list(1)), "not list")
  expect_refusal(open_genotypes(data.frame(u = 0:1, v = c("1", "."))), "these are not: v")
  expect_refusal(open_genotypes(matrix(0, 0, 2)), "a person and a variant")
})

test_that("column names give alleles only where they clearly hold them", {
  named <- function(...) {
    table <- variants_of(matrix(0, 1, ...length(), dimnames = list(NULL, c(...))))
    do.call(paste, table[c("id", "chr", "pos", "effect_allele", "other_allele")])
  }
  expect_identical(
    named("rs1_A", "rs2_GT(/G)", "chr1:10:A:G", "X_20_C_T", "2:30:A:G_A", "X2.30.A.G_G"),
    c(
      "rs1 NA NA A NA", "rs2 NA NA GT G", "chr1:10:A:G 1 10 G A", "X_20_C_T X 20 T C",
      "2:30:A:G 2 30 A G", "X2.30.A.G 2 30 G A"
    )
  )
  expect_identical(named("snp_A", "snp_B"), c("snp_A NA NA NA NA", "snp_B NA NA NA NA"))
})

test_that("PLINK's .raw export reads as its cohort", {
  withr::local_seed(1)
  cohort <- random_cohort(12, 8)
  vcf <- write_cohort(cohort, file.path(withr::local_tempdir(), "x.vcf"))
  raw <- utils::read.delim(convert(vcf, "x", ".raw", "--export", "A", "include-alt"))
  expect_identical(dosages_of(raw), 2 - cohort$counts)
  expect_identical(ids_of(raw), cohort$ids)
  expect_identical(do.call(paste, variants_of(raw)[c(1, 5, 6)]), paste0("rs", 1:8, " A G"))
})

test_that("a table of variants is paired by ID, else in order", {
  x <- cbind(u = 0, v = 1)
  table <- data.frame(id = c("w", "v", "u"), effect_allele = c("A", "C", "G"))
  expect_identical(variants_of(x, variants = table)$effect_allele, c("G", "C"))
  expect_identical(variants_of(unname(x), variants = table[1:2, ])$id, c("w", "v"))
  expect_refusal(open_genotypes(unname(x), variants = table), "has 3 rows, but .* 2 variants")
  expect_refusal(open_genotypes(x, variants = table[2:1, ]), "list different variants")
  expect_refusal(open_genotypes(x, variants = data.frame(pos = c("1", "2"))), "must be numeric")
})

test_that("a handle outlasts R's moving of a renamed matrix", {
  withr::local_seed(9)
  original <- matrix(as.double(rbinom(1e5, 2, 0.3)), 1000)
  renamed <- original
  colnames(renamed) <- paste0("v", 1:100)
  expected <- original + 0
  handle <- open_genotypes(renamed)
  cor(renamed) # asks for writable memory, which it gets by copying
  rm(original)
  gc()
  replicate(5, rep(9, 1e5)) # takes over any memory that was freed
  expect_identical(source_dosages(genotype_source(handle)), expected)
})
