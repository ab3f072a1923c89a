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

test_that("print options and data.table's options change nothing", {
  weights <- data.frame(
    id = c("rs1", NA), chr = 1, pos = c(1e8, 5), effect_allele = "A", other_allele = c("G", NA),
    weight = c(0.5, -2e-30), post_sd = 0.25, kappa = 0.3, is_dominant = c(NA, TRUE)
  )
  lines <- function() readLines(write_scorefile(weights, tempfile(), "my score", "NR", "GRCh38"))
  plain <- lines()
  stated <- c("format_version=2.0", "pgs_name=my score", "genome_build=GRCh38", "variants_number=2")
  expect_true(all(paste0("#", stated) %in% plain))
  expect_equal(tail(plain, 2), c(
    "rs1\tA\t0.5\t1\t100000000\tG\tFALSE\tpost_sd=0.25", ".\tA\t-2e-30\t1\t5\t\tTRUE\tpost_sd=0.25"
  ))
  for (scipen in c(-5, 100)) {
    withr::local_options(
      OutDec = ",", scipen = scipen, digits = 2, datatable.logical01 = TRUE,
      datatable.fwrite.sep = ";"
    )
    expect_identical(lines(), plain)
  }
})

test_that("the trait's scale and the fit's coefficients travel in the header", {
  weights <- fitted_study()$weights
  attr(weights, "trait") <- list(scale = "log_odds", cases = 1200, controls = NA)
  attr(weights, "fit")$withheld <- "a = b, 'c': 5% \u00e9"
  options <- list(ambiguous = "drop", level = 0.9, center = TRUE, a.b = list(c = c(d = 1, e = NA)))
  attr(weights, "fit")$options <- options
  back <- read_back(weights)
  expect_equal(attr(back, "fit")$options, options)
  expect_equal(attr(back, "trait"), attr(weights, "trait"))
  expect_equal(coef(back[1:5, ]), coef(weights))
  expect_equal(attr(back, "fit")$withheld, attr(weights, "fit")$withheld)
  expect_equal(coef(read_back(back)), coef(weights))
})

test_that("a file of a later format is refused", {
  path <- write_scorefile(data.frame(id = "rs1", effect_allele = "A", weight = 1), tempfile())
  writeLines(sub("pgsbayes_format=2", "pgsbayes_format=3", readLines(path)), path)
  expect_refusal(read_scorefile(path), "format 3 of pgsbayes")
})

test_that("format 1 reads whole", {
  back <- quietly(read_scorefile(text_file(
    "###PGS CATALOG SCORING FILE - written by pgsbayes", "#format_version=2.0",
    "rsID effect_allele effect_weight chr_name chr_position variant_description hm_chr hm_pos",
    "snp1 T 0.25 1 100 post_sd=0.5;marginal=-0.125;ref_allele=C 1 200"
  )))
  expect_columns(
    back,
    id = "snp1", weight = 0.25, pos = 100, post_sd = 0.5, marginal = -0.125, ref_allele = "C",
    alt_pos = 200
  )
})

test_that("joint weights keep no SD that could pass for an independent one", {
  weights <- data.frame(id = c("rs1", "rs2"), effect_allele = "A", weight = 1, post_sd = 0.5)
  attr(weights, "fit") <- list(joint = TRUE)
  path <- write_scorefile(weights, tempfile())
  expect_false(any(grepl("post_sd", readLines(path))))
  expect_true(is_joint(quietly(read_scorefile(path))))
})

test_that("joint weights do not come back as independent ones", {
  study <- fitted_study()
  weights <- data.frame(study$weights, marginal = study$gwas$beta)
  back <- read_back(weights)
  expect_columns(back, marginal = weights$marginal, post_sd = weights$post_sd)
  scores <- quietly(pgs_score(back, cohort_handle(study$cohort), center = FALSE))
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
  expect_refusal(write_scorefile(transform(good, chr = 1, pos = 1.5), path), "whole numbers")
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
    path <- quietly(write_scorefile(read_back(weights, ext), tempfile(fileext = ext)))
    written <- read.delim(path, comment.char = "#", colClasses = "character")
    expect_lt(max(abs(as.double(written$effect_weight) / weights$weight - 1)), 2e-14)
    expect_equal(written$chr_position, sprintf("%.0f", weights$pos))
    expect_equal(paste(written$rsID, written$chr_name), paste(weights$id, 22))
  }
  weights$id[c(8000, 8200)] <- "#1"
  expect_refusal(write_scorefile(weights, tempfile()), "row 8000 of `weights\\$id`")
})
