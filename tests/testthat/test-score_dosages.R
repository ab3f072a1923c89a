# Enough people for the matrix products, with a part of a tile left over, and rare variants.
set.seed(1)
people <- 2100
cohort <- simulate_cohort(people, 650, rho = 0.5)
gwas <- simulate_gwas(cohort, simulate_effects(cohort, 0.05, 0.3), 2e4)
dosages <- cohort
dosages[] <- abs(cohort - 0.3 * runif(length(cohort))^4)
dosages[runif(length(cohort)) < 0.01] <- NA
dosages[, 5] <- NA
score <- function(weights, rows = TRUE, ...) {
  genotypes <- open_genotypes(dosages[rows, ], variants = cohort_variants(cohort))
  quietly(pgs_score(weights, genotypes, min_overlap = 0, ...))
}

test_that("many scores on dosages keep six digits, on every path", {
  effects <- matrix(rnorm(650 * 19) * rexp(650 * 19)^3, 650, dimnames = list(NULL, letters[1:19]))
  effects <- sweep(effects, 2, 10^c(-60, 60, -8:8), "*")
  sets <- apply(effects, 2, \(weight) data.frame(cohort_variants(cohort), weight))
  freq <- runif(650)
  filled <- ifelse(is.na(dosages), rep(2 * freq, each = people), dosages)
  expected <- filled %*% effects
  for_each_simd(function() {
    errors <- matrix(score(sets, freq = freq)$score, people) - expected
    expect_lt(max(apply(abs(errors), 2, max) / apply(expected, 2, sd)), 5e-6)
  })
})

test_that("joint SDs on dosages keep two digits and the scores all, on every path and thread", {
  weights <- quietly(pgs_weights(gwas, ld = cohort_handle(cohort)))
  exact <- rbind(score(weights, 1:1000), score(weights, -(1:1000)))
  expect_false(anyNA(exact$sd))
  for_each_simd(function() {
    found <- score(weights)
    expect_equal(found$score, exact$score, tolerance = 1e-12)
    expect_lt(max(abs(found$sd / exact$sd - 1)), 0.01)
    expect_lt(abs(mean(found$sd / exact$sd) - 1), 0.001)
    expect_identical(withr::with_options(list(pgsbayes.threads = 1), score(weights)), found)
  })
})

test_that("dosages in a file's steps give the matrix's scores and calls, on every path", {
  withr::local_seed(2)
  drawn <- random_cohort(2077, 40)
  counts <- blurred(drawn$counts)
  vcf <- write_cohort(drawn, file.path(withr::local_tempdir(), "x.vcf"), counts, phased = 0.5)
  export <- function(name, ending, ...) convert(vcf, name, ending, ..., dosage = TRUE)
  files <- c(
    export("steps", ".pgen", "--make-pgen"),
    export("8", ".bgen", "--export", "bgen-1.2", "ref-first", "bits=8"),
    export("16", ".bgen", "--export", "bgen-1.2", "ref-first")
  )
  weights <- data.frame(id = paste0("rs", 1:40), effect_allele = "G", weight = rnorm(40))
  kinds <- list(
    plain = weights, dominant = cbind(weights, is_dominant = TRUE),
    errors = cbind(weights, post_sd = runif(40))
  )
  for (name in letters[1:16]) kinds[[name]] <- transform(weights, weight = rnorm(40))
  scored <- function(x, sets) quietly(pgs_score(sets, x, freq = 0.3, min_overlap = 0))[-2]
  for (k in seq_along(files)) {
    read <- dosages_of(files[k])
    expect_identical(is.na(read), is.na(counts))
    expect_lt(max(abs(read - counts), na.rm = TRUE), c(1e-4, 0.01, 1e-4)[k])
    colnames(read) <- paste0(weights$id, "_G")
    filled <- replace(read, is.na(read), 0.6)
    many <- filled %*% sapply(kinds[-(1:3)], `[[`, "weight")
    for_each_simd(function() {
      found <- scored(files[k], kinds[1:3])
      expect_equal(found, scored(read, kinds[1:3]), tolerance = 1e-12, ignore_attr = TRUE)
      expect_equal(found$score[1:2077], drop(filled %*% weights$weight), tolerance = 1e-12)
      expect_equal(found$n_missing[1:2077], rowSums(is.na(counts)))
      expect_equal(scored(files[k], kinds[-(1:3)])$score, c(many), tolerance = 1e-6)
      some <- open_genotypes(files[k], people = drawn$ids[1:50])
      expect_identical(source_dosages(genotype_source(some), as_calls = TRUE), drawn$counts[1:50, ])
    })
  }
})

test_that("joint SDs keep two digits from the steps of a .pgen and a BGEN", {
  weights <- quietly(pgs_weights(gwas, ld = cohort_handle(cohort)))[1:101, ]
  variants <- cohort_variants(cohort)[1:101, ]
  path <- file.path(withr::local_tempdir(), "x.vcf")
  cells <- replace(round(dosages[, 1:101], 3), is.na(dosages[, 1:101]), ".")
  writeLines(con = path, c(vcf_header(paste0("p", 1:people)), with(variants, paste(
    chr, as.integer(pos), id, other_allele, effect_allele, ".\t.\t.\tDS",
    apply(cells, 2, paste, collapse = "\t"),
    sep = "\t"
  ))))
  export <- function(ending, ...) convert(path, "x", ending, ..., dosage = TRUE)
  files <- c(export(".pgen", "--make-pgen"), export(".bgen", "--export", "bgen-1.2", "bits=8"))
  for (file in files) {
    sds <- function(x) quietly(pgs_score(weights, x, min_overlap = 0))$sd
    exact <- sds(open_genotypes(file, people = paste0("p", 1:1000)))
    expect_false(anyNA(exact))
    for_each_simd(\() expect_lt(max(abs(sds(file)[1:1000] / exact - 1)), 0.02))
  }
})
