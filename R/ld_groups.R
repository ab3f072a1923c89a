# A panel's people fall into groups of like ancestry, among which a GWAS then chooses. A continuum
# is cut into lengths.

# The `members` of each group; and a `sample` of the people, with its `axes` of structure and the
# `variants` that showed them. Those are the source's own if it places them, and else `ordered`.
panel_ancestry <- function(source, ordered) {
  everyone <- seq_len(source_dim(source)[1])
  sample <- scattered(everyone, max_panel_people)
  spread <- evenly(seq_len(source_dim(source)[2]), 2 * max_probes)
  places <- source_variants(source, spread, c("chr", "pos"))
  is_placed <- !anyNA(places) && any(places$pos > 0)
  variants <- if (is_placed) spread[unlist(split_chromosomes(spread, places))] else ordered
  axes <- structure_axes(source, sample, variants)
  members <- list(everyone)
  if (ncol(axes) > 0) {
    is_autosomal <- autosomal(source_variants(source, variants, "chr")$chr)
    calls <- load_thinned(source, sample, variants[is_autosomal], max_probes)
    # On this scale, the squared distance between two groups' centres is their Fst.
    scale <- sqrt(colSums(sum_by_variant(calls, axes)^2) / sum(calls$usable)) / 2
    members <- split_people(sweep(extend_axes(source, calls, axes, sample), 2, scale, "*"))
  }
  list(members = members, sample = sample, axes = axes, variants = variants)
}

# People this close in Fst, such as any two populations of Europe, serve for each other. LD from
# people who are further apart misleads a fit.
same_ancestry <- 0.02

# Half that distance, which no fit would notice.
close_ancestry <- same_ancestry / 4

# Groups the people at these `places` by k-means. It starts with the furthest person each time,
# until everyone has the ancestry of some centre.
split_people <- function(places) {
  some <- places[scattered(seq_len(nrow(places)), max_probes), , drop = FALSE]
  centres <- t(colMeans(some))
  fst <- Inf
  repeat {
    fst <- pmin(fst, colSums((t(some) - centres[nrow(centres), ])^2))
    if (max(fst) < same_ancestry || nrow(centres) == max_axes) break
    centres <- rbind(centres, some[which.max(fst), ])
  }
  # A group that is too small, or lies close to a larger one, is dropped.
  group <- NULL
  repeat {
    before <- group
    group <- nearest_centre(some, centres)
    size <- c(table(group))
    centres <- rowsum(some, group) / size
    near <- as.matrix(stats::dist(centres))^2 < close_ancestry
    spare <- which(size < min_group_people | rowSums(near) > 1)
    if (length(spare) > 0 && length(size) > 1) {
      centres <- centres[-spare[which.min(size[spare])], , drop = FALSE]
    } else if (identical(group, before)) {
      break
    }
  }
  members <- unname(split(seq_len(nrow(places)), nearest_centre(places, centres)))
  members[order(-lengths(members))]
}

nearest_centre <- function(places, centres) {
  max.col(sweep(tcrossprod(places, centres), 2, rowSums(centres^2) / 2), "first")
}

# What is known of each group at some probes, which are a source's `variant`s: its `size`, and a
# column of `freq`. `r` may have a column of the correlations of each of the probe_pairs().
new_groups <- function(size, variant, freq, r = NULL) {
  list(size = size, variant = variant, freq = as.matrix(freq), r = r)
}

# Probes come in runs of neighbours, as long as a tile of src/ld/correlations.h.
probe_run <- 8L

# Which of `size` variants, in the order of the genome, are probes.
probe_rows <- function(size) {
  starts <- evenly(seq_len(size %/% probe_run), max_probes / probe_run) - 1L
  rep(probe_run * starts, each = probe_run) + seq_len(probe_run)
}

# The two probes of each pair within a run.
probe_pairs <- function(probes) {
  within <- which(upper.tri(diag(probe_run)), arr.ind = TRUE, useNames = FALSE)
  before <- probe_run * (seq_len(probes %/% probe_run) - 1L)
  within[rep(seq_len(nrow(within)), length(before)), ] + rep(before, each = nrow(within))
}

pair_correlations <- function(pointer) {
  c(cpp_run_correlations(pointer)[c(upper.tri(diag(probe_run))), ])
}

measure_groups <- function(source, members, variants) {
  measured <- lapply(members, function(people) {
    people <- scattered(people, max_panel_people)
    panel <- cpp_open_panel(source, people, variants, numeric(), workers("Comparing ancestries"))
    on.exit(cpp_close_correlations(panel$pointer))
    list(freq = replace(panel$freq, panel$called == 0, NA), r = pair_correlations(panel$pointer))
  })
  side_by_side <- function(name) matrix(collect(measured, name), ncol = length(members))
  new_groups(lengths(members), variants, side_by_side("freq"), side_by_side("r"))
}

# The groups that a reference keeps, with its own `variants` numbered from 1.
shareable_groups <- function(source, members, variants) {
  members <- members[lengths(members) >= min_group_people]
  probes <- probe_rows(length(variants))
  if (length(probes) >= min_probes) {
    replace(measure_groups(source, members, variants[probes]), "variant", list(probes))
  }
}
