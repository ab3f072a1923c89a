# Dosages of `people` at `variants`, 10 kb apart. Neighbours are correlated through a latent
# autoregression `rho`. The "variants" attribute is their table, with the true frequencies.
simulate_cohort <- function(people, variants, rho = 0, chromosomes = 1, missing = 0,
                            freq = runif(variants, 0.1, 0.9)) {
  chr <- sort(rep_len(seq_len(chromosomes), variants))
  latent <- matrix(rnorm(2 * people * variants), 2 * people)
  for (j in which(c(FALSE, diff(chr) == 0) & rho != 0)) {
    latent[, j] <- rho * latent[, j - 1] + sqrt(1 - rho^2) * latent[, j]
  }
  carries <- latent < rep(qnorm(freq), each = 2 * people)
  dosages <- carries[seq_len(people), , drop = FALSE] + carries[-seq_len(people), , drop = FALSE]
  dosages[runif(length(dosages)) < missing] <- NA
  pairs <- sample(c("AG", "GA", "CT", "TC", "AC", "CA", "GT", "TG"), variants, replace = TRUE)
  table <- data.frame(
    id = paste0("rs", seq_len(variants)), chr = as.character(chr), pos = 10000L * seq_len(variants),
    effect_allele = substr(pairs, 1, 1), other_allele = substr(pairs, 2, 2), freq = freq
  )
  structure(dosages, dimnames = list(paste0("p", seq_len(people)), table$id), variants = table)
}

cohort_variants <- function(cohort) attr(cohort, "variants")

subset_cohort <- function(cohort, people = TRUE, variants = TRUE) {
  structure(cohort[people, variants, drop = FALSE], variants = cohort_variants(cohort)[variants, ])
}

cohort_handle <- function(cohort) open_genotypes(cohort, variants = cohort_variants(cohort))

# Writes a .bed fileset that counts each effect allele, and returns the path of the .bed.
cohort_bed <- function(cohort, prefix = tempfile()) {
  table <- cohort_variants(cohort)
  codes <- matrix(0L, 4 * ceiling(nrow(cohort) / 4), ncol(cohort))
  codes[seq_len(nrow(cohort)), ] <- ifelse(is.na(cohort), 1L, c(3L, 2L, 0L)[cohort + 1])
  writeBin(as.raw(c(108, 27, 1, colSums(matrix(codes, 4) * 4^(0:3)))), paste0(prefix, ".bed"))
  bim <- paste(table$chr, table$id, 0, table$pos, table$effect_allele, table$other_allele)
  writeLines(bim, paste0(prefix, ".bim"))
  writeLines(paste(rownames(cohort), rownames(cohort), 0, 0, 2, -9), paste0(prefix, ".fam"))
  paste0(prefix, ".bed")
}

# Effects per allele of a trait with variance 1, of which `share` of the variants explain `h2`.
simulate_effects <- function(cohort, share, h2) {
  effect <- rnorm(ncol(cohort)) * (sample(ncol(cohort)) <= share * ncol(cohort))
  effect * sqrt(h2 / drop(var(cohort %*% effect)))
}

# A GWAS of `n` people with the LD of `cohort`, which should be large beside any panel.
simulate_gwas <- function(cohort, effect, n) {
  scaled <- scale(cohort)
  sd <- attr(scaled, "scaled:scale")
  table <- cohort_variants(cohort)
  z <- numeric(ncol(cohort))
  for (on in split(seq_along(z), table$chr)) {
    signal <- scaled[, on] %*% (sqrt(n) * sd[on] * effect[on]) / nrow(cohort)
    z[on] <- crossprod(scaled[, on], signal + rnorm(nrow(cohort)) / sqrt(nrow(cohort)))
  }
  se <- unname(1 / (sqrt(n) * sd))
  table$freq <- unname(colMeans(cohort) / 2)
  data.frame(table, beta = z * se, se = se, n = n)
}

# Replaces one of the package's own objects until the test ends.
local_replacement <- function(name, value, frame = parent.frame()) {
  old <- get(name, asNamespace("pgsbayes"))
  utils::assignInNamespace(name, value, "pgsbayes")
  withr::defer(utils::assignInNamespace(name, old, "pgsbayes"), frame)
}
