# LD is kept among neighbours, so variants with no positions must be put in an order that suits it.

# Finding an order takes the correlation of every pair.
max_ordered_variants <- 5000

# An order of `size` variants that keeps those in LD together: the given one if it does, and NULL if
# it does not and they are too many. `correlate(k)` gives the correlations of all with the variants
# k among the `people`, a column for each. `probes` are the variants to judge the given order by.
ld_order <- function(correlate, size, people, probes = seq_len(size)) {
  given <- seq_len(size)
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
linked_pairs <- function(correlate, size, people, probes = seq_len(size)) {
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

# One chromosome's `rows` of a panel, in an order that suits their LD.
order_panel_rows <- function(rows, source, people) {
  correlate <- function(probes) {
    cpp_panel_correlations(source, people, rows, probes, workers("Ordering variants"))
  }
  # Two rare alleles are correlated by a single carrier.
  probes <- evenly(seq_along(rows), 1000)
  probes <- probes[which(abs(source_moments(source, rows[probes])$freq - 0.5) < 0.45)]
  if (length(probes) == 0) {
    return(rows)
  }
  found <- ld_order(correlate, length(rows), length(people), probes)
  if (is.null(found)) {
    abort(
      "The LD panel's ", format_count(length(rows)), " variants have no positions, and are not in ",
      "the order of the genome: those in LD lie far apart. Give their `chr` and `pos` in the ",
      "GWAS, or with `open_genotypes(x, variants = )`.",
      class = "pgsbayes_unordered"
    )
  }
  rows[found]
}
