test_that("scores that are mostly zeros equal those scored one by one, with the same log", {
  withr::local_seed(7)
  cohort <- simulate_cohort(60, 200, missing = 0.05)
  table <- rbind(
    cohort_variants(cohort), transform(cohort_variants(cohort)[1, ], id = "x", pos = 1L)
  )
  sets <- lapply(c(a = 0.1, b = 0.05, c = 1, none = 0, e = 0.9, f = 0.1), function(share) {
    data.frame(table, weight = rnorm(201) * (runif(201) < share))
  })
  sets$other <- sets$b[1:150, ]
  sets$another <- sets$f[1:150, ]
  bed <- cohort_bed(cohort)
  for (center in c(FALSE, TRUE)) {
    score <- function(weights) quietly(pgs_score(weights, bed, center = center, min_overlap = 0))
    together <- score(sets)
    alone <- stack_named(lapply(sets, \(set) list2DF(c(score(set)))))
    expect_equal(c(together), c(alone), tolerance = 1e-12)
  }
  expect_identical(sum(!variant_log(together)$used), 6L)
})

test_that("many scores of very different sizes give the plain sums, on any path and thread count", {
  set.seed(1)
  cohort <- simulate_cohort(300, 1500, missing = 0.01)
  filled <- ifelse(is.na(cohort), rep(colMeans(cohort, na.rm = TRUE), each = 300), cohort)
  sizes <- c(1500, 600, 1, sample(5:150, 27))
  sets <- lapply(stats::setNames(sizes, seq_along(sizes)), function(size) {
    data.frame(cohort_variants(cohort)[sample(1500, size), ], weight = rnorm(size))
  })
  by_set <- function(f) unlist(lapply(sets, f), use.names = FALSE)
  score <- function(genotypes, threads) {
    old <- options(pgsbayes.threads = threads)
    on.exit(options(old))
    quietly(pgs_score(sets, genotypes))
  }
  for (genotypes in list(cohort_bed(cohort), cohort_handle(cohort))) {
    for_each_simd(function() {
      scores <- score(genotypes, 2)
      expect_equal(scores$score, by_set(\(set) filled[, set$id, drop = FALSE] %*% set$weight))
      expect_equal(scores$n_missing, by_set(\(set) rowSums(is.na(cohort[, set$id, drop = FALSE]))))
      expect_identical(scores$name, rep(names(sets), each = 300))
      expect_identical(scores$score, score(genotypes, 1)$score)
    })
  }
})

test_that("thin scores add up over several wide blocks", {
  set.seed(2)
  dosages <- matrix(runif(3 * 20000, 0, 2), 3, dimnames = list(NULL, paste0("rs", 1:20000)))
  sets <- lapply(stats::setNames(nm = letters), function(name) {
    data.frame(id = sample(colnames(dosages), 2000), effect_allele = "A", weight = rnorm(2000))
  })
  sums <- vapply(sets, \(set) dosages[, set$id] %*% set$weight, numeric(3))
  expect_equal(quietly(pgs_score(sets, dosages))$score, as.vector(sums))
})

test_that("a matrix that is summed in place is still checked, and left as it was", {
  weights <- data.frame(id = c("a", "b"), effect_allele = "A", weight = c(1, 0))
  for_each_simd(function() {
    for (person in c(1, 64, 70)) {
      dosages <- matrix(1, 70, 2, dimnames = list(NULL, weights$id))
      for (bad in c(-1e-9, 2 + 1e-9, Inf, -Inf)) {
        dosages[person, 1] <- bad
        expect_refusal(pgs_score(weights, dosages), paste("person", person))
      }
      dosages[person, 1] <- NA
      expect_equal(quietly(pgs_score(weights, dosages))$score, rep(1, 70))
      expect_true(is.na(dosages[person, 1]))
    }
  })
})
