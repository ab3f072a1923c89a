test_that("paths may hold spaces, quotes and letters beyond ASCII", {
  skip_if_not(l10n_info()[["UTF-8"]])
  folder <- file.path(withr::local_tempdir(), "l'\u00e9tude {1} 100% \u57fa\u56e0")
  dir.create(folder)
  plain <- function(file) system.file("extdata", file, package = "pgsbayes")
  odd <- function(file) file.path(folder, paste("\u00fc", file))
  files <- c("gwas.tsv.gz", "cohort.bed", "cohort.bim", "cohort.fam")
  file.copy(plain(files), odd(files))

  weights <- quietly(pgs_threshold(odd("gwas.tsv.gz"), 1e-4))
  expect_identical(weights$weight, quietly(pgs_threshold(plain("gwas.tsv.gz"), 1e-4))$weight)
  expected <- quietly(pgs_score(weights, plain("cohort.bed")))$score
  for (file in odd(c("score.txt", "score.txt.gz"))) {
    write_scorefile(weights, file)
    expect_equal(quietly(pgs_score(file, odd("cohort")))$score, expected)
  }
  expect_refusal(open_genotypes(odd("absent.bed")), "\u00fc absent.bed")

  made <- tempfile()
  plink2("--bed", plain("cohort.bed"), "--bim", plain("cohort.bim"), "--fam", plain("cohort.fam"),
         "--make-pgen", "--export", "vcf", "bgen-1.2", "id-paste=iid", "--out", made)
  endings <- c(".pgen", ".vcf", ".bgen", ".pvar", ".psam", ".sample")
  expect_true(all(file.copy(paste0(made, endings), odd(paste0("made", endings)))))
  for (file in odd(paste0("made", endings[1:3]))) {
    expect_equal(quietly(pgs_score(weights, file))$score, expected)
  }
})

test_that("a writer given an input's name leaves it whole, and a saved object is named as one", {
  folder <- withr::local_tempdir()
  paths <- file.path(folder, c("cohort.vcf.gz", "outcomes.csv", "ld.rds"))
  for (path in paths) writeLines("old", path)
  weights <- data.frame(id = "a", effect_allele = "A", weight = 1)
  scores <- quietly(pgs_score(weights, cbind(a = 0:2)))
  expect_refusal(write_scorefile(weights, paths[1]), "name of a genotype file")
  expect_refusal(pgs_report(scores, paths[2]), "HTML page")
  expect_identical(lapply(paths, readLines), rep(list("old"), 3))
  expect_refusal(pgs_score(weights, paths[3]), "readRDS")
  expect_refusal(pgs_score(paths[3], cbind(a = 0:2)), "readRDS")
})
