# The simulated studies of the benchmarks. Source this file; it runs nothing.

# Writes PREFIX.bed, .bim and .fam. Founders sit at places from 0 to 1, where a clade is a half, a
# quarter, and so on. Recombination regrafts clades and founders, mostly at hotspots, and each
# haplotype copies one founder after another, which gives LD at short and long range.
# `mutate` gives the founders' alleles at the next variant.
simulate_cohort <- function(prefix, people, chromosomes, per_chromosome, cm_per_variant = 0.003,
                            mutate = mutate_clade) {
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

mutate_clade <- function(place, depth = sample(1:6, 1)) {
  as.integer(floor(place * 2^depth) == sample(2^depth, 1) - 1 & runif(length(place)) < 0.99)
}

# Sequence has rarer variants than an array, and long branches of the tree carry many mutations: 60%
# of the variants repeat one of the last 12.
sequence_mutations <- function() {
  recent <- list()
  function(place) {
    repeats <- length(recent) == 12 && runif(1) < 0.6
    alleles <- if (repeats) recent[[sample(12, 1)]] else mutate_clade(place, sample(1:8, 1))
    recent <<- c(list(alleles), utils::head(recent, 11))
    alleles
  }
}

# Writes the fileset TO as an imputation of FROM, and returns each variant's r2 with the truth. That
# is typically 0.997 at a frequency of 25%, 0.97 at 5%, 0.75 at 1% and 0.33 at 0.3%.
impute_cohort <- function(from, to) {
  source <- bed_source(paste0(from, ".bed"))
  size <- pgsbayes:::source_dim(source)
  freq <- pgsbayes:::source_moments(source, seq_len(size[2]))$freq
  info <- plogis(rnorm(size[2], log(3 * (100 * pmax(pmin(freq, 1 - freq), 1e-4))^1.5)))
  bytes <- ceiling(size[1] / 4)
  bed <- readBin(paste0(from, ".bed"), "raw", 3 + bytes * size[2])
  for (j in seq_along(info)) {
    wrong <- 3 + (j - 1) * bytes + sample.int(bytes, round(bytes * (1 - sqrt(info[j]))))
    bed[wrong] <- bed[3 + (j - 1) * bytes + sample.int(bytes, length(wrong))]
  }
  writeBin(bed, paste0(to, ".bed"))
  file.copy(paste0(from, c(".bim", ".fam")), paste0(to, c(".bim", ".fam")), overwrite = TRUE)
  info
}

bed_source <- function(bed) pgsbayes:::genotype_source(pgsbayes::open_genotypes(bed))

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
# `density` says how many of these variants stand for one of an array's. The GWAS sees the genotypes
# of `observed`, and reports the variants of at least `least_freq`.
simulate_traits <- function(bed, studied, kinds, density = 1, observed = bed, least_freq = 0.01) {
  source <- bed_source(observed)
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
  values <- genetic_values(variants, effects, bed)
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
      kind = kinds[k], gwas = gwas[which(pmin(gwas$freq, 1 - gwas$freq) >= least_freq), ],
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
  variants <- seq_len(pgsbayes:::source_dim(source)[2])
  calls <- pgsbayes:::cpp_load_calls(source, people, variants, pgsbayes:::quiet_workers())
  on.exit(pgsbayes:::cpp_free_calls(calls$pointer))
  center <- calls$sum / calls$called
  pgsbayes:::cpp_standardize_calls(calls$pointer, center, rep(1, length(variants)))
  products <- pgsbayes:::sum_by_variant(calls, outcomes)
  squares <- calls$sum_squares - calls$sum * center
  function(k) {
    beta <- products[, k] / squares
    left <- var(outcomes[, k]) * (length(people) - 1) - beta^2 * squares
    data.frame(
      beta, se = sqrt(left / (length(people) - 2) / squares), n = length(people),
      freq = center / 2
    )
  }
}
