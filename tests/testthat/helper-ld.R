# A band as a dense matrix, read without the package's code.
band_matrix <- function(band) {
  size <- length(band$first)
  lengths <- band$end - band$first
  bytes <- band$values %||% readBin(band$file, "raw", 1e9)[band$offset + seq_len(2 * sum(lengths))]
  dense <- matrix(0, size, size + 16)
  at <- cbind(rep(seq_len(size), lengths), sequence(lengths, band$first + 1))
  dense[at] <- readBin(bytes, "integer", sum(lengths), size = 2) / 32767
  dense[, seq_len(size), drop = FALSE]
}

least_of <- function(x) min(eigen(x, symmetric = TRUE, only.values = TRUE)$values)

# The LD that `x` gives a GWAS table, of which only the `columns` are known.
ld_of <- function(x, table, columns = c("freq", "se", "z", "n")) {
  source <- ld_source(x, list(table))
  match <- if (is.null(source$variants)) {
    list(variant = seq_len(nrow(table)), swapped = logical(nrow(table)))
  } else {
    align_variants(table, source$variants, "keep", source$frequencies)
  }
  gwas <- matched_gwas(table, match)
  gwas[setdiff(c("freq", "se", "z", "n"), columns)] <- NA_real_
  ld_for_gwas(source, gwas)
}

# A population of 2,400 variants on six chromosomes, whose frequencies have drifted from those of
# seed 0 by an Fst of about 0.1, and which has lost some of its copied variants.
drifted_population <- function(people, seed) {
  withr::local_seed(0)
  freq <- runif(2400, 0.1, 0.9)
  is_twin <- runif(2400) < 0.4
  set.seed(seed)
  freq <- pmin(pmax(rbeta(2400, 9 * freq, 9 * (1 - freq)), 0.03), 0.97)
  twin <- which(is_twin & runif(2400) < 0.85)[-1]
  cohort <- simulate_cohort(people, 2400, rho = 0.8, chromosomes = 6, freq = freq)
  for (j in twin) cohort[, j] <- cohort[, j - 1]
  attr(cohort, "variants")[c("effect_allele", "other_allele", "pos")] <-
    list("A", "G", 1:2400 * 50000L)
  cohort
}
