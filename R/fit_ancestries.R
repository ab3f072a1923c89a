# For each of the trait's studies, the frequencies of the `fitted` variants' effect alleles in its
# people. A variant that neither a study nor its panel has is taken not to vary there.
ancestry_frequencies <- function(evidence, fitted) {
  freq <- lapply(evidence, function(one) one$freq[fitted])
  elsewhere <- round(do.call(first_known, unname(freq)))
  lapply(freq, function(own) if (all_missing(own)) own else first_known(own, elsewhere))
}

# Populations closer than this Fst cannot be told apart in one person, and share their weights.
least_fst <- 0.01

# The weights of each study whose ancestry no earlier one has, by the `draw` column of the first.
other_ancestries <- function(sampled, freq, studies) {
  kept <- 1
  for (s in seq_along(freq)[-1]) {
    if (isTRUE(all(vapply(freq[kept], fst, 0, freq[[s]]) > least_fst))) kept <- c(kept, s)
  }
  if (length(kept) == 1) {
    return(NULL)
  }
  parts <- Map(function(one, freq) c(one, list(freq = freq)), sampled[kept[-1]], freq[kept[-1]])
  stats::setNames(parts, studies$study[kept[-1]])
}

# Hudson's, over the variants that vary in both.
fst <- function(one, other) {
  at <- evenly(which(heterozygosity(one) * heterozygosity(other) > 0), 1e5)
  sum((one[at] - other[at])^2) / sum(one[at] + other[at] - 2 * one[at] * other[at])
}
