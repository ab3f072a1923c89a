# Unlinked variants in populations that drifted apart by `fst`, with people of each interleaved.
mixed_cohort <- function(people = 300, variants = 1200, fst = 0.1, groups = 2, seed = 1) {
  withr::local_seed(seed)
  ancestral <- rep(runif(variants, 0.15, 0.85), each = groups)
  drift <- (1 - fst) / fst
  freq <- matrix(rbeta(length(ancestral), ancestral * drift, (1 - ancestral) * drift), groups)
  group <- rep_len(seq_len(groups), people)
  calls <- matrix(rbinom(people * variants, 2, freq[group, ]), people)
  rownames(calls) <- paste0("p", seq_len(people))
  table <- data.frame(
    id = paste0("v", seq_len(variants)), chr = as.character(sort(rep_len(1:4, variants))),
    pos = seq_len(variants) * 200000L, effect_allele = "A", other_allele = "G"
  )
  list(calls = calls, variants = table, group = group)
}

open_cohort <- function(cohort, people = TRUE, variants = TRUE) {
  calls <- cohort$calls[people, variants, drop = FALSE]
  open_genotypes(calls, variants = cohort$variants[variants, ])
}

# Makes the variants `rows` near copies of one another, as in an inversion.
with_ld_region <- function(cohort, rows, seed = 1) {
  withr::local_seed(seed)
  copied <- runif(nrow(cohort$calls) * length(rows)) < 0.9
  own <- cohort$calls[, rows]
  cohort$calls[, rows] <- ifelse(copied, rbinom(nrow(own), 2, 0.4), own)
  cohort
}

# Weights that tell the first two populations apart.
ancestry_shift <- function(cohort) {
  colMeans(cohort$calls[cohort$group == 1, ]) - colMeans(cohort$calls[cohort$group == 2, ])
}
