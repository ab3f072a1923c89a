# Simulates the study in inst/extdata. With pgsbayes installed, run from the top of the repository:
#   Rscript data-raw/example_study.R
source("tests/testthat/helper-simulate.R")
set.seed(20)

chromosomes <- 4
per_chromosome <- 750
founders <- 120
cohort_size <- 1000
gwas_size <- 12000
causal_variants <- 150
heritability <- 0.25

# Variants about 20 kb apart, at about 1 cM per Mb. Four fifths of the recombination falls in the
# one gap in ten that holds a hotspot.
simulate_map <- function(chr, count) {
  gap <- 200 + round(rexp(count, 1 / 20000))
  hotspot <- runif(count) < 0.1
  step <- 0.2 * gap / 1e6 + hotspot * rexp(count, 1 / 0.16)
  data.frame(chr = chr, pos = as.integer(1e6 + cumsum(gap)), cm = round(cumsum(step), 5))
}

# A genealogy is the founders in a row, and the time at which each pair of neighbours coalesces.
new_tree <- function(leaves) {
  times <- cumsum(rexp(leaves - 1, choose(leaves:2, 2)))
  list(order = sample(leaves), times = sample(times))
}

# Moves one stretch of the row past the next, which regrafts the branches at its ends.
recombine <- function(tree) {
  leaves <- length(tree$order)
  cuts <- sort(sample(leaves, 3))
  stretch <- (cuts[1] + 1):cuts[3]
  moved <- replace(seq_len(leaves), stretch, c((cuts[2] + 1):cuts[3], (cuts[1] + 1):cuts[2]))
  list(order = tree$order[moved], times = c(Inf, tree$times)[moved][-1])
}

# The carriers of a mutation that fell on a random branch and became common.
mutate <- function(tree) {
  repeat {
    clade <- cumsum(c(1, tree$times > runif(1, 0, max(tree$times))))
    carriers <- tree$order[clade == sample(max(clade), 1)]
    if (abs(length(carriers) / length(tree$order) - 0.5) < 0.46) {
      return(seq_along(tree$order) %in% carriers)
    }
  }
}

simulate_founders <- function(map) {
  haplotypes <- matrix(FALSE, founders, nrow(map))
  events <- rpois(nrow(map), 0.7 + 60 * c(0, diff(map$cm)))
  tree <- new_tree(founders)
  for (j in seq_len(nrow(map))) {
    for (event in seq_len(events[j])) tree <- recombine(tree)
    haplotypes[, j] <- mutate(tree)
  }
  haplotypes
}

# Each haplotype copies one founder after another, with a switch every 0.5 cM and rare errors.
simulate_dosages <- function(map, people, haplotypes) {
  switching <- 1 - exp(-2 * c(Inf, diff(map$cm)))
  copied <- integer(2 * people)
  vapply(seq_len(nrow(map)), function(j) {
    switches <- runif(2 * people) < switching[j]
    copied[switches] <<- sample(founders, sum(switches), replace = TRUE)
    colSums(matrix(xor(haplotypes[copied, j], runif(2 * people) < 0.002), 2))
  }, numeric(people))
}

# One regression of the trait on each variant.
run_gwas <- function(dosages, trait) {
  spread <- apply(dosages, 2, var)
  beta <- drop(cov(dosages, trait)) / spread
  se <- sqrt((var(trait) / spread - beta^2) / (length(trait) - 2))
  data.frame(beta = beta, se = se, freq = colMeans(dosages) / 2)
}

# The strongest significant variant, then the strongest that is not close to it, and so on.
lead_variants <- function(gwas, p = 1e-4, distance = 5e5) {
  leads <- integer()
  for (j in intersect(order(gwas$p), which(gwas$p < p))) {
    near <- gwas$chr[leads] == gwas$chr[j] & abs(gwas$pos[leads] - gwas$pos[j]) < distance
    if (!any(near)) leads <- c(leads, j)
  }
  sort(leads)
}

path <- function(name) file.path(getOption("example.folder", "inst/extdata"), name)

write_table <- function(table, file, header = TRUE) {
  write.table(table, file, sep = "\t", quote = FALSE, row.names = FALSE, col.names = header)
}

# As in a real download, the GWAS need not count the allele that the cohort's file counts.
publish_gwas <- function(variants, dosages, trait, name) {
  gwas <- cbind(variants, run_gwas(dosages, trait))
  swapped <- runif(nrow(gwas)) < 0.5
  gwas[swapped, c("effect_allele", "other_allele", "beta", "freq")] <-
    data.frame(gwas$other_allele, gwas$effect_allele, -gwas$beta, 1 - gwas$freq)[swapped, ]
  gwas$p <- 2 * pnorm(-abs(gwas$beta / gwas$se))
  gwas[c("beta", "se", "freq", "p")] <- signif(gwas[c("beta", "se", "freq", "p")], 4)
  write_table(data.frame(
    chromosome = gwas$chr, base_pair_location = gwas$pos,
    gwas[c("effect_allele", "other_allele", "beta")], standard_error = gwas$se,
    effect_allele_frequency = gwas$freq, p_value = gwas$p, variant_id = gwas$id, n = length(trait)
  ), gzfile(path(name)))
  gwas
}

maps <- lapply(seq_len(chromosomes), simulate_map, per_chromosome)
variants <- do.call(rbind, maps)
total <- nrow(variants)
pairs <- c("AG", "GA", "CT", "TC", "AC", "CA", "GT", "TG", "AT", "TA", "CG", "GC")
alleles <- sample(pairs, total, replace = TRUE, prob = rep(c(8, 2, 1), each = 4))
variants$id <- sprintf("snp%04d", seq_len(total))
variants$effect_allele <- substr(alleles, 1, 1)
variants$other_allele <- substr(alleles, 2, 2)

simulated <- lapply(maps, function(map) {
  haplotypes <- simulate_founders(map)
  list(founders = haplotypes, dosages = simulate_dosages(map, cohort_size + gwas_size, haplotypes))
})
dosages <- do.call(cbind, lapply(simulated, `[[`, "dosages"))
effect <- simulate_effects(dosages, causal_variants / total, heritability)
genetic_value <- drop(scale(dosages %*% effect, scale = FALSE))
trait <- genetic_value + rnorm(nrow(dosages), sd = sqrt(1 - heritability))
in_cohort <- seq_len(nrow(dosages)) <= cohort_size

gwas <- publish_gwas(variants, dosages[!in_cohort, ], trait[!in_cohort], "gwas.tsv.gz")
published <- with(gwas, data.frame(id, chr, pos, effect_allele, other_allele, freq, weight = beta))
pgsbayes::write_scorefile(
  published[lead_variants(gwas), ], path("score.txt"), name = "example", trait = "Simulated trait"
)
truth <- data.frame(variants[c("id", "effect_allele", "other_allele")], weight = signif(effect, 5))
write_table(truth[effect != 0, ], path("effects.tsv"))

ids <- sprintf("person%04d", seq_len(cohort_size))
age <- sample(40:69, cohort_size, replace = TRUE)
sex <- sample(c("male", "female"), cohort_size, replace = TRUE)
observed <- trait[in_cohort] + 0.02 * (age - mean(age)) + 0.5 * ((sex == "male") - 0.5)
write_table(data.frame(
  id = ids, age, sex, trait = round(observed, 3), case = as.integer(observed > 1),
  genetic_value = round(genetic_value[in_cohort], 4)
), path("outcomes.tsv"))

calls <- structure(dosages[in_cohort, ], dimnames = list(ids, NULL), variants = variants)
calls[runif(length(calls)) < 0.001] <- NA
invisible(cohort_bed(calls, path("cohort")))
bim <- variants[c("chr", "id", "cm", "pos", "effect_allele", "other_allele")]
write_table(bim, path("cohort.bim"), header = FALSE)
fam <- data.frame(ids, ids, 0, 0, match(sex, c("male", "female")), -9)
write_table(fam, path("cohort.fam"), header = FALSE)
