heterozygosity <- function(freq) 2 * freq * (1 - freq)

# The frequency of each row's effect allele in the cohort, or NA.
matched_frequencies <- function(match, frequencies) {
  rows <- which(!is.na(match$variant))
  counted <- frequencies(match$variant[rows])
  replace(
    rep(NA_real_, length(match$variant)), rows, ifelse(match$swapped[rows], 1 - counted, counted)
  )
}

# Hudson's Fst between two sets of frequencies, less the noise of sampling so many people.
hudson_fst <- function(a, b, people_a, people_b) {
  noise <- a * (1 - a) / (2 * people_a - 1) + b * (1 - b) / (2 * people_b - 1)
  between <- sum(a * (1 - b) + b * (1 - a), na.rm = TRUE)
  if (between > 0) max(sum((a - b)^2 - noise, na.rm = TRUE), 0) / between else 0
}
