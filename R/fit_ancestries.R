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
  at <- sample_of(which(heterozygosity(one) * heterozygosity(other) > 0))
  sum((one[at] - other[at])^2) / sum(one[at] + other[at] - 2 * one[at] * other[at])
}

# A meta-analysis gives the frequency among the cohorts that reported a variant. The others either
# did not measure it, or do not carry it, as happens across ancestries. In that case its z is that
# of the whole sample, in which it is rarer. The `panel`, which has the `freq` and the people
# `called` for each `row` of the study, shows how often each happens, and then which it was.
pool_frequencies <- function(study, row, panel) {
  size <- people_measured(study$table)[row]
  is_stated <- isTRUE(stats::sd(sample_of(size), na.rm = TRUE) > 0)
  if (!is_stated) size <- 1 / (study$table$se[row]^2 * study$own_het[row])
  full <- full_size(size)
  known <- !is.na(study$own_freq[row] + study$own_het[row] + panel$freq)
  at <- which(known & size < full / clear_factor)
  row <- row[at]
  share <- size[at] / full
  is_major <- (panel$freq[at] > 0.5) != study$match$swapped[row]
  minor <- abs(study$own_freq[row] - is_major)
  seen <- pmin(panel$freq[at], 1 - panel$freq[at])
  log_ratio <- 2 * panel$called[at] *
    (seen * log(share) + (1 - seen) * (log1p(-share * minor) - log1p(-minor)))
  chance <- stats::plogis(sample_of(log_ratio))
  gain <- function(absent) sum(log(absent * chance + (1 - absent) * (1 - chance)) - log(0.5))
  absent <- stats::optimize(gain, c(0, 1), maximum = TRUE)
  # Where it is not the rule, a rarer allele in the panel has likelier causes.
  if (absent$maximum < 0.5 || 2 * absent$objective < strong_z^2) {
    return(study)
  }
  pooled <- which(log_ratio + stats::qlogis(absent$maximum) > 0)
  freq <- abs(share * minor - is_major)[pooled]
  row <- row[pooled]
  study$table$freq[row] <- study$own_freq[row] <- freq
  study$own_het[row] <- heterozygosity(freq)
  if (!is.null(study$het)) study$het[row] <- heterozygosity(freq)
  if (is_stated) study$table$n[row] <- full
  study
}
