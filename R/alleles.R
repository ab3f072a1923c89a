# How a row's alleles relate to those of a genotyped variant. The first four are settled. An A/T or
# C/G variant awaits its strand, and a guessed flip, made from one allele, awaits other flips. A
# row's only allele is unopposed at a site where nobody has it, and where no second one is named.
relations <- c(
  matched = 1L, swapped = 2L, flipped = 3L, flipped_swapped = 4L, palindrome = 5L,
  palindrome_swapped = 6L, guessed_flip = 7L, guessed_flip_swapped = 8L, unopposed = 9L,
  unopposed_palindrome = 11L
)

is_swapped <- function(relation) relation %% 2L == 0L

complement <- function(allele) c("T", "G", "C", "A")[match(allele, c("A", "C", "G", "T"))]

allele_length <- function(allele) nchar(allele, type = "bytes", keepNA = TRUE)

equal <- function(a, b) !is.na(a) & !is.na(b) & a == b

# One of `relations`, or NA, for each effect and other allele against a counted and an uncounted
# one.
relate_alleles <- function(effect, other, counted, uncounted) {
  fit <- function(a, b, x, y) {
    (equal(a, x) | equal(b, y)) & (a == x | is.na(a) | is.na(x)) & (b == y | is.na(b) | is.na(y))
  }
  orient <- function(a, b) {
    swapped <- ifelse(fit(a, b, uncounted, counted), 2L, NA_integer_)
    ifelse(fit(a, b, counted, uncounted), 1L, swapped)
  }
  relation <- orient(effect, other)
  palindrome <- equal(complement(effect), other) | equal(complement(counted), uncounted)
  relation[palindrome] <- relation[palindrome] + 4L

  bases <- !is.na(complement(effect)) & (is.na(other) | !is.na(complement(other)))
  flip <- is.na(relation) & bases & !palindrome
  complete <- !is.na(other) & !is.na(uncounted)
  relation[flip] <- (orient(complement(effect), complement(other)) + ifelse(complete, 2L, 6L))[flip]

  unopposed <- bases & is.na(other) & is.na(counted) & !is.na(complement(uncounted)) &
    effect != uncounted
  relation[unopposed] <- ifelse(complement(effect) == uncounted, 11L, 9L)[unopposed]

  relation[is.na(effect)] <- NA
  relation[is.na(counted) & is.na(uncounted)] <- 1L # a bare matrix counts the effect allele
  relation
}

# Nearly all variants are single bases, so their relations are looked up by the `kinds` that the
# join reports. 0 marks the kinds that need their text.
base_kinds <- c("A", "C", "G", "T", NA, "text")

base_relations <- local({
  grid <- expand.grid(rep(list(base_kinds), 4), stringsAsFactors = FALSE)
  replace(
    do.call(relate_alleles, unname(as.list(grid))), rowSums(grid == "text", na.rm = TRUE) > 0, 0L
  )
})

any_spelled <- function(kinds) 0L %in% base_relations[tabulate(kinds, length(base_relations)) > 0]

relate_pairs <- function(pairs, variants, source) {
  relation <- base_relations[pairs$kinds]
  odd <- which(relation == 0L)
  if (length(odd) > 0) {
    theirs <- source_variants(source, pairs$variant[odd], c("effect_allele", "other_allele"))
    rows <- pairs$row[odd]
    relation[odd] <- relate_spelled(
      list(variants$effect_allele[rows], variants$other_allele[rows]), unname(as.list(theirs))
    )
  }
  relation
}

# `ours` and `theirs` are each a list of two alleles, in any spelling.
relate_spelled <- function(ours, theirs) {
  # Labels such as D and d differ by case alone.
  by_case <- function(pair) equal(upper_case(pair[[1]]), upper_case(pair[[2]]))
  keep_case <- by_case(ours) | by_case(theirs)
  upper <- function(allele) ifelse(keep_case, allele, upper_case(allele))
  ours <- lapply(ours, upper)
  theirs <- lapply(theirs, upper)

  whole <- is_sequence(ours) & is_sequence(theirs)
  do.call(relate_alleles, c(
    trim_alleles(name_indels(ours, theirs), whole), trim_alleles(name_indels(theirs, ours), whole)
  ))
}

is_sequence <- function(pair) {
  grepl("^([ACGTN]+|-)$", pair[[1]]) & grepl("^([ACGTN]+|-)$", pair[[2]])
}

# Arrays and some studies call the longer allele I and the shorter D, and some call the one that is
# the reference R. Where `rival` is spelled so, `pair` becomes I and D.
name_indels <- function(pair, rival) {
  codes <- function(pair) paste0(first_known(pair[[1]], ""), first_known(pair[[2]], ""))
  for (partner in 1:2) {
    at <- which(pair[[partner]] == "R" & pair[[3 - partner]] %in% c("I", "D"))
    pair[[partner]][at] <- chartr("ID", "DI", pair[[3 - partner]][at])
  }
  longer <- sign(nchar(sub("-", "", pair[[1]])) - nchar(sub("-", "", pair[[2]])))
  is_coded <- codes(rival) %in% c("ID", "DI", "I", "D", "RI", "IR", "RD", "DR")
  at <- which(is_coded & is_sequence(pair) & longer != 0)
  pair[[1]][at] <- ifelse(longer[at] > 0, "I", "D")
  pair[[2]][at] <- ifelse(longer[at] > 0, "D", "I")
  pair
}

trim_alleles <- function(pair, where) {
  trimmed <- cpp_trim_alleles(pair[[1]][where], pair[[2]][where])
  list(replace(pair[[1]], where, trimmed[[1]]), replace(pair[[2]], where, trimmed[[2]]))
}
