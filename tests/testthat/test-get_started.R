skip_if_not_installed("ggplot2", "3.4.0")
skip_if_not_installed("htmltools", "0.5.0")

# The lines of the Get started vignette.
whole_job <- function(gwas, genotypes, outcomes) {
  withr::local_seed(1)
  report <- withr::local_tempfile(fileext = ".html")
  fit <- pgs(gwas, genotypes)
  checks <- pgs_diagnose(fit)
  ranks <- pgs_standardize(fit)
  covariates <- list("sex", ancestry_pcs(genotypes, k = 4))
  accuracy <- pgs_evaluate(fit, outcomes, "trait", covariates)
  pgs_report(fit, report, outcomes, "trait", covariates)
  list(fit = fit, checks = checks, ranks = ranks, accuracy = accuracy, page = readLines(report))
}

# Runs PLINK 2's GWAS in the people marked `train`, and writes the others' genotypes.
split_study <- function(prefix, people, train, covariates, folder) {
  path <- function(name) file.path(folder, name)
  table <- data.frame(FID = people$id, IID = people$id, trait = people$trait, covariates)
  write.table(table[train, ], path("train.txt"), quote = FALSE, row.names = FALSE)
  plink2(
    "--bfile", prefix, "--autosome", "--keep", path("train.txt"), "--maf", 0.01,
    "--pheno", path("train.txt"), "--pheno-name", "trait",
    "--covar", path("train.txt"), "--covar-name", names(covariates),
    "--glm", "hide-covar", "cols=+a1freq", "--out", path("gwas")
  )
  plink2("--bfile", prefix, "--remove", path("train.txt"), "--make-bed", "--out", path("test"))
  list(gwas = Sys.glob(path("gwas.trait.glm.*")), genotypes = path("test.bed"))
}

value_of <- function(accuracy, metric, column = "estimate") {
  accuracy[[column]][accuracy$metric == metric]
}

test_that("the example study is clean, homogeneous and calibrated", {
  names <- c("gwas.tsv.gz", "cohort.bed", "outcomes.tsv")
  files <- system.file("extdata", names, package = "pgsbayes")
  expect_warning(job <- quietly(whole_job(files[1], files[2], files[3])), NA)
  expect_equal(job$checks$passed, rep(c(TRUE, NA, TRUE), c(10, 2, 2)))
  expect_equal(job$ranks$z, as.numeric(scale(job$fit$scores$score)))
  expect_lt(value_of(job$accuracy, "slope", "lower"), 1)
  expect_gt(value_of(job$accuracy, "slope", "upper"), 1)
})

test_that("a quantitative trait is predicted in mice that the GWAS did not see", {
  traits <- read.delim(real_file("sets", "mice", "traits.tsv"))
  people <- data.frame(id = traits$SUBJECT.NAME, sex = traits$GENDER, trait = traits$Biochem.HDL)
  train <- seq_len(nrow(people)) %% 5 != 0
  study <- split_study(
    real_file("sets", "mice", "mice"), people, train,
    data.frame(male = as.numeric(people$sex == "M")), withr::local_tempdir()
  )
  job <- quietly(whole_job(study$gwas, study$genotypes, people))
  expect_equal(job$ranks$id, people$id[!train])
  expect_gt(value_of(job$accuracy, "r2", "lower"), 0.02)
  expect_gt(value_of(job$accuracy, "slope", "lower"), 0)
  expect_match(job$page, "Effect per SD", all = FALSE)
})

test_that("a binary trait is judged in two ancestries, and neither is ranked above the other", {
  prefix <- real_file("sets", "case-control", "chr10")
  subjects <- read.delim(real_file("sets", "case-control", "subjects.tsv"))
  people <- data.frame(id = subjects$IID, sex = "unknown", trait = subjects$cc + 1)
  train <- seq_len(nrow(people)) %% 5 != 0
  folder <- withr::local_tempdir()
  study <- split_study(prefix, people, train, ancestry_pcs(prefix, k = 1)[-1], folder)
  job <- quietly(whole_job(study$gwas, study$genotypes, people))
  european <- subjects$stratum[!train] == "CEU"
  expect_equal(attr(job$ranks, "standardization")$pcs, 1)
  expect_lt(abs(diff(tapply(job$ranks$z, european, mean))), 0.1)
  expect_lt(abs(diff(tapply(job$ranks$z, european, sd))), 0.1)
  controls <- job$fit$scores$score[people$trait[!train] == 1]
  cases <- job$fit$scores$score[people$trait[!train] == 2]
  expect_equal(value_of(job$accuracy, "auc"), mean(outer(cases, controls, ">")))
  expect_match(job$page, "adjusted for 1 axis of ancestry", all = FALSE)
})
