min_panel_people <- 100

# LD from a genotype `source`. Its ancestry is worked out once, for any number of GWAS. With
# `keep_groups`, the result has the groups that a reference needs to judge later ones.
panel_source <- function(source, keep_groups = FALSE) {
  ancestry <- NULL
  measure <- function(gwas, store, as_given) {
    check_panel_size(source_dim(source)[1])
    places <- panel_places(source_variants(source, gwas$variant, c("chr", "pos")), gwas)
    chromosomes <- split_chromosomes(gwas$variant, places)
    if (anyNA(places$pos)) {
      chromosomes <- lapply(chromosomes, order_panel_rows, source, gwas$variant)
    }
    in_order <- unlist(chromosomes)
    ancestry <<- ancestry %||% panel_ancestry(source, gwas$variant[in_order])
    studied <- in_order[!(is.na(gwas$z) & is.na(gwas$freq))[in_order]]
    probes <- take_rows(gwas, studied[probe_rows(length(studied))])
    choice <- choose_people(source, ancestry$members, probes)
    people <- sort(unlist(choice$members))
    axes <- if (identical(people, ancestry$sample)) {
      ancestry$axes
    } else {
      structure_axes(source, people, ancestry$variants)
    }
    worth <- effective_people(source, people, axes, ancestry$variants)
    freq <- numeric(nrow(gwas))
    blocks <- lapply_parts(chromosomes, label = "Measuring LD", function(rows) {
      x <- panel_correlations(
        source, people, axes, gwas$variant[rows], places$pos[rows], gwas$favoured[rows], worth
      )
      freq[rows] <<- replace(x$rows$freq, x$rows$called == 0, NA)
      tapered_block(measurable(x), store, length(rows) / nrow(gwas), widest_window(length(rows)))
    })
    groups <- if (keep_groups) shareable_groups(source, choice$members, collect(blocks, "variant"))
    new_gwas_ld(gwas, blocks, freq, worth, choice$fst, NULL, choice$chosen, groups)
  }
  new_ld_source("genotypes", source, source_dim(source)[2], cohort_frequencies(source), measure)
}

check_panel_size <- function(size) {
  if (size < min_panel_people) {
    abort(
      "LD cannot be measured in ", count_of(size, "person", "people"), ": at least ",
      min_panel_people, " are needed. Pass `ld =` the genotypes of a few hundred or more people ",
      "of the GWAS's ancestry, such as a 1000 Genomes population, or an ld_reference(). If the ",
      "variants are independent, pass `ld = NULL`.",
      class = "pgsbayes_small_panel"
    )
  }
}

# The panel's `own` places, or else those `given`. A position needs its chromosome, as sorting by
# it alone would interleave them. A variant with no place stays beside the one before it.
panel_places <- function(own, given) {
  if (!anyNA(own, recursive = TRUE) && max(own$pos, 0) > 0) {
    return(own)
  }
  is_placed <- function(places) !is.na(places$chr) & !is.na(places$pos)
  has_places <- function(places) any(places$pos[is_placed(places)] > 0)
  places <- Find(has_places, list(own, given[c("chr", "pos")]))
  if (is.null(places)) {
    return(list(chr = own$chr, pos = rep(NA_integer_, nrow(own))))
  }
  placed <- which(is_placed(places))
  lapply(places, `[`, placed[pmax(findInterval(seq_len(nrow(own)), placed), 1)])
}

# For each chromosome, which of the `variants` it has, in order of position.
split_chromosomes <- function(variants, places) {
  chr <- convert_distinct(as.character(places$chr), plain_chromosome)
  chr <- match_values(chr, distinct_values(chr[order(variants)]))
  in_order <- order(chr, places$pos, variants)
  lapply(runs_of(tabulate(chr, max(chr, 0))), function(at) in_order[at])
}

# The `people` count as the number that they are `worth`.
panel_correlations <- function(source, people, axes, variants, pos, favoured,
                               worth = length(people)) {
  check_memory(length(variants) * length(people) / 2, "Measuring one chromosome's LD")
  panel <- cpp_open_panel(source, people, variants, axes, workers("Reading the LD panel"))
  panel$called <- panel$called * worth / length(people)
  rows <- list2DF(c(
    list(variant = variants, pos = pos, favoured = favoured), panel[c("freq", "called", "sd")]
  ))
  new_correlations(panel$pointer, worth, rows, panel$loadings)
}

# Relatives and repeated samples are worth fewer people. In n who are not related, unlinked variants
# have a mean r2 of 1 / n.
effective_people <- function(source, people, axes, variants) {
  probes <- lapply(distant_halves(source, variants), evenly, min_probes)
  if (length(probes) == 0) {
    return(length(people))
  }
  panel <- cpp_open_panel(source, people, unlist(probes), axes, quiet_workers())
  on.exit(cpp_close_correlations(panel$pointer))
  common <- which(!is_rare(panel$freq) & panel$sd > 0)
  is_first <- common <= length(probes$first)
  r2 <- cpp_correlation_matrix(panel$pointer, common[is_first], common[!is_first])^2
  spent <- ncol(axes) + 1
  excess <- typical_variance(r2) * (length(people) - spent)
  median_error <- 2.33 / sqrt(length(r2))
  is_related <- isTRUE(log(excess) > beyond_chance * median_error)
  if (is_related) ceiling((length(people) - spent) / excess) + spent else length(people)
}

# Keeps the variants that the people have enough calls and copies of.
measurable <- function(x) {
  rows <- x$rows
  copies <- 2 * rows$called * pmin(rows$freq, 1 - rows$freq)
  kept <- round(copies) >= 4 & is_well_called(rows$called, x$people) & rows$sd > 0
  keep_correlations(x, which(kept))
}

# One chromosome's `rows` of the `variants`, in an order that suits their LD.
order_panel_rows <- function(rows, source, variants) {
  people <- scattered(seq_len(source_dim(source)[1]), max_panel_people)
  panel <- cpp_open_panel(source, people, variants[rows], numeric(), workers("Ordering variants"))
  on.exit(cpp_close_correlations(panel$pointer))
  # Two rare alleles are correlated by a single carrier.
  common <- utils::head(order(abs(panel$freq - 0.5)), min_probes)
  found <- ld_order(panel$pointer, seq_along(rows), length(people), common)
  if (is.null(found)) {
    abort(
      "The LD panel's ", format_count(length(rows)), " variants have no positions, and are not in ",
      "the order of the genome: those in LD lie far apart. Give their `chr` and `pos` in the ",
      "GWAS, or with `open_genotypes(x, variants = )`. If they are independent, pass `ld = NULL`.",
      class = "pgsbayes_unordered"
    )
  }
  rows[found]
}
