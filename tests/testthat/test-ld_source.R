test_that("genotypes and their stored reference give the same blocks", {
  path <- system.file("extdata", "cohort.bed", package = "pgsbayes")
  gwas <- data.frame(
    variant = 1:3000, freq = NA, maf = NA, z = 0, se = NA, n = NA, chr = NA, pos = NA,
    favoured = FALSE
  )
  direct <- ld_for_gwas(ld_source(path), gwas)
  stored <- ld_for_gwas(ld_source(ld_reference(path)), gwas[direct$status == "used", ])
  expect_equal(direct$people, 1000)
  expect_identical(lapply(direct$blocks, `[[`, "band"), lapply(stored$blocks, `[[`, "band"))
})
