# Frequencies further apart than this describe different alleles.
frequency_tolerance <- 0.2

# The source's frequency of each pair's effect allele, as the pair is oriented now.
effect_frequencies <- function(pairs, frequencies) {
  counted <- frequencies(pairs$variant)
  ifelse(is_swapped(pairs$relation), 1 - counted, counted)
}

# The rows' frequencies if those of the unambiguous variants agree with the source's, else NULL.
trusted_frequencies <- function(pairs, variants, frequencies) {
  if (is.null(variants$freq)) {
    return(NULL)
  }
  clear <- which(
    pairs$relation <= relations[["flipped_swapped"]] & !is.na(variants$freq[pairs$row])
  )
  clear <- clear[order(pairs$variant[clear])]
  sample <- lapply(pairs[c("row", "variant", "relation")], `[`, evenly(clear, 300))
  theirs <- effect_frequencies(sample, frequencies)
  ours <- variants$freq[sample$row][!is.na(theirs)]
  theirs <- theirs[!is.na(theirs)]
  agreeing <- function(freq) mean(abs(freq - theirs) <= frequency_tolerance)
  if (length(ours) < 3) {
    return(NULL)
  }
  if (sum(abs(ours - theirs) - abs(1 - ours - theirs) > frequency_tolerance) >= 10 &&
    agreeing(1 - ours) > max(0.7, agreeing(ours) + 0.2)) {
    report_reversed_frequencies(variants)
    return(structure(1 - variants$freq, reversed = TRUE))
  }
  if (agreeing(ours) >= 0.9) structure(variants$freq, disagreeing = 1 - agreeing(ours))
}

report_reversed_frequencies <- function(variants) {
  found <- "The frequencies run opposite to the genotypes': they describe the other allele"
  if (variants$effect_allele_assumed) {
    abort(
      found, ", or the effect allele was misjudged, which would reverse every score. Name it with ",
      "`read_sumstats(file, columns = c(effect_allele = \"...\"))`.",
      class = "pgsbayes_reversed_frequencies"
    )
  }
  warn(found, ", and are read as such. Check that `effect_allele` is the allele of the effect.")
}

# Turns the open relations into settled ones, or into NA.
settle_strands <- function(pairs, freq, ambiguous, frequencies) {
  relation <- pairs$relation
  counts <- tabulate(relation, length(relations))
  direct <- sum(counts[1:2])
  flips <- sum(counts[c(3:4, 7:8)])
  if (sum(counts[7:8]) > 0) {
    guessed <- which(relation %in% 7:8)
    flips_are_common <- flips >= 3 && flips >= 0.2 * (direct + flips)
    relation[guessed] <- if (flips_are_common) relation[guessed] - 4L else NA
    if (!flips_are_common) flips <- sum(counts[3:4])
  }
  if (counts[9] > 0) relation[which(relation == relations[["unopposed"]])] <- relations[["matched"]]
  if (sum(counts[5:6]) == 0) {
    return(relation)
  }
  open <- which(relation >= relations[["palindrome"]])
  as_written <- lapply(pairs[c("row", "variant", "relation")], `[`, open)
  flip <- switch(ambiguous,
    keep = FALSE, drop = NA, infer = local_strands(direct, flips, pairs, as_written$variant)
  )
  flip <- rep_len(flip, length(open))
  if (ambiguous == "infer" && !is.null(freq)) {
    flip <- flip_by_frequency(
      flip, freq[as_written$row], effect_frequencies(as_written, frequencies),
      attr(freq, "disagreeing") %||% 0
    )
  }
  # On the other strand, the allele that reads the same is the other one.
  relation[open] <- ifelse(flip, 9L - as_written$relation, as_written$relation - 4L)
  relation
}

# FALSE when the other variants are on the genotypes' strand, TRUE when on the other, else NA.
shown_strand <- function(direct, flips) {
  if (direct + flips < 5 || min(direct, flips) > 0.01 * (direct + flips)) NA else flips > direct
}

# Some stretches of one genome build are reversed in the next. A variant `at` which both neighbours
# go against the files' strand lies in one, and at the end of such a run the strand is unknown.
local_strands <- function(direct, flips, pairs, at) {
  flip <- shown_strand(direct, flips)
  if (is.na(flip) || min(direct, flips) < 2) {
    return(flip)
  }
  clear <- which(pairs$relation <= relations[["flipped_swapped"]])
  clear <- clear[order(pairs$variant[clear])]
  flipped <- pairs$relation[clear] >= relations[["flipped"]]
  against <- c(FALSE, FALSE, flipped != flip, FALSE, FALSE)
  last <- findInterval(at, pairs$variant[clear]) + 2L
  at_end <- against[last] & against[last - 1L] | against[last + 1L] & against[last + 2L]
  ifelse(against[last] & against[last + 1L], !flip, ifelse(at_end, NA, flip))
}

# Frequencies overrule a strand that is shown only if they disagree far more often than the `usual`
# share of unambiguous variants do. Between ancestries, some disagree on any strand.
flip_by_frequency <- function(flip, ours, theirs, usual) {
  disagrees <- abs(ifelse(flip, 1 - theirs, theirs) - ours) > frequency_tolerance
  disagrees <- disagrees & mean(disagrees, na.rm = TRUE) > 3 * usual
  minor <- function(freq) pmin(freq, 1 - freq)
  telling <- pmax(minor(ours), minor(theirs)) < 0.4 &
    abs(minor(ours) - minor(theirs)) <= frequency_tolerance
  open <- which(is.na(flip) | disagrees)
  replace(flip, open, ifelse(telling, (ours < 0.5) != (theirs < 0.5), NA)[open])
}
