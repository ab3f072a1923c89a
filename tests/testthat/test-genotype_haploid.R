withr::local_seed(1)
is_male <- rep(c(TRUE, FALSE), 40)
sex <- stats::setNames(2 - is_male, paste0("p", 1:80))
chr <- rep(c("1", "X", "X", "Y", "MT"), each = 4)
pos <- as.integer(rep(c(0, 1e5, 5e7, 5e6, 0), each = 4) + 1:4)
ploidy <- cbind(2, 2, 2 - is_male, is_male, 1)[, rep(1:5, each = 4)]
copies <- matrix(stats::rbinom(length(ploidy), ploidy, 0.4), 80)
copies <- replace(abs(copies - 0.02 * (stats::runif(length(copies)) < 0.2)), ploidy == 0, NA)
weights <- data.frame(id = paste0("v", 1:20), effect_allele = "G", weight = stats::rnorm(20))
doubled <- copies * ifelse(ploidy == 1, 2, 1)

dosage_vcf <- function(dosages, frame = parent.frame()) {
  values <- apply(replace(dosages, is.na(dosages), "."), 2, paste, collapse = " ")
  small_vcf(paste(chr, pos, weights$id, "A G . DS", values), frame = frame)
}

test_that("haploid dosages with no GT give the same scores on either scale", {
  counted <- ifelse(col(copies) %in% which(chr == "X"), doubled, copies)
  sums <- function(dosages) c(matrix(replace(dosages, is.na(dosages), 0), 80) %*% weights$weight)
  for (dosages in list(copies, doubled)) {
    vcf <- dosage_vcf(dosages)
    expect_equal(sums_of(weights, vcf, sex = sex), sums(counted))
    expect_equal(sums_of(weights, vcf, sex = sex, male_x = 1), sums(copies))
  }
  expect_equal(sums_of(weights, dosage_vcf(doubled)), sums(counted))
  bcf <- as_bcf(dosage_vcf(copies))
  expect_equal(sums_of(weights, bcf, sex = sex), sums(counted), tolerance = 1e-6)
})

test_that("dosages on X that may be males' single copies need the sexes", {
  vcf <- dosage_vcf(copies)
  expect_refusal(pgs_score(weights, vcf), "sex = ")
  expect_equal(sums_of(weights[1:8, ], vcf), c(copies[, 1:8] %*% weights$weight[1:8]))
})
