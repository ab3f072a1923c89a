population <- drifted_population(1000, 1)
other <- drifted_population(300, 2)
set.seed(1)
effect <- simulate_effects(population, 0.05, 0.05)
gwas <- simulate_gwas(subset_cohort(population, 301:1000), effect, 2e4)[1:800, ]
other_gwas <- simulate_gwas(other, numeric(2400), 2e4)[1:800, ]
panel <- subset_cohort(population, 1:300, 1:800)
variants <- transform(cohort_variants(panel), freq = colMeans(panel) / 2)
block <- rep(1:4, c(150, 250, 203, 197))
rows <- split(1:800, block)
write_tsv <- function(x, ...) write.table(x, file.path(...), quote = FALSE, row.names = FALSE)
snpinfo <- with(variants, data.frame(CHR = chr, SNP = id, BP = pos, A1 = "A", A2 = "G"))

# Near the diagonal each block is the panel's own matrix, and it is never indefinite.
expect_panel <- function(ld, calls = panel, tolerance = 0.01) {
  expect_length(ld$blocks, 2)
  expect_equal(ld$people, 300, tolerance = 0.25)
  found <- band_matrix(ld$blocks[[2]]$band)
  on <- 401:800
  expect_equal(ld$blocks[[2]]$variant, on)
  expected <- cor(calls[, on]) * outer(block[on], block[on], "==")
  expect_lt(max(abs(found - expected)[abs(row(found) - col(found)) < 3]), tolerance)
  expect_lt(mean(abs(found[row(found) - col(found) == 90])), 0.02)
  expect_gt(least_of(found), -0.005)
}

write_hdf5 <- function(folder, calls) {
  dir.create(folder)
  for (chr in 1:2) {
    file <- hdf5r::H5File$new(file.path(folder, sprintf("ldblk_1kg_chr%d.hdf5", chr)), "w")
    blocks <- list(rows[[2 * chr - 1]], integer(), rows[[2 * chr]])
    for (k in 1:3) {
      group <- file$create_group(paste0("blk_", k))
      group[["ldblk"]] <- if (k == 2) numeric() else unname(cor(calls[, blocks[[k]]]))
      group[["snplist"]] <- if (k == 2) numeric() else variants$id[blocks[[k]]]
    }
    file$close_all()
  }
}

test_that("PRS-CS's and PRS-CSx's folders are read, and a GWAS picks its population", {
  skip_if_not_installed("hdf5r")
  root <- withr::local_tempdir()
  flip <- rep(c(1, -1), 400)
  write_hdf5(file.path(root, "ldblk_1kg_eur"), panel)
  write_hdf5(file.path(root, "ldblk_1kg_eas"), sweep(other[, 1:800], 2, flip, "*"))
  expect_refusal(ld_reference(file.path(root, "ldblk_1kg_eas")), "no snpinfo")
  write_tsv(cbind(snpinfo, MAF = variants$freq), root, "ldblk_1kg_eur", "snpinfo_1kg_hm3")
  expect_panel(ld_of(file.path(root, "ldblk_1kg_eur"), gwas))
  expect_refusal(ld_of(file.path(root, "ldblk_1kg_eur"), other_gwas), "does not have the ancestry")

  columns <- list(FRQ_EAS = other_gwas$freq, FRQ_EUR = variants$freq, FLP_EAS = flip, FLP_EUR = 1)
  write_tsv(cbind(snpinfo, columns), root, "snpinfo_mult_1kg_hm3")
  expect_panel(ld_of(file.path(root, "ldblk_1kg_eas"), other_gwas), other)
  expect_match(ld_of(root, gwas)$chosen, "ldblk_1kg_eur")
  expect_panel(ld_of(root, other_gwas, "se"), other)
  expect_refusal(ld_reference(root), "several populations.*ldblk_1kg_eas")

  file <- file.path(root, "ldblk_1kg_eur", "ldblk_1kg_chr2.hdf5")
  expect_refusal(ld_reference(file), "Give the folder")
  writeBin(readBin(file, "raw", 5000), file)
  expect_refusal(ld_of(root, gwas), "chr2.hdf5' cannot be read")
})

test_that("LDpred2's folder is read, and its cut at a window leaves no indefinite matrix", {
  skip_if_not_installed("Matrix")
  folder <- withr::local_tempdir()
  for (chr in 1:2) {
    on <- variants$chr == chr
    x <- cor(panel[, on]) * outer(block[on], block[on], "==") * (abs(outer(1:400, 1:400, "-")) < 70)
    file <- file.path(folder, sprintf("LD_with_blocks_chr%d.rds", chr))
    saveRDS(Matrix::Matrix(unname(x), sparse = TRUE), file, compress = FALSE)
  }
  expect_lt(least_of(x), -0.05)
  expect_refusal(ld_reference(folder), "no map.rds")
  map <- with(variants, data.frame(
    chr = as.integer(chr), pos, a0 = "G", a1 = "A", rsid = id, af_UKBB = freq
  ))
  saveRDS(map, file.path(folder, "map_hm3_plus.rds"))
  expect_panel(ld_of(folder, gwas))
  expect_equal(ld_reference(folder, gwas[1:50, ], n = 500)$people, 500)
  saveRDS(map[-800, ], file.path(folder, "map_hm3_plus.rds"))
  expect_refusal(ld_reference(folder), "matrix of 400 variants where the reference lists 399")
})

test_that("SBayesRC's folder is read, kept in a file, and refused when cut", {
  folder <- withr::local_tempdir()
  for (k in 1:4) {
    parts <- eigen(cor(panel[, rows[[k]]]), symmetric = TRUE)
    kept <- seq_len(which.max(cumsum(parts$values) >= 0.995 * length(rows[[k]])))
    file <- file.path(folder, sprintf("block%d.eigen.bin", k))
    numbers <- c(length(rows[[k]]), 0.995, parts$values[kept], parts$vectors[, kept])
    sizes <- c(length(rows[[k]]), length(kept))
    writeBin(c(writeBin(sizes, raw()), writeBin(numbers, raw(), size = 4)), file)
  }
  names(snpinfo)[1:3] <- c("Chrom", "ID", "PhysPos")
  write_tsv(cbind(snpinfo, A1Freq = variants$freq, N = 300, Block = block), folder, "snp.info")
  expect_panel(ld_of(folder, gwas), tolerance = 0.03)
  expect_panel(ld_of(ld_reference(folder, file = withr::local_tempfile()), gwas), tolerance = 0.03)
  writeBin(readBin(file, "raw", 5000), file)
  expect_refusal(ld_of(folder, gwas), "block4.eigen.bin' cannot be read")
  unlink(file)
  expect_refusal(ld_of(folder, gwas), "lacks '.*block4")
})
