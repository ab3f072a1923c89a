test_that("a sparse matrix with damaged indexes is refused", {
  skip_if_not_installed("Matrix")
  x <- Matrix::Matrix(0.5^abs(outer(1:30, 1:30, "-")), sparse = TRUE)
  x@p[10] <- 1e9L
  folder <- withr::local_tempdir()
  saveRDS(x, file.path(folder, "LD_chr1.rds"))
  map <- data.frame(chr = 1, pos = 1:30, a0 = "G", a1 = "A", rsid = paste0("rs", 1:30))
  saveRDS(cbind(map, af_UKBB = 0.3), file.path(folder, "map.rds"))
  expect_refusal(ld_reference(folder), "LD_chr1.rds.*sparse matrix is damaged")
  saveRDS(cbind(map, af_UKBB = 30), file.path(folder, "map.rds"))
  expect_refusal(ld_reference(folder), "af_UKBB must hold frequencies")
})
