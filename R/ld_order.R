# LD is kept among neighbours, so variants with no positions must be put in an order that suits it.

# Finding an order takes the correlation of every pair, as a double.
max_ordered_variants <- function() sqrt(ld_budget / 8)

# An order of the `rows` of the correlations of some `people` that keeps those in LD together: the
# given one if it does, and NULL if it does not and they are too many. `probes` are the places in
# `rows` to judge the given order by.
ld_order <- function(pointer, rows, people, probes = seq_along(rows)) {
  size <- length(rows)
  given <- seq_len(size)
  if (length(probes) == 0) {
    return(given)
  }
  correlate <- function(probes) cpp_correlation_matrix(pointer, rows, rows[probes])
  probes <- evenly(probes, min(min_probes, ceiling(max_ordered_variants()^2 / size)))
  pairs <- which(is_linked(correlate(probes)^2, people), arr.ind = TRUE, useNames = FALSE)
  pairs[, 2] <- probes[pairs[, 2]]
  pairs <- pairs[pairs[, 1] != pairs[, 2], , drop = FALSE]
  gap <- function(order) mean(abs(match(pairs[, 1], order) - match(pairs[, 2], order)))
  rarely <- stats::pnorm(-beyond_chance)
  by_chance <- stats::qpois(rarely, 2 * rarely * size * length(probes), lower.tail = FALSE)
  # A shuffle leaves a pair a third of the variants apart.
  if (nrow(pairs) <= by_chance || gap(given) < size / 10) {
    return(given)
  }
  if (size > max_ordered_variants()) {
    return(NULL)
  }
  found <- cluster_order(correlate(given)^2)
  if (gap(found) < gap(given)) found else given
}

# A variant's typical r2 shows what ancestry and kinship add to chance.
is_linked <- function(r2, people) {
  typical <- apply(r2[evenly(seq_len(nrow(r2)), max_probes), , drop = FALSE], 2, typical_variance)
  r2 > rep(beyond_chance^2 * pmax(typical, 1 / people), each = nrow(r2))
}

# Clustering joins runs of variants two at a time. Each is turned so that the end which has more LD
# with the other faces it.
cluster_order <- function(r2) {
  facing <- function(run, pull) {
    if (sum((pull - rev(pull)) * seq_along(run)) < 0) rev(run) else run
  }
  runs <- list()
  for (pair in asplit(stats::hclust(stats::as.dist(1 - r2), "average")$merge, 1)) {
    two <- lapply(pair, function(k) if (k < 0) -k else runs[[k]])
    pull <- r2[two[[1]], two[[2]], drop = FALSE]^2
    joined <- c(facing(two[[1]], rowSums(pull)), rev(facing(two[[2]], colSums(pull))))
    runs[[length(runs) + 1]] <- joined
  }
  joined
}
