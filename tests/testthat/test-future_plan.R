skip_if_not_installed("future")

# Until `frame` returns, even a small job goes to two local R processes, which are returned.
local_cluster <- function(frame = parent.frame()) {
  skip_on_cran()
  cluster <- parallel::makePSOCKcluster(2)
  parallel::clusterCall(cluster, eval, call(".libPaths", .libPaths()))
  withr::defer(for (k in 1:2) try(parallel::stopCluster(cluster[k]), silent = TRUE), frame)
  withr::local_options(pgsbayes.worker_genotypes = 1, .local_envir = frame)
  withr::defer(future::plan("sequential"), frame)
  future::plan(future::cluster, workers = cluster)
  cluster
}

# Runs `action` on these workers just before they open the genotypes.
before_opening <- function(cluster, action) {
  parallel::clusterCall(cluster, eval, bquote(suppressMessages(
    trace("genotype_source", quote(.(action)), print = FALSE, where = asNamespace("pgsbayes"))
  )))
}

workers_used <- function(cluster) {
  sum(unlist(parallel::clusterEvalQ(cluster, isNamespaceLoaded("pgsbayes"))))
}

split_study <- function() {
  cohort <- simulate_cohort(70, 90, chromosomes = 3, missing = 0.05)
  table <- cohort_variants(cohort)
  files <- vapply(1:3, function(chr) {
    cohort_bed(subset_cohort(cohort, sample(70), table$chr == chr))
  }, "")
  weights <- data.frame(table, weight = rnorm(90), post_sd = runif(90))[sample(90), ]
  weights$pos[1] <- weights$id[1] <- NA
  list(cohort = cohort, files = files, weights = weights[c(2:90, 1), ])
}

test_that("workers give one process's scores, intervals and log", {
  withr::local_seed(1)
  study <- split_study()
  weights <- study$weights
  sets <- list(
    all = weights, doubled = transform(weights, weight = 2 * weight), single = weights[1, ],
    first = weights[weights$chr == "1", ], dominant = cbind(weights, is_dominant = c(TRUE, FALSE))
  )
  some <- open_genotypes(study$files, people = paste0("p", 5:30))
  score <- function() {
    quietly(list(
      pgs_score(sets, study$files), pgs_score(sets, study$files, center = TRUE),
      pgs_score(weights, some, center = TRUE), pgs_score(weights, some, freq = seq(0.1, 0.99, 0.01))
    ))
  }
  alone <- score()
  expect_false(anyNA(alone[[3]]$sd))
  cluster <- local_cluster()
  expect_equal(score(), alone, tolerance = 1e-12)
  expect_identical(workers_used(cluster), 2L)
})

test_that("workers list and sum VCFs, whole or in indexed pieces, and this process decodes none", {
  withr::local_seed(6)
  dir <- withr::local_tempdir()
  cohort <- indexed_cohort(dir)
  indexed <- as_bgzip(cohort$vcf)
  bcftools("index", indexed)
  on_x <- random_cohort(200, 20)
  x <- write_cohort(on_x, file.path(dir, "on_x.vcf"), blurred(on_x$counts), chr = "X")
  places <- rbind(cohort$places, data.frame(chr = "X", pos = 1:20 * 1000L))
  weights <- data.frame(
    places, effect_allele = c("A", "G"), other_allele = c("G", "A"), weight = rnorm(620),
    post_sd = runif(620)
  )
  open <- function() {
    sex <- stats::setNames(rep(1:2, 100), cohort$ids)
    list(
      open_genotypes(indexed), open_genotypes(c(as_bcf(cohort$vcf), x), male_x = 1, sex = sex),
      open_genotypes(c(indexed, x), people = sample(cohort$ids[1:60]))
    )
  }
  score <- function(handle) quietly(pgs_score(weights, handle, center = TRUE))
  alone <- lapply(open(), score)
  cluster <- local_cluster()
  handles <- open()
  before_opening(cluster, quote(message("summing")))
  said <- capture_messages(shared <- lapply(handles, pgs_score, weights = weights, center = TRUE))
  expect_equal(shared, alone, tolerance = 1e-12)
  expect_gte(sum(said == "summing\n"), 6)
  expect_true(all(vapply(handles, is_listed, NA)))
})

test_that("pgs() gives the same joint intervals on workers", {
  files <- system.file("extdata", c("gwas.tsv.gz", "cohort.bed"), package = "pgsbayes")
  fit <- function() withr::with_seed(2, quietly(pgs(files[1], files[2])))$scores
  alone <- fit()
  expect_false(anyNA(alone$sd))
  cluster <- local_cluster()
  expect_equal(fit(), alone, tolerance = 1e-12)
  expect_identical(workers_used(cluster), 2L)
})

test_that("a small job, or a matrix, stays local", {
  withr::local_seed(3)
  study <- split_study()
  cluster <- local_cluster()
  quietly(pgs_score(study$weights, cohort_handle(study$cohort)))
  withr::local_options(pgsbayes.worker_genotypes = NULL)
  quietly(pgs_score(study$weights, study$files))
  expect_identical(workers_used(cluster), 0L)
  withr::local_options(pgsbayes.worker_genotypes = "many")
  expect_refusal(pgs_score(study$weights, study$files), "pgsbayes.worker_genotypes")
})

test_that("each local worker takes one thread, and one that fails or dies gives an error", {
  withr::local_seed(4)
  study <- split_study()
  score <- function() quietly(pgs_score(study$weights, study$files))
  cluster <- local_cluster()
  before_opening(cluster, quote(message("threads: ", thread_count())))
  said <- capture_messages(pgs_score(study$weights, study$files, min_overlap = 0))
  expect_identical(grep("^threads", said, value = TRUE), rep("threads: 1\n", 2))

  before_opening(cluster[2], quote(handle$parts[[2]]$files[1] <- "/not/mounted.bed"))
  expect_refusal(score(), "not/mounted.bed")

  before_opening(cluster[2], quote(tools::pskill(Sys.getpid(), tools::SIGKILL)))
  expect_error(suppressWarnings(score()), "no result", class = "pgsbayes_worker")
})

test_that("the ranges hold each matched row once, in even shares", {
  withr::local_seed(5)
  for (count in c(2, 3, 7, 40)) {
    groups <- list(list(variant = sample(c(1:40, NA))), list(variant = c(NA, 3L, 3L)))
    shares <- split_groups(groups, count)
    for (g in 1:2) {
      rows <- unlist(lapply(shares, `[[`, g))
      expect_identical(sort(rows), which(!is.na(groups[[g]]$variant)))
    }
    sizes <- vapply(shares, \(share) sum(lengths(share)), 0)
    expect_lte(max(sizes), ceiling(42 / count) + 2)
  }
})
