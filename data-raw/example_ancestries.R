# Adds a second ancestry, B, and annotations to the study in inst/extdata. With pgsbayes installed,
# run from the top of the repository:
#   Rscript data-raw/example_ancestries.R

# The first study is made again, elsewhere, for its founders and its effects.
options(example.folder = tempdir())
source("data-raw/example_study.R")
stopifnot(tools::md5sum(path("cohort.bed")) == tools::md5sum("inst/extdata/cohort.bed"))
options(example.folder = NULL)
set.seed(21)

gwas_b_size <- gwas_size / 3
diverse_sizes <- c(A = 200, B = 200, admixed = 140)
correlation <- 0.9

# A matrix of `count` haplotypes by variants, which take a new value from `draw` at each of
# `per_cm` switches a cM, and at each chromosome.
mosaic <- function(count, per_cm, draw, map = variants) {
  switching <- ifelse(duplicated(map$chr), 1 - exp(-per_cm * c(0, diff(map$cm))), 1)
  values <- matrix(0L, count, nrow(map))
  for (j in seq_len(nrow(map))) {
    switches <- which(runif(count) < switching[j])
    values[, j] <- replace(values[, max(j - 1, 1)], switches, draw(switches))
  }
  values
}

descend <- function(parents, count, per_cm) {
  copied <- mosaic(count, per_cm, function(x) sample(nrow(parents), length(x), replace = TRUE))
  array(parents[cbind(as.vector(copied), as.vector(col(copied)))], dim(copied))
}

# B's founders descend from A's through a bottleneck, which moves the frequencies, and many
# generations of recombination. A tenth came later, so that few variants are lost.
founders_a <- do.call(cbind, lapply(simulated, `[[`, "founders"))
bottleneck <- descend(descend(founders_a, 4, 60), 20, 60)
founders_b <- rbind(
  descend(bottleneck, 0.9 * founders, 30), descend(founders_a, 0.1 * founders, 30)
)

causal <- effect != 0
own <- residuals(lm(rnorm(sum(causal)) ~ 0 + effect[causal]))
own <- own * sqrt(sum(effect^2) / sum(own^2))
effect_b <- replace(effect, causal, correlation * effect[causal] + sqrt(1 - correlation^2) * own)

# People with, on average, these `shares` of their genome from B, in tracts of ten generations.
# Alleles count from their frequency in A, so no value depends on which allele is counted.
simulate_people <- function(shares, freq = colMeans(dosages) / 2, effect_a = effect,
                            noise = sqrt(1 - heritability)) {
  count <- 2 * length(shares)
  person <- rep(seq_along(shares), each = 2)
  is_b <- mosaic(count, 0.1, function(x) as.integer(runif(length(x)) < shares[person[x]])) == 1
  alleles <- ifelse(is_b, descend(founders_b, count, 2), descend(founders_a, count, 2))
  alleles <- 1 * xor(alleles, runif(length(alleles)) < 0.002)
  centred <- sweep(alleles, 2, freq)
  value <- drop(rowsum((centred * is_b) %*% effect_b + (centred * !is_b) %*% effect_a, person))
  list(
    dosages = rowsum(alleles, person), share_b = drop(rowsum(rowMeans(is_b), person)) / 2,
    genetic_value = value, trait = value + rnorm(length(value), sd = noise)
  )
}

studied <- simulate_people(rep(1, gwas_b_size))
invisible(publish_gwas(variants, studied$dosages, studied$trait, "gwas_b.tsv.gz"))
write_table(transform(truth, weight = signif(effect_b, 5))[causal, ], path("effects_b.tsv"))

ancestry <- rep(names(diverse_sizes), diverse_sizes)
shares <- ifelse(ancestry == "admixed", rbeta(length(ancestry), 6, 6), ancestry == "B")
diverse <- simulate_people(shares)
ids <- sprintf("person%04d", cohort_size + seq_along(ancestry))
write_table(data.frame(
  id = ids, ancestry, share_b = round(diverse$share_b, 2), trait = round(diverse$trait, 3),
  genetic_value = round(diverse$genetic_value, 4)
), path("diverse.tsv"))
calls <- structure(diverse$dosages, dimnames = list(ids, NULL), variants = variants)
invisible(cohort_bed(calls, path("diverse")))
write_table(bim, path("diverse.bim"), header = FALSE)
fam <- data.frame(0, ids, 0, 0, sample(2, length(ids), replace = TRUE), -9)
write_table(fam, path("diverse.fam"), header = FALSE)

# The causal variants were chosen first, so the annotations that matter are drawn given them.
in_stretches <- function(share, per_cm) {
  drop(mosaic(1, per_cm, function(x) rbinom(length(x), 1, share)))
}
write_table(data.frame(
  id = variants$id, coding = rbinom(total, 1, ifelse(causal, 0.4, 0.05)),
  conservation = round(rnorm(total, causal), 1), enhancer = in_stretches(0.1, 200),
  promoter = rbinom(total, 1, 0.05), repressed = in_stretches(0.4, 20),
  gc_content = round(rbeta(total, 20, 28), 2)
), gzfile(path("annotations.tsv.gz")))
