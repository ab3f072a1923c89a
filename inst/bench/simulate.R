# The simulated studies of the benchmarks. Source this file; it runs nothing.

# Writes PREFIX.bed, .bim and .fam. Founders sit at places from 0 to 1, where a clade is a half, a
# quarter, and so on. Recombination regrafts clades and founders, mostly at hotspots, and each
# haplotype copies one founder after another, which gives LD at short and long range.
simulate_cohort <- function(prefix, people, chromosomes, per_chromosome, cm_per_variant = 0.003) {
  founders <- 600
  bed <- file(paste0(prefix, ".bed"), "wb")
  on.exit(close(bed))
  writeBin(as.raw(c(108, 27, 1)), bed)
  maps <- lapply(seq_len(chromosomes), function(chr) {
    step <-
      cm_per_variant * (0.3 + (runif(per_chromosome) < 0.03) * rexp(per_chromosome, 0.03 / 0.7))
    place <- runif(founders)
    copied <- sample(founders, 2 * people, replace = TRUE)
    for (cm in step) {
      place <- regraft(place, rpois(1, 150 * cm), rbinom(1, founders, 1 - exp(-10 * cm)))
      switching <- sample.int(
        2 * people, rbinom(1, 2 * people, 1 - exp(-0.7 * cm)), useHash = cm < 0.5
      )
      copied[switching] <- sample.int(founders, length(switching), replace = TRUE)
      writeBin(pack_haplotypes(mutate(place)[copied]), bed)
    }
    data.frame(
      chr, cm = round(cumsum(step), 6),
      pos = cumsum(1L + rpois(per_chromosome, 8e5 * cm_per_variant))
    )
  })
  map <- do.call(rbind, maps)
  data.table::fwrite(
    data.frame(map$chr, paste0("rs", seq_len(nrow(map))), map$cm, map$pos, "A", "G"),
    paste0(prefix, ".bim"),
    sep = "\t", col.names = FALSE, scipen = 20
  )
  ids <- paste0("p", seq_len(people))
  writeLines(paste(ids, ids, 0, 0, 2, -9), paste0(prefix, ".fam"))
}

regraft <- function(place, clades, leaves) {
  for (size in 2^-sample(2:5, clades, replace = TRUE)) {
    pair <- sample(1 / size, 2) - 1
    clade <- place %/% size
    place <- place + size * diff(pair) * ((clade == pair[1]) - (clade == pair[2]))
  }
  replace(place, sample(length(place), leaves), runif(leaves))
}

mutate <- function(place) {
  size <- 2^-sample(1:6, 1)
  as.integer(place %/% size == sample(1 / size, 1) - 1 & runif(length(place)) < 0.99)
}

pack_haplotypes <- function(alleles) {
  pairs <- matrix(alleles, 2)
  as.raw(colSums(matrix(c(3L, 2L, 0L)[pairs[1, ] + pairs[2, ] + 1L], 4) * 4^(0:3)))
}

# With N h2 / M = 0.09, a trait is as well measured as by 300,000 people at a million variants.
trait_kinds <- data.frame(
  kind = c("sparse", "medium", "dense", "infinitesimal", "heavy", "powered", "meta"),
  share = c(0.001, 0.01, 0.1, 1, 0.02, 0.01, 0.01),
  power = c(0.09, 0.09, 0.09, 0.09, 0.09, 0.3, 0.09)
)

# One trait for each of `kinds`: its `gwas` in the people `studied`, its true `effect` per allele,
# and everyone's true genetic `value`. In "meta", 60% of variants are typed in half of the people.
# `density` says how many of these variants stand for one of an array's.
simulate_traits <- function(bed, studied, kinds, density = 1) {
  genotypes <- pgsbayes::open_genotypes(bed)
  source <- pgsbayes:::genotype_source(genotypes)
  variants <-
    pgsbayes:::source_variants(source)[c("id", "chr", "pos", "effect_allele", "other_allele")]
  freq <- pgsbayes:::source_moments(source, seq_len(nrow(variants)))$freq
  settings <- trait_kinds[match(kinds, trait_kinds$kind), ]
  effects <- lapply(seq_along(kinds), function(k) {
    size <- if (kinds[k] == "heavy") rt(length(freq), 2.5) else rnorm(length(freq))
    size * (runif(length(freq)) < settings$share[k] / density) * pmax(
      2 * freq * (1 - freq), 0.01
    )^-0.25
  })
  values <- genetic_values(variants, effects, genotypes)
  h2 <- pmin(settings$power * nrow(variants) / density / length(studied), 0.8)
  scale <- sqrt(h2) / apply(values, 2, sd)
  values <- sweep(values, 2, scale, "*")
  outcomes <- values[studied, , drop = FALSE] +
    rnorm(length(studied) * length(kinds), sd = rep(sqrt(1 - h2), each = length(studied)))
  whole <- regress(source, studied, outcomes)
  first_half <- seq_len(length(studied) / 2)
  half <- regress(source, studied[first_half], outcomes[first_half, , drop = FALSE])
  lapply(seq_along(kinds), function(k) {
    gwas <- cbind(variants, whole(k))
    halved <- kinds[k] == "meta" & runif(nrow(gwas)) < 0.6
    gwas[halved, c("beta", "se", "n", "freq")] <- half(k)[halved, ]
    list(
      kind = kinds[k], gwas = gwas[is.finite(gwas$se), ],
      effect = cbind(variants, weight = effects[[k]] * scale[k]), value = values[, k]
    )
  })
}

genetic_values <- function(variants, effects, genotypes) {
  sets <- lapply(
    stats::setNames(effects, seq_along(effects)), function(weight) cbind(variants, weight)
  )
  scores <- suppressMessages(
    pgsbayes::pgs_score(sets, genotypes, center = TRUE, ambiguous = "keep")
  )
  matrix(scores$score, ncol = length(effects))
}

# Regresses each outcome on each variant, and returns a function that gives one outcome's results.
regress <- function(source, people, outcomes) {
  calls <- pgsbayes:::load_calls(source, people, seq_len(pgsbayes:::source_dim(source)[2]))
  products <- pgsbayes:::sum_by_variant(calls, outcomes) / calls$scale
  squares <- calls$sum_squares / calls$scale^2
  function(k) {
    beta <- products[, k] / squares
    left <- var(outcomes[, k]) * (length(people) - 1) - beta^2 * squares
    data.frame(
      beta, se = sqrt(left / (length(people) - 2) / squares), n = length(people),
      freq = calls$center / 2
    )
  }
}
