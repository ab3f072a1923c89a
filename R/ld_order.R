# LD is kept among neighbours, so variants with no positions must be put in an order that suits it.

# Finding an order takes the correlation of every pair.
max_ordered_variants <- 5000

# An order of the `rows` of the correlations of some `people` that keeps those in LD together: the
# given one if it does, and NULL if it does not and they are too many. `probes` are the places in
# `rows` to judge the given order by.
ld_order <- function(pointer, rows, people, probes = seq_along(rows)) {
  size <- length(rows)
  given <- seq_len(size)
  if (length(probes) == 0 || size < 20) {
    return(given)
  }
  correlate <- function(probes) cpp_correlation_matrix(pointer, rows, rows[probes])
  pairs <- linked_pairs(correlate, size, people, probes)
  gaps <- function(order) abs(match(pairs[, 1], order) - match(pairs[, 2], order))
  if (nrow(pairs) < 10 || mean(gaps(given) > max(size / 10, 20)) < 0.25) {
    return(given)
  }
  if (size > max_ordered_variants) {
    return(NULL)
  }
  found <- cluster_order(correlate(given)^2, people)
  if (mean(gaps(found)) < mean(gaps(given)) / 2) found else given
}

# For some of the `probes`, a row for each variant in LD with it.
linked_pairs <- function(correlate, size, people, probes) {
  probes <- evenly(probes, max(20, min(200, 1e7 %/% size)))
  pairs <- which(is_linked(correlate(probes)^2, people), arr.ind = TRUE, useNames = FALSE)
  pairs[, 2] <- probes[pairs[, 2]]
  pairs[pairs[, 1] != pairs[, 2], , drop = FALSE]
}

# Over six SDs above chance. A variant's median r2 shows what ancestry and kinship add to that.
is_linked <- function(r2, people) {
  chance <- apply(r2[evenly(seq_len(nrow(r2)), 1000), , drop = FALSE], 2, stats::median)
  r2 > rep(pmax(80 * chance, 40 / people, 0.02), each = nrow(r2))
}

# Clustering gathers the blocks of LD. Each variant then moves towards its partners, which turns the
# blocks to face their neighbours.
cluster_order <- function(r2, people) {
  found <- stats::hclust(stats::as.dist(1 - r2), "average")$order
  pull <- r2 * is_linked(r2, people)
  diag(pull) <- 1e-3
  total <- colSums(pull)
  for (step in 1:20) found <- order(crossprod(pull, order(found)) / total)
  found
}
