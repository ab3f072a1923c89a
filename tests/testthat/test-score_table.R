example_bed <- system.file("extdata", "cohort.bed", package = "pgsbayes")

joint_example <- local({
  set.seed(1)
  gwas <- quietly(read_sumstats(system.file("extdata", "gwas.tsv.gz", package = "pgsbayes")))
  quietly(pgs_weights(gwas[1:300, ], ld = example_bed))
})

scores_of <- function(weights, ...) c(quietly(pgs_score(weights, example_bed, ...)))

test_that("kept draws give the same scores, centre and intervals", {
  weights <- joint_example[rev(seq(1, nrow(joint_example), 2)), ]
  expected <- scores_of(weights)
  expect_false(anyNA(expected$sd))
  for (ext in c(".txt", ".txt.gz")) {
    path <- write_scorefile(weights, tempfile(fileext = ext), draws = TRUE)
    back <- quietly(read_scorefile(path))
    expect_equal(scores_of(back), expected, tolerance = 1e-12)
    expect_identical(c(attr(back, "draws")), c(attr(weights, "draws")[, weights$draw]))
    expect_equal(coef(back), coef(weights))
  }
  expect_equal(scores_of(back[1:50, ]), scores_of(weights[1:50, ]), tolerance = 1e-12)
})

test_that("PLINK 2 gets the scores and their SDs from the draws", {
  prefix <- tempfile()
  plink2("--bfile", sub(".bed$", "", example_bed), "--geno", 0, "--make-bed", "--out", prefix)
  bim <- read.table(paste0(prefix, ".bim"))
  variant <- bim[match(joint_example$id, bim$V2), ]
  # PLINK does not mend strands.
  direct <- with(joint_example, pmin(effect_allele, other_allele) == pmin(variant$V5, variant$V6) &
    pmax(effect_allele, other_allele) == pmax(variant$V5, variant$V6) &
    effect_allele != complement(other_allele))
  weights <- joint_example[which(direct), ]
  expect_gt(nrow(weights), 10)
  path <- write_scorefile(weights, paste0(prefix, ".txt.gz"), draws = TRUE)
  numbers <- sub(".*=", "", grep("^#plink2_score_col_nums", readLines(path), value = TRUE))
  plink2(
    "--bfile", prefix, "--score", path, "center", "cols=scoresums", "--score-col-nums", numbers,
    "--out", prefix
  )
  sums <- as.matrix(read.delim(paste0(prefix, ".sscore"))[-1])
  weights$freq <- NULL
  ours <- scores_of(weights, center = TRUE)
  expect_equal(sums[, 1], ours$score, tolerance = 1e-4)
  expect_equal(sqrt(rowMeans(sums[, -1]^2)), ours$sd, tolerance = 1e-3)
})

test_that("several scores read back one by one, whatever they share", {
  withr::local_seed(1)
  for (round in 1:5) {
    scores <- replicate(4, simplify = FALSE, {
      rows <- sample(12, sample(10, 1), replace = TRUE)
      weights <- data.frame(
        id = ifelse(rows > 3, paste0("rs", rows), NA), chr = "1", pos = rows + sample(0:1, 1),
        effect_allele = sample(c("A", "T"), length(rows), TRUE), other_allele = "C",
        weight = rnorm(length(rows)) * (rows != 5)
      )
      if (runif(1) < 0.5) weights$post_sd <- rows / 10
      if (runif(1) < 0.5) weights$is_dominant <- rows > 6
      weights
    })
    names(scores) <- c("EUR", "a b\t#:c", "\u00e9 50%", "weight")
    back <- quietly(read_scorefile(write_scorefile(scores, tempfile())))
    expect_equal(names(back), names(scores))
    for (name in names(scores)) {
      expected <- Filter(function(x) !all(is.na(x)), c(scores[[name]]))
      expect_equal(c(back[[name]])[names(expected)], expected)
      expect_equal(is.null(back[[name]]$post_sd), is.null(expected$post_sd))
    }
  }
})

test_that("several scores keep their own draws, and PLINK 2 scores each", {
  scores <- list(first = joint_example[1:100, ], second = joint_example[200:51, ])
  scores$plain <- data.frame(c(joint_example[1:60, ])[c("id", "effect_allele", "weight")])
  path <- write_scorefile(scores, tempfile(), draws = TRUE)
  expect_equal(scores_of(path), scores_of(scores), tolerance = 1e-12)

  cohort <- simulate_cohort(60, 6)
  prefix <- tempfile()
  bed <- cohort_bed(cohort, prefix)
  bim <- read.table(paste0(prefix, ".bim"))
  scores <- list(
    a = data.frame(id = bim$V2[1:4], effect_allele = bim$V5[1:4], weight = 1:4),
    b = data.frame(id = bim$V2[3:6], effect_allele = c(bim$V6[3], bim$V5[4:6]), weight = 5:8)
  )
  write_scorefile(scores, path)
  plink2(
    "--bfile", prefix, "--score", path, "header-read", "cols=scoresums", "--score-col-nums", "3-4",
    "--out", prefix
  )
  sums <- read.delim(paste0(prefix, ".sscore"), check.names = FALSE)
  expect_equal(c(sums$`weight:a_SUM`, sums$`weight:b_SUM`), quietly(pgs_score(scores, bed))$score)
})

test_that("lost draws and damaged tables are refused", {
  lost <- joint_example
  lost$draw <- NULL
  expect_refusal(write_scorefile(lost, tempfile(), draws = TRUE), "lost their posterior draws")
  lines <- readLines(write_scorefile(joint_example[1:5, ], tempfile(), draws = TRUE))
  read_lines <- function(lines) read_scorefile(withr::local_tempfile(lines = lines))
  expect_refusal(read_lines(head(lines, -1)), "has 4 rows")
  last <- length(lines)
  worded <- sub("^((\\S+\t){4})\\S+", "\\1x", lines[last])
  expect_refusal(read_lines(c(lines[-last], worded)), "draw_2 does not hold numbers")
  whole <- paste(lines, collapse = "\n")
  path <- withr::local_tempfile()
  cat(substring(whole, 1, nchar(whole) - 3), file = path)
  expect_refusal(read_scorefile(path), "middle of")
})
