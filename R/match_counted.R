# A matrix whose columns do not say which allele they count is taken to count the effect allele, or
# the second of chr:pos:ref:alt. The rows' frequencies can refute that.

check_counted_alleles <- function(pairs, variants, source) {
  if (is.null(variants$freq) || !isTRUE(attr(source, "alleles_assumed"))) {
    return(invisible())
  }
  usable <- which(pairs$relation <= relations[["swapped"]] & !is.na(variants$freq[pairs$row]))
  usable <- evenly(usable[order(pairs$variant[usable])], 2000)
  freq <- variants$freq[pairs$row[usable]]
  expected <- ifelse(is_swapped(pairs$relation[usable]), 1 - freq, freq)
  moments <- source_moments(source, pairs$variant[usable])
  called <- which(moments$called > 0)
  share <- reversed_share(moments$freq[called], 2 * moments$called[called], expected[called])
  if (share > 0) {
    abort(
      "The matrix does not say which allele each column counts, and `freq` shows that about ",
      format_percent(share), " of them do not count the one assumed. Give the counted alleles: ",
      "name the columns as in `rs1_A`, or pass `open_genotypes(variants = )` an `effect_allele`."
    )
  }
}

# The likeliest share of variants whose `found` frequency, among `copies` of the genome, belongs to
# the other allele than the `expected` one. It is 0 unless that explains the counts 1,000 times
# better than ancestry does, or than frequencies that have nothing to do with them. Ancestry is the
# beta distribution of Balding and Nichols (1995), over a range of divergences.
reversed_share <- function(found, copies, expected) {
  expected <- pmin(pmax(expected, 0.01), 0.99)
  count <- found * copies
  log_chance <- function(a, b) lbeta(count + a, copies - count + b) - lbeta(a, b)
  shares <- c(0, 0.03, 1:10 / 10)
  fits <- vapply(c(0.003, 0.01, 0.03, 0.1, 0.2, 0.35), function(divergence) {
    size <- 1 / divergence - 1
    direct <- log_chance(size * expected, size * (1 - expected))
    reversed <- log_chance(size * (1 - expected), size * expected)
    top <- pmax(direct, reversed)
    vapply(shares, function(share) {
      sum(top + log((1 - share) * exp(direct - top) + share * exp(reversed - top)))
    }, 0)
  }, shares)
  unrelated <- vapply(c(0.5, 1, 3), \(size) sum(log_chance(size, size)), 0)
  best <- apply(fits, 1, max)
  refuted <- max(best) > best[1] + log(1000) && max(best) > max(unrelated)
  if (refuted) shares[which.max(best)] else 0
}
