# A simulated world of three ancestries and an admixed group, with annotations, traits, imputation
# and GWAS. Source this file; it runs nothing, and follows set.seed().
#
# write_world() writes a whole set of files, and write_genome() one of millions of variants. For a
# study of your own, pass the result of simulate_world() to world_trait() and world_people(), and
# these on to world_outcomes(), world_gwas(), world_bed() and world_values(), as write_world() does.

# ---- The genealogy ----

world_ancestries <- c("EUR", "EAS", "AFR")
world_founders <- 400

# People are mosaics of their population's founders, who lived this many generations ago.
world_generations <- 100

# A Wright-Fisher history in long steps, from the founders back. Each row is a layer of `size`
# haplotypes, each a mosaic of those in the layer `above`, `generations` earlier. Small layers are
# bottlenecks: two haplotypes coalesce in a layer with the chance 1 / size. Europe and East Asia
# share one after leaving Africa.
world_history <- local({
  line <- function(name, size, generations, into) {
    layer <- paste0(name, c("", seq_along(size)[-1]))
    data.frame(layer, size, generations, above = c(layer[-1], into))
  }
  rbind(
    line("EUR", c(world_founders, 200, 100, 40, 20), c(150, 200, 250, 200, 150), "OOA"),
    line("EAS", c(world_founders, 200, 80, 30, 16), c(150, 200, 200, 200, 200), "OOA"),
    line("AFR", c(world_founders, 200, 100, 60, 40), c(150, 300, 500, 800, 1100), "OLD"),
    line("OOA", c(30, 12), c(700, 1200), "OLD"),
    line("OLD", c(24, 12, 8, 6, 4, 3, 2, 2), c(2, 3, 4, 6, 8, 14, 14, 20) * 1000, "ROOT"),
    data.frame(layer = "ROOT", size = 1, generations = 0, above = NA)
  )
})

# 1 cM per Mb, four fifths of it in hotspots about 80 kb apart.
world_map <- function(count, cm_per_variant) {
  pos <- cumsum(ceiling(rexp(count, 1e-6 / cm_per_variant)))
  hotspots <- sort(runif(rpois(1, pos[count] / 8e4), 0, pos[count]))
  heat <- c(0, cumsum(rexp(length(hotspots), 1 / 0.064)))
  data.frame(pos = as.integer(1e6 + pos), cm = 2e-7 * pos + heat[findInterval(pos, hotspots) + 1])
}

# The segments of `count` haplotypes that have recombined for so many `generations`, laid end to
# end. Each `start`s after that many sites of them all. `cm` rises along all the chromosomes, which
# begin at the sites `first`.
world_segments <- function(cm, count, generations, first = 1) {
  sites <- length(cm)
  breaks <- rpois(1, count * (cm[sites] - cm[1]) * generations / 100)
  start <- c(
    outer(first - 1, sites * (seq_len(count) - 1), "+"),
    findInterval(runif(breaks, cm[1], cm[sites]), cm) + sites * floor(runif(breaks, 0, count))
  )
  start <- sort(start, method = "radix")
  lengths <- diff(c(start, as.double(sites) * count))
  list(start = start[lengths > 0], length = as.integer(lengths[lengths > 0]))
}

# Where in a matrix of sites by haplotypes each segment's first site is, in its `parent`.
world_cells <- function(segments, sites) {
  as.integer(segments$start %% sites + 1 + sites * (segments$parent - 1))
}

# The sum of the `values` at each `index` from 1 to `size`.
world_sums <- function(values, index, size) {
  diff(c(0, c(0, cumsum(values[order(index)]))[cumsum(tabulate(index, size)) + 1]))
}

# For each ancestry, its founders' alleles as a logical matrix of sites by founders. Each site
# mutates once, on a branch chosen by its length among those that make it common enough.
world_haplotypes <- function(cm, min_freq, common_in) {
  sites <- length(cm)
  layers <- split(world_history, world_history$layer)[world_history$layer]
  inherited <- utils::head(layers, -1)
  parents <- lapply(inherited, function(layer) {
    segments <- world_segments(cm, layer$size, layer$generations)
    segments$parent <- sample.int(layers[[layer$above]]$size, length(segments$start), TRUE)
    sequence(segments$length, world_cells(segments, sites))
  })
  heirs <- lapply(layers, \(layer) rep(as.double(layer$layer %in% common_in), sites * layer$size))
  for (layer in inherited) {
    above <- heirs[[layer$above]]
    heirs[[layer$above]] <- above +
      world_sums(heirs[[layer$layer]], parents[[layer$layer]], length(above))
  }
  least <- min_freq * world_founders
  most <- length(common_in) * world_founders - least
  common <- lapply(heirs, function(x) matrix(x >= least & x <= most, sites))
  rate <- vapply(layers, \(x) x$generations * rowSums(common[[x$layer]]), numeric(sites))
  mutated <- names(layers)[max.col(rate / rexp(length(rate)), "first")]
  alleles <- list(ROOT = logical(sites))
  for (layer in rev(inherited)) {
    own <- matrix(alleles[[layer$above]][parents[[layer$layer]]], sites)
    at <- which(mutated == layer$layer)
    branches <- common[[layer$layer]][at, , drop = FALSE]
    own[cbind(at, max.col(branches * runif(length(branches)), "first"))] <- TRUE
    alleles[[layer$layer]] <- own
  }
  world_migrate(alleles[world_ancestries], cm)
}

# 2% of each ancestry's genome came from each other one, so what is common there is rare here.
world_migrate <- function(alleles, cm) {
  sapply(names(alleles), simplify = FALSE, function(ancestry) {
    own <- alleles[[ancestry]]
    for (abroad in alleles[names(alleles) != ancestry]) {
      segments <- world_segments(cm, world_founders, 300)
      segments <- lapply(segments, `[`, runif(length(segments$start)) < 0.02)
      cells <- sequence(segments$length, segments$start + 1)
      own[cells] <- abroad[cells]
    }
    own
  })
}

# A founder's imputed allele is the mean over the founders that look the same at the nearest typed
# variants. So errors are shared by neighbours, and a dosage is right on average but too even.
world_impute <- function(alleles, typed, flank = 8) {
  markers <- which(typed)
  padded <- rbind(array(FALSE, c(flank, ncol(alleles))), alleles[markers, , drop = FALSE])
  padded <- rbind(padded, array(FALSE, c(flank, ncol(alleles))))
  gaps <- seq_len(length(markers) + 1)
  look <- 0
  for (k in seq_len(2 * flank)) look <- 2 * look + padded[gaps + k - 1, , drop = FALSE]
  kind <- t(apply(look, 1, function(x) match(x, x)))
  group <- (kind[cumsum(typed) + 1, , drop = FALSE] - 1L) * nrow(alleles) + seq_len(nrow(alleles))
  means <- tabulate(group[alleles], length(group)) / tabulate(group, length(group))
  array(means[as.vector(group)], dim(alleles))
}

# ---- Annotations ----

# The odds of an effect that each annotation gives, for `constraint` by each of its SDs.
world_enrichments <- c(
  coding = 7, conserved = 13, enhancer = 4, promoter = 2, repressed = 0.5, constraint = 1.5
)

# Beyond the six that matter are decoys, which only overlap them. Every seventh is continuous.
world_annotations <- function(variants, count) {
  by_stretch <- function(length, draw) {
    cell <- as.integer(variants$chr) * 1e9 + variants$pos %/% length
    draw(length(cell))[match(cell, cell)]
  }
  marked <- function(share, length) by_stretch(length, function(n) rbinom(n, 1, share))
  real <- list(
    coding = marked(0.015, 200), conserved = marked(0.03, 100), enhancer = marked(0.04, 2000),
    promoter = marked(0.045, 4000), repressed = marked(0.45, 50000),
    constraint = round(by_stretch(10000, rnorm), 3)
  )
  decoys <- lapply(seq_len(max(count - length(real), 0)), function(k) {
    if (k %% 7 == 0) {
      return(round(0.5 * real$constraint + by_stretch(10^runif(1, 2, 5), rexp), 3))
    }
    pmax(marked(runif(1, 0.01, 0.3), 10^runif(1, 2, 5)), real[[1 + k %% 5]] * marked(0.5, 5000))
  })
  list2DF(c(real, stats::setNames(decoys, sprintf("decoy%d", seq_along(decoys)))))
}

# ---- The world ----

# `cm_per_variant` is 0.003 for HapMap 3 and 0.0005 for 7 million variants. Variants reach about
# `min_freq` in one of the ancestries `common_in`, and an array has the share `typed` of them. Gives
# - `variants`: id, chr, pos, cm, effect_allele, other_allele and typed;
# - `freq`, and the imputation's `info`: matrices of variants by ancestries;
# - `annotations`, a data frame with `id`, and the true relative `odds` of an effect;
# - `alleles` and `imputed`: for each ancestry, matrices of variants by founders.
simulate_world <- function(variants = 3000, chromosomes = 2, cm_per_variant = 0.003,
                           annotations = 12, min_freq = 0.02, common_in = world_ancestries,
                           typed = min(cm_per_variant / 0.004, 0.3)) {
  parts <- lapply(tabulate(rep_len(seq_len(chromosomes), variants)), function(count) {
    map <- world_map(count, cm_per_variant)
    alleles <- world_haplotypes(map$cm, min_freq, common_in)
    freq <- rowMeans(alleles$EUR)
    map$typed <- seq_len(count) %in% sample(count, typed * count, prob = freq * (1 - freq) + 0.01)
    list(map = map, alleles = alleles, imputed = lapply(alleles, world_impute, map$typed))
  })
  stacked <- function(what) {
    sapply(world_ancestries, simplify = FALSE, function(ancestry) {
      do.call(rbind, lapply(parts, function(part) part[[what]][[ancestry]]))
    })
  }
  maps <- lapply(parts, `[[`, "map")
  pairs <- sample(c("AG", "GA", "CT", "TC", "AC", "CA", "GT", "TG"), variants, TRUE)
  table <- data.frame(
    id = paste0("rs", seq_len(variants)), chr = paste(rep(seq_along(maps), sapply(maps, nrow))),
    do.call(rbind, maps), effect_allele = substr(pairs, 1, 1), other_allele = substr(pairs, 2, 2)
  )
  world <- list(variants = table, alleles = stacked("alleles"), imputed = stacked("imputed"))
  world$freq <- sapply(world$alleles, rowMeans)
  spread <- sapply(world$imputed, function(x) rowMeans(x^2)) - world$freq^2
  world$info <- pmin(pmax(spread / (world$freq * (1 - world$freq)), 0), 1)
  marks <- world_annotations(table, annotations)
  world$annotations <- data.frame(id = table$id, marks)
  odds <- exp(drop(as.matrix(marks[names(world_enrichments)]) %*% log(world_enrichments)))
  world$odds <- odds / mean(odds)
  world
}

# The map of the last generations, along all chromosomes. It moves in steps of 0.02 cM, so that the
# LD within a step is the founders' own.
world_recent_map <- function(world) {
  cm <- floor(world$variants$cm / 0.02) * 0.02
  cumsum(c(0, pmax(diff(cm), 0)))
}

# ---- People ----

# `counts` is named by EUR, EAS, AFR and MIX, whose ancestors from Africa and Europe met eight
# generations ago. Gives each one's `id` and `population`, and the `segments` of their haplotypes.
world_people <- function(world, counts) {
  stopifnot(names(counts) %in% c(world_ancestries, "MIX"), !is.null(names(counts)))
  population <- rep(names(counts), counts)
  cm <- world_recent_map(world)
  first <- which(!duplicated(world$variants$chr))
  segments <- world_segments(cm, 2 * length(population), world_generations, first)
  person <- function(segments) as.integer(segments$start %/% (2 * length(cm))) + 1L
  segments$person <- person(segments)
  segments$parent <- sample.int(world_founders, length(segments$start), TRUE)
  segments$ancestry <- match(population, world_ancestries)[segments$person]
  if ("MIX" %in% population) {
    tracts <- world_segments(cm, 2 * length(population), 8, first)
    african <- runif(length(tracts$start)) < rbeta(length(population), 4, 4)[person(tracts)]
    mixed <- which(is.na(segments$ancestry))
    local <- ifelse(african, "AFR", "EUR")[findInterval(segments$start[mixed], tracts$start)]
    segments$ancestry[mixed] <- match(local, world_ancestries)
  }
  segments$cell <- world_cells(segments, length(cm))
  id <- paste0(population, sequence(counts))
  list(id = id, population = population, segments = list2DF(segments))
}

# A matrix of people by variants, counting effect alleles, with the variants' table as an attribute.
world_genotypes <- function(world, people, imputed = FALSE) {
  founders <- unlist(world[[if (imputed) "imputed" else "alleles"]], use.names = FALSE)
  sites <- nrow(world$variants)
  from <- people$segments$cell + (people$segments$ancestry - 1L) * sites * world_founders
  alleles <- matrix(founders[sequence(people$segments$length, from)], 2 * sites)
  structure(
    t(alleles[seq_len(sites), , drop = FALSE] + alleles[-seq_len(sites), , drop = FALSE]),
    dimnames = list(people$id, world$variants$id), variants = world$variants
  )
}

# ---- Traits ----

# Sizes on no scale in particular, larger at rarer variants, as selection leaves them.
world_sizes <- function(world) {
  rnorm(nrow(world$freq)) * pmax(rowMeans(world$freq * (1 - world$freq)), 1e-3)^-0.25
}

world_causal <- function(world, share, annotated) {
  chance <- share * if (annotated && share < 1) world$odds else rep(1, length(world$odds))
  replace(runif(length(chance)) < chance, sample(length(chance), 1, prob = chance), TRUE)
}

# Effects in each ancestry, any two of which correlate at `rg`.
world_effects <- function(world, causal, rg) {
  own <- sapply(world_ancestries, function(ancestry) world_sizes(world))
  causal * (sqrt(rg) * world_sizes(world) + sqrt(1 - rg) * own)
}

# A trait has its `effects` per allele, a matrix of variants by ancestries, which explain exactly
# `h2` of Europeans' variance of 1. About `share` of the variants are causal, and one at least.
world_trait <- function(world, share = 0.01, h2 = 0.02, rg = 0.95, annotated = TRUE) {
  world_scaled(world, world_effects(world, world_causal(world, share, annotated), rg), h2, rg)
}

world_scaled <- function(world, effects, h2, rg) {
  alleles <- world_centred(world$alleles$EUR)
  linked <- world_linked(world, alleles, effects[, "EUR", drop = FALSE])
  variance <- sum(effects[, "EUR"] * world_products(world, alleles, linked))
  if (variance == 0) stop("No causal variant varies in Europeans. Raise `share`.")
  list(effects = effects * sqrt(h2 / variance), h2 = h2, rg = rg)
}

# Another trait, whose effects correlate with those of `trait` at about `correlation`. It has four
# fifths of its causal variants, and as many of its own as that leaves out.
world_related <- function(world, trait, correlation = 0.7, h2 = trait$h2) {
  stopifnot(abs(correlation) <= 0.8)
  causal <- trait$effects[, "EUR"] != 0
  shared <- causal & runif(length(causal)) < 0.8
  fresh <- world_effects(world, TRUE, trait$rg)
  fresh <- fresh * sqrt(sum(trait$effects^2) / sum(fresh[causal, ]^2))
  within <- correlation / 0.8
  private <- world_causal(world, 0.2 * mean(causal), TRUE) & !causal
  effects <- shared * (within * trait$effects + sqrt(1 - within^2) * fresh) + private * fresh
  world_scaled(world, effects, h2, trait$rg)
}

# True genetic values, about the Europeans' mean. An allele has the effect of its local ancestry.
world_values <- function(world, people, trait) {
  values <- numeric(length(people$id))
  for (k in unique(people$segments$ancestry)) {
    own <- lapply(people$segments, `[`, people$segments$ancestry == k)
    running <- c(0, cumsum(world$alleles[[k]] * trait$effects[, k]))
    sums <- running[own$cell + own$length] - running[own$cell]
    values <- values + world_sums(sums, own$person, length(values))
  }
  values - 2 * sum(world$freq[, "EUR"] * trait$effects[, "EUR"])
}

# A column for each trait of `...`, whose environments correlate at `shared`.
world_outcomes <- function(world, people, ..., shared = 0.4) {
  common <- rnorm(length(people$id))
  sapply(list(...), function(trait) {
    noise <- sqrt(shared) * common + sqrt(1 - shared) * rnorm(length(common))
    world_values(world, people, trait) + sqrt(1 - trait$h2) * noise
  })
}

# ---- GWAS ----

# Regresses `outcome` on each variant in people of one ancestry, leaving out those where it is NA.
# The sums run over segments, so no genotypes are made, and a genotype's variance is taken as twice
# that of a haplotype.
world_gwas <- function(world, people, outcome, imputed = FALSE, min_freq = 0.005) {
  measured <- !is.na(outcome)
  ancestry <- unique(people$population[measured])
  stopifnot(length(outcome) == length(people$id), length(ancestry) == 1, ancestry != "MIX")
  own <- lapply(people$segments, `[`, measured[people$segments$person])
  founders <- world[[if (imputed) "imputed" else "alleles"]][[ancestry]]
  size <- length(founders)
  n <- sum(measured)
  copies <- cumsum(tabulate(own$cell, size) - tabulate(own$cell + own$length, size))
  centred <- (outcome - mean(outcome[measured]))[own$person]
  sums <- cumsum(world_sums(c(centred, -centred), c(own$cell, own$cell + own$length), size))
  freq <- rowSums(founders * copies) / (2 * n)
  variance <- 2 * (rowSums(founders^2 * copies) / (2 * n) - freq^2)
  beta <- rowSums(founders * sums) / (n * variance)
  left <- mean((outcome[measured] - mean(outcome[measured]))^2) - beta^2 * variance
  gwas <- world_table(world, beta, left, variance, freq, n, imputed)
  gwas[world_reported(freq, variance, min_freq), ]
}

world_table <- function(world, beta, left, variance, freq, n, imputed) {
  gwas <- data.frame(
    world$variants[c("id", "chr", "pos", "effect_allele", "other_allele")],
    beta, se = sqrt(left / pmax((n - 2) * variance, 0)), n, freq
  )
  if (imputed) gwas$info <- pmin(variance / (2 * freq * (1 - freq)), 1)
  gwas
}

# As is usual, variants with an INFO under 0.3 are not reported.
world_reported <- function(freq, variance, min_freq) {
  which(pmin(freq, 1 - freq) >= max(min_freq, 1e-9) & variance > 0.3 * 2 * freq * (1 - freq))
}

world_centred <- function(founders) founders - rowMeans(founders)

# The `rows` of each step of the recent map, and the chance that a haplotype has `kept` its founder
# since the step before.
world_steps <- function(world) {
  cm <- world_recent_map(world)
  begins <- !duplicated(world$variants$chr)
  step <- cumsum(begins | c(TRUE, diff(cm) > 0))
  kept <- exp(-world_generations / 100 * c(0, diff(cm))) * !begins
  list(rows = split(seq_along(cm), step), kept = kept[!duplicated(step)])
}

# For each step, the mean genetic value of a haplotype that copies each founder there: a matrix of
# founders by the columns of `effects`.
world_linked <- function(world, alleles, effects) {
  steps <- world_steps(world)
  own <- lapply(steps$rows, \(j) crossprod(alleles[j, , drop = FALSE], effects[j, , drop = FALSE]))
  before <- after <- own
  for (k in seq_along(own)[-1]) before[[k]] <- own[[k]] + steps$kept[k] * before[[k - 1]]
  for (k in rev(seq_along(own))[-1]) after[[k]] <- own[[k]] + steps$kept[k + 1] * after[[k + 1]]
  Map(function(before, after, own) before + after - own, before, after, own)
}

# The covariance of each genotype with values that world_linked() gives.
world_products <- function(world, alleles, linked) {
  products <- Map(\(j, x) alleles[j, , drop = FALSE] %*% x, world_steps(world)$rows, linked)
  2 * do.call(rbind, products) / world_founders
}

# GWAS of `n` people for each column of `effects`, drawn from the population's LD, so that the time
# does not depend on `n`. The trait's variance is 1. Gives a list of tables.
world_drawn_gwas <- function(world, ancestry, effects, n, imputed = FALSE, min_freq = 0.005) {
  linked <- world_linked(world, world_centred(world$alleles[[ancestry]]), as.matrix(effects))
  kept <- world_steps(world)$kept
  noise <- 0
  for (k in seq_along(linked)) {
    noise <- kept[k] * noise + sqrt(1 - kept[k]^2) * rnorm(length(linked[[k]]))
    linked[[k]] <- linked[[k]] + noise * sqrt(world_founders / (2 * n))
  }
  seen <- world_centred(world[[if (imputed) "imputed" else "alleles"]][[ancestry]])
  variance <- 2 * rowMeans(seen^2)
  beta <- world_products(world, seen, linked) / variance
  freq <- world$freq[, ancestry]
  reported <- world_reported(freq, variance, min_freq)
  lapply(seq_len(ncol(beta)), function(k) {
    world_table(world, beta[, k], 1, variance, freq, n, imputed)[reported, ]
  })
}

# ---- Files ----

world_write <- function(table, file, ...) {
  data.table::fwrite(table, file, sep = "\t", na = "NA", quote = FALSE, scipen = 20, ...)
}

world_rounded <- function(gwas) {
  numbers <- intersect(c("beta", "se", "freq", "info"), names(gwas))
  replace(gwas, numbers, lapply(gwas[numbers], signif, 5))
}

# The calls as in a .bed: a raw matrix with a column for each variant.
world_packed <- function(dosages) {
  codes <- matrix(0L, 4 * ceiling(nrow(dosages) / 4), ncol(dosages))
  codes[seq_len(nrow(dosages)), ] <- c(3L, 2L, 0L)[dosages + 1L]
  matrix(as.raw(c(1, 4, 16, 64) %*% matrix(codes, 4)), ncol = ncol(dosages))
}

world_bed_magic <- as.raw(c(108, 27, 1))

world_bim <- function(variants) {
  variants$cm <- round(variants$cm, 6)
  variants[c("chr", "id", "cm", "pos", "effect_allele", "other_allele")]
}

world_fam <- function(people, prefix) {
  writeLines(paste(people$population, people$id, 0, 0, 2, -9), paste0(prefix, ".fam"))
}

# Writes a fileset of true or best-guess calls, and returns the path of its .bed. A person's family
# ID is their population.
world_bed <- function(world, people, prefix = tempfile(), imputed = FALSE) {
  dosages <- world_genotypes(world, people, imputed)
  if (imputed) dosages <- round(dosages)
  writeBin(c(world_bed_magic, world_packed(dosages)), paste0(prefix, ".bed"))
  world_write(world_bim(world$variants), paste0(prefix, ".bim"), col.names = FALSE)
  world_fam(people, prefix)
  paste0(prefix, ".bed")
}

# Writes into `folder`, and returns its path:
# - EUR.tsv, EAS.tsv and AFR.tsv, GWAS of `studied` people, and EUR.related.tsv of the same people;
# - panel.bed, with 500 people of each ancestry, and cohort.bed, which has 500 admixed as well;
# - truth.tsv, the cohort's genetic values, and annotations.tsv.
# The default `h2` measures the trait as well as 300,000 Europeans do on a genome.
write_world <- function(folder, seed, variants = 3000, chromosomes = 2, share = 0.01,
                        h2 = min(2.5e-6 * variants, 0.5), rg = 0.95, imputed = TRUE,
                        studied = c(EUR = 30000, EAS = 8000, AFR = 4000), ...) {
  set.seed(seed)
  dir.create(folder, showWarnings = FALSE, recursive = TRUE)
  path <- function(...) file.path(folder, paste0(...))
  world <- simulate_world(variants, chromosomes, ...)
  trait <- world_trait(world, share, h2, rg)
  related <- world_related(world, trait)
  for (ancestry in names(studied)) {
    people <- world_people(world, studied[ancestry])
    outcomes <- world_outcomes(world, people, trait, related)
    for (k in seq_len(1 + (ancestry == "EUR"))) {
      gwas <- world_gwas(world, people, outcomes[, k], imputed)
      world_write(world_rounded(gwas), path(ancestry, c("", ".related")[k], ".tsv"))
    }
  }
  world_bed(world, world_people(world, c(EUR = 500, EAS = 500, AFR = 500)), path("panel"))
  cohort <- world_people(world, c(EUR = 500, EAS = 500, AFR = 500, MIX = 500))
  world_bed(world, cohort, path("cohort"))
  value <- world_values(world, cohort, trait)
  world_write(data.frame(cohort[c("id", "population")], value), path("truth.tsv"))
  world_write(world$annotations, path("annotations.tsv"))
  folder
}

# A genome of 3,300 cM for timing, or the first of its 22 `chromosomes`. It repeats one stretch of
# variants that Europeans have, each time with new effects and with each population's people
# shuffled. Writes into `folder`, and returns its path: a GWAS for each ancestry of `studied`, such
# as EUR.tsv; panel.bed, of `people` in multiples of four; their genetic values in truth.tsv; and
# annotations.txt, as SBayesRC's.
write_genome <- function(folder, seed, variants = 1.1e6, chromosomes = 22, causal = 10000, h2 = 0.3,
                         rg = 0.95, imputed = variants > 2e6, annotations = 96,
                         studied = c(EUR = 300000, EAS = 80000, AFR = 40000),
                         people = c(EUR = 500, EAS = 500, AFR = 500)) {
  stopifnot(people %% 4 == 0, names(people) %in% world_ancestries)
  set.seed(seed)
  dir.create(folder, showWarnings = FALSE, recursive = TRUE)
  path <- function(...) file.path(folder, paste0(...))
  copies <- ceiling(variants / 22 / 12500)
  sites <- round(variants / 22 / copies)
  world <- simulate_world(sites, 1, 3300 / variants, annotations, common_in = "EUR")
  panel <- world_people(world, people)
  dosages <- world_genotypes(world, panel)
  calls <- world_packed(dosages)
  fours <- split(seq_len(nrow(calls)), rep(seq_along(people), people / 4))
  bed <- file(path("panel.bed"), "wb")
  on.exit(close(bed))
  writeBin(world_bed_magic, bed)
  truth <- 0
  for (chr in seq_len(chromosomes)) {
    effects <- replicate(copies, {
      world_effects(world, world_causal(world, causal / variants, TRUE), rg)
    })
    explained <- sum(2 * world$freq[, "EUR"] * (1 - world$freq[, "EUR"]) * effects[, "EUR", ]^2)
    effects <- effects * sqrt(h2 / 22 / explained)
    gwas <- Map(names(studied), studied, f = function(ancestry, n) {
      world_drawn_gwas(world, ancestry, effects[, ancestry, ], n, imputed)
    })
    for (k in seq_len(copies)) {
      before <- (chr - 1) * copies + k - 1
      add <- function(table, name, ...) world_write(table, path(name), append = before > 0, ...)
      moved <- world_copy(world$variants, chr, k, before)
      add(world_bim(moved), "panel.bim", col.names = FALSE)
      add(data.frame(SNP = moved$id, Intercept = 1L, world$annotations[-1]), "annotations.txt")
      for (ancestry in names(gwas)) {
        table <- world_rounded(gwas[[ancestry]][[k]])
        rows <- match(table$id, world$variants$id)
        table[c("id", "chr", "pos")] <- lapply(moved[c("id", "chr", "pos")], `[`, rows)
        add(table, paste0(ancestry, ".tsv"))
      }
      shuffle <- unlist(lapply(fours, function(x) x[sample.int(length(x))]))
      writeBin(as.vector(calls[shuffle, ]), bed)
      acting <- which(effects[, "EUR", k] != 0)
      own <- t(matrix(effects[acting, , k], ncol = 3))[match(panel$population, world_ancestries), ]
      values <- rowSums(dosages[, acting, drop = FALSE] * own)
      truth <- truth + as.vector(matrix(values, 4)[, shuffle])
    }
  }
  world_fam(panel, path("panel"))
  world_write(data.frame(panel[c("id", "population")], value = truth), path("truth.tsv"))
  folder
}

# The variants as copy `k` on a chromosome, with so many copies `before` it in the genome.
world_copy <- function(variants, chr, k, before) {
  variants$id <- sprintf("rs%d", as.integer(before * nrow(variants)) + seq_len(nrow(variants)))
  variants$chr <- paste(chr)
  variants$pos <- variants$pos + (k - 1L) * (max(variants$pos) - 1000000L)
  variants$cm <- variants$cm + (k - 1) * max(variants$cm)
  variants
}
