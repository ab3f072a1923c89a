# Every second variant copies an earlier one. In each ancestry its own share of people differ, which
# tends to grow with the `lag`.
set.seed(1)
copies <- seq(42, 4000, 2)
lag <- sample(c(1, 3, 9, 39), length(copies), TRUE)
people_of <- function(count, broken) {
  calls <- matrix(rbinom(count * 4000, 2, 0.5), count)
  kept <- runif(count * length(copies)) > rep(broken, each = count)
  calls[, copies][kept] <- calls[, copies - lag][kept]
  calls
}
places <- data.frame(
  id = paste0("rs", 1:4000), chr = 1, pos = 5000L * 1:4000, effect_allele = "A", other_allele = "G"
)
ancestries <- replicate(2, rexp(length(lag)) * lag / 300, simplify = FALSE)
panels <- lapply(ancestries, function(x) open_genotypes(people_of(200, x), variants = places))
studies <- lapply(ancestries, function(x) {
  cbind(places, beta = drop(crossprod(scale(people_of(400, x)), rnorm(400))) / 20, se = 1)
})

test_that("z values alone refuse a panel or a reference of another ancestry", {
  for (k in 1:2) {
    expect_equal(ld_of(panels[[k]], studies[[k]], "z")$people, 200)
    for (other in list(panels[[3 - k]], ld_reference(panels[[3 - k]]))) {
      expect_refusal(ld_of(other, studies[[k]], "z"), "ancestry.*z values.*Pass `ld =`")
    }
  }
})

test_that("unequal samples, wrong signs and rounding are not taken for another ancestry", {
  set.seed(2)
  for (k in 1:2) {
    z <- studies[[k]]$beta
    share <- sample(c(1, 0.8, 0.3), length(z), TRUE)
    z <- sqrt(share) * z + sqrt(1 - share) * rnorm(length(z))
    messy <- replace(studies[[k]], "beta", round(z * ifelse(runif(length(z)) < 0.05, -1, 1), 1))
    expect_equal(ld_of(panels[[k]], messy, "z")$people, 200)
  }
})

test_that("real height, from a meta-analysis or a biobank, suits a real European panel", {
  panel <- real_file("sets", "height", "eur-chr22.bed")
  path <- function(name) real_file("sets", "height", name)
  giant <- read.delim(path("giant-2014-height-chr22.txt.gz"), header = FALSE)[c(2, 5, 6, 9, 10)]
  names(giant) <- c("id", "effect_allele", "other_allele", "beta", "se")
  for (gwas in list(giant, path("ukb-height-chr22.fastgwa.gz"))) {
    expect_equal(ld_of(panel, quietly(read_sumstats(gwas)), "z")$people, 378)
  }
})

test_that("a small panel's own noise is not, even where distance all but fixes the LD", {
  set.seed(3)
  smooth <- simulate_cohort(1100, 2000, rho = 0.99)
  ld <- ld_of(cohort_handle(subset_cohort(smooth, 1:100)), cohort_variants(smooth))
  z <- crossprod(scale(smooth[-(1:100), ]), matrix(rnorm(8000), 1000))
  slope <- function(z, people) {
    excess_decay(strong_pairs(data.frame(variant = 1:2000, z), ld$blocks), people)$slope
  }
  expect_lt(mean(apply(z, 2, slope, 100)), 0.02)
  expect_gt(mean(apply(z, 2, slope, Inf)), 0.02)
})
