heterozygosity <- function(freq) 2 * freq * (1 - freq)

# The frequency of each row's effect allele in the cohort, or NA.
matched_frequencies <- function(match, frequencies) {
  rows <- which(!is.na(match$variant))
  counted <- frequencies(match$variant[rows])
  replace(
    rep(NA_real_, length(match$variant)), rows, ifelse(match$swapped[rows], 1 - counted, counted)
  )
}
