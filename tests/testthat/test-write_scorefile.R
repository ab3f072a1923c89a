read_back <- function(weights, ext = ".txt") {
  quietly(read_scorefile(write_scorefile(weights, tempfile(fileext = ext))))
}

fitted_study <- function() {
  set.seed(1)
  cohort <- simulate_cohort(120, 40)
  gwas <- simulate_gwas(cohort, simulate_effects(cohort, 1, 0.5), 2000)
  list(cohort = cohort, gwas = gwas, weights = quietly(pgs_weights(gwas, prior_normal(0.1))))
}

test_that("weights read back to the same scores and intervals", {
  study <- fitted_study()
  score <- function(weights) c(quietly(pgs_score(weights, cohort_handle(study$cohort))))
  expected <- score(study$weights)
  expect_false(anyNA(expected$sd))
  for (ext in c(".txt", ".txt.gz")) {
    expect_equal(score(read_back(study$weights, ext)), expected, tolerance = 1e-13)
  }
})

test_that("PLINK 2 scores the file as we do", {
  study <- fitted_study()
  prefix <- tempfile()
  bed <- cohort_bed(study$cohort, prefix)
  study$weights$other_allele[3] <- NA
  for (ext in c(".txt", ".gz")) {
    path <- write_scorefile(study$weights, paste0(prefix, ext))
    plink2("--bfile", prefix, "--score", path, "cols=scoresums", "--out", prefix)
    sums <- read.delim(paste0(prefix, ".sscore"))$SCORE1_SUM
    expect_equal(sums, quietly(pgs_score(path, bed))$score, tolerance = 1e-5)
  }
})

test_that("the file has only the Catalog's header keys and columns", {
  withr::local_options(OutDec = ",", scipen = -5)
  weights <- data.frame(
    id = c("rs1", NA), chr = 1, pos = c(1e8, 5), effect_allele = "A", other_allele = c("G", NA),
    weight = c(0.5, -2), post_sd = 0.25, kappa = 0.3
  )
  lines <- readLines(write_scorefile(weights, tempfile(), "my score", genome_build = "GRCh38"))
  stated <- c("format_version=2.0", "pgs_name=my score", "genome_build=GRCh38", "variants_number=2")
  expect_true(all(paste0("#", stated) %in% lines))
  expect_equal(tail(lines, 3), c(
    "rsID\teffect_allele\teffect_weight\tchr_name\tchr_position\tother_allele\tvariant_description",
    "rs1\tA\t0.5\t1\t100000000\tG\tpost_sd=0.25", ".\tA\t-2\t1\t5\t\tpost_sd=0.25"
  ))
})

test_that("joint weights do not come back as independent ones", {
  study <- fitted_study()
  weights <- data.frame(study$weights, marginal = study$gwas$beta)
  back <- read_back(weights)
  expect_columns(back, marginal = weights$marginal, post_sd = weights$post_sd)
  scores <- quietly(pgs_score(back, cohort_handle(study$cohort)))
  expect_equal(scores$score, c(study$cohort %*% weights$weight))
  expect_true(all(is.na(scores$sd)))
})

test_that("every kind of row survives", {
  base <- data.frame(id = c("a", "b"), chr = "1", pos = 1:2, effect_allele = "A", weight = c(1, 2))
  extras <- list(
    list(is_dominant = c(TRUE, FALSE), is_recessive = c(FALSE, TRUE)),
    list(dosage_0_weight = c(0, 1), dosage_1_weight = c(7, 7), dosage_2_weight = c(2, 5)),
    list(unscorable = c(NA, "interaction")), list(alt_chr = c("1", "2"), alt_pos = 8:9),
    list(freq = c(0.25, NA), post_sd = c(NA, 1e-300))
  )
  for (extra in extras) {
    weights <- data.frame(base, extra)
    expect_equal(c(read_back(weights))[names(weights)], c(weights))
  }
})

test_that("weights that cannot be written leave the old file as it was", {
  folder <- withr::local_tempdir()
  path <- file.path(folder, "score.txt")
  good <- data.frame(id = "rs1", effect_allele = "A", weight = 0.1)
  before <- readLines(write_scorefile(good, path))
  expect_refusal(write_scorefile(transform(good, weight = NaN), path), "must be finite")
  expect_refusal(write_scorefile(transform(good, id = "a\tb"), path), "cannot hold")
  expect_refusal(write_scorefile(transform(good, per_sd = TRUE), path), "per standard deviation")
  expect_refusal(write_scorefile(good[-1], path), "needs `id`")
  expect_refusal(write_scorefile(good[0, ], path), "no rows")
  expect_refusal(write_scorefile(good, path, name = "a\n#b"), "one line")
  expect_refusal(write_scorefile(good, file.path(folder, "no", "x")), "Cannot write")
  expect_equal(readLines(path), before)
  expect_equal(list.files(folder), "score.txt")
})

test_that("the reference allele, and alleles that read.table() made logical, are written", {
  weights <- data.frame(
    id = c("a", "b"), effect_allele = TRUE, other_allele = "TA", weight = 1:2,
    ref_allele = c("TA", NA)
  )
  read <- quietly(read_scorefile(write_scorefile(weights, withr::local_tempfile())))
  expect_columns(read, effect_allele = c("T", "T"), ref_allele = c("TA", NA))
})

test_that("many rows come back in order, and the first bad one is named", {
  set.seed(1)
  rows <- 20000
  weights <- data.frame(
    id = paste0("rs", 1:rows), chr = factor(22), pos = 1e5 * (1:rows), effect_allele = "A",
    weight = rnorm(rows) * 10^sample(-20:20, rows, replace = TRUE)
  )
  for (ext in c(".txt", ".gz")) {
    path <- write_scorefile(read_back(weights, ext), tempfile(fileext = ext))
    written <- read.delim(path, comment.char = "#", colClasses = "character")
    expect_equal(written$effect_weight, sprintf("%.15g", weights$weight))
    expect_equal(written$chr_position, sprintf("%.0f", weights$pos))
    expect_equal(paste(written$rsID, written$chr_name), paste(weights$id, 22))
  }
  weights$id[c(8000, 8200)] <- "#1"
  expect_refusal(write_scorefile(weights, tempfile()), "row 8000 of `weights\\$id`")
})
