set.seed(1)
cohort <- simulate_cohort(200, 900, rho = 0.9, chromosomes = 3)
gwas <- simulate_gwas(cohort, simulate_effects(cohort, 0.05, 0.05), 2e4)
bed <- cohort_bed(cohort)
in_memory <- ld_reference(bed)
path <- withr::local_tempfile(.local_envir = teardown_env())
on_disk <- ld_reference(bed, file = path)
bytes <- readBin(path, "raw", file.size(path))
matrices <- function(bands) lapply(bands, band_matrix)

weights_from <- function(ld) {
  set.seed(2)
  quietly(pgs_weights(gwas, prior_mixture(), ld))$weight
}

test_that("a file holds what memory does, and the object and the path both fit alike", {
  expect_null(on_disk$bands[[1]]$values)
  expect_identical(matrices(on_disk$bands), matrices(in_memory$bands))
  expect_identical(on_disk$variants, in_memory$variants)
  expect_identical(variant_log(ld_reference(path)), variant_log(in_memory))
  expected <- weights_from(in_memory)
  expect_identical(weights_from(path), expected)
  expect_identical(weights_from(unserialize(serialize(on_disk, NULL))), expected)
  expect_output(print(on_disk), "Kept in")
})

test_that("a future's worker fits from the file, and its weights are scored with others", {
  skip_on_cran()
  skip_if_not_installed("future")
  withr::defer(future::plan("sequential"))
  future::plan(future::multisession, workers = I(1))
  genotypes <- open_genotypes(bed)
  fit <- function(gwas, ld, genotypes) {
    set.seed(2, "Mersenne-Twister")
    suppressMessages(pgsbayes::pgs_weights(gwas, ld = ld, genotypes = genotypes))
  }
  environment(fit) <- baseenv()
  apart <- future::value(future::future(fit(gwas, path, genotypes), seed = TRUE))
  scores <- quietly(pgs_score(list(apart = apart, here = fit(gwas, path, genotypes)), genotypes))
  expect_equal(scores$score[scores$name == "apart"], scores$score[scores$name == "here"])
})

test_that("references of every kind can be written, also over their own file", {
  copy <- withr::local_tempfile()
  ld_reference(in_memory, file = copy)
  expect_identical(matrices(ld_reference(copy, file = copy)$bands), matrices(in_memory$bands))
  exact <- 0.5^abs(outer(1:30, 1:30, "-"))
  names <- data.frame(id = c("", "two\nlines", NA, "\u00e9", 5:30), effect_allele = "A")
  written <- ld_reference(exact, names, file = copy)
  kept <- c("envelope", "variants")
  expect_identical(written[kept], ld_reference(exact, names)[kept])
  panel <- ld_reference(cor(cohort), cohort_variants(cohort), n = 200, file = copy)
  expect_lt(max(abs(unlist(matrices(panel$bands)) - unlist(matrices(in_memory$bands)))), 0.02)
})

test_that("any changed byte or cut is refused", {
  damaged <- withr::local_tempfile()
  set.seed(3)
  for (at in c(17:64, sample(length(bytes), 30), length(bytes) - 0:9)) {
    writeBin(replace(bytes, at, xor(bytes[at], as.raw(2^sample(0:7, 1)))), damaged)
    expect_refusal(ld_of(damaged, gwas), "damaged|later version")
  }
  for (size in c(16, 20, 63, 64, 5000, length(bytes) - 1)) {
    writeBin(bytes[seq_len(size)], damaged)
    expect_refusal(ld_reference(damaged), "damaged or cut short")
  }
})

test_that("an object whose file has gone or been replaced is refused", {
  file <- withr::local_tempfile()
  object <- ld_reference(bed, file = file)
  ld_reference(cohort_bed(subset_cohort(cohort, 1:150)), file = file)
  expect_refusal(ld_of(object, gwas), "replaced")
  unlink(file)
  expect_refusal(ld_of(object, gwas), "not there")
})

test_that("a failure leaves the old file, and another kind of file is never replaced", {
  folder <- withr::local_tempdir()
  file <- file.path(folder, "panel.ld")
  file.copy(path, file)
  expect_error(ld_reference(cohort[1:50, ], file = file), class = "pgsbayes_small_panel")
  expect_identical(readBin(file, "raw", 1e8), bytes)
  expect_identical(list.files(folder), "panel.ld")
  expect_refusal(ld_reference(bed, file = bed), "no LD file")
  expect_refusal(ld_reference(bed, file = file.path(folder, "none", "x")), "does not exist")
})

test_that("LD beyond the budget goes to a temporary file, unchanged, which goes when it does", {
  withr::local_options(pgsbayes.memory = 1e5)
  ld <- ld_of(bed, gwas)
  bands <- lapply(ld$blocks, `[[`, "band")
  expect_null(collect(bands, "values"))
  expect_identical(matrices(bands), matrices(in_memory$bands))
  file <- bands[[1]]$file
  rm(ld, bands)
  gc()
  expect_false(file.exists(file))
})

test_that("LD that memory could not cache is made on demand, with the same values", {
  size <- sum(vapply(in_memory$bands, band_bytes, 0))
  expected <- weights_from(in_memory)
  local_replacement("check_memory", function(...) NULL)
  withr::local_options(pgsbayes.memory = 2 * size, pgsbayes.threads = 1)
  band <- ld_of(bed, gwas)$blocks[[2]]$band
  x <- rnorm(300)
  expect_identical(cpp_band_times(band, x), cpp_band_times(in_memory$bands[[2]], x))
  expect_equal(file.size(c(band$file, band$genotypes)), c(0, 304 * 256 / 4))
  expect_identical(weights_from(bed), expected)
})

test_that("the budget is shared by all the LD that is alive", {
  gc()
  size <- sum(vapply(in_memory$bands, band_bytes, 0))
  withr::local_options(pgsbayes.memory = 4 * (1.5 * size + ld_in_use$memory))
  first <- ld_of(bed, gwas)
  held <- function(ld) length(collect(lapply(ld$blocks, `[[`, "band"), "values"))
  expect_equal(c(held(first), held(ld_of(bed, gwas))), c(size, 0))
})

test_that("format 1 still works, and a later format is refused", {
  old <- structure(
    c(list(format = 1L), in_memory[c("variants", "bands", "people", "axes")]), class = "pgs_ld"
  )
  expect_identical(weights_from(old), weights_from(in_memory))
  expect_identical(ld_reference(old)$format, 2L)
  expect_refusal(ld_reference(replace(old, "format", 3L)), "later version")

  released <- readRDS(real_file("..", "released", "8c9442a", "objects.rds"))
  exact <- pgs_weights(released$sumstats, prior_normal(0.02), released$ld_matrix)
  expect_equal(exact$weight, released$expected$exact)
  file <- withr::local_tempfile()
  moved <- ld_reference(released$ld_panel, file = file)
  expect_identical(matrices(moved$bands), matrices(released$ld_panel$bands))
  expect_equal(ld_of(file, released$sumstats)$people, 300)
})
