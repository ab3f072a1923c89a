# Among rivals for one site the better evidence wins, whatever the order of rows or variants.

# Leaves each row one pair, or none. The files' prevailing strand beats the other, a probe with more
# calls beats its twin, and an equal ID beats the rest. Variants that then remain with different
# alleles, such as an insertion and the deletion of the same bases, are told apart by the reference
# allele or the frequency.
choose_pairs <- function(pairs, variants, source, frequencies) {
  spelled <- pairs$spelled
  pairs <- pairs[c("row", "variant", "relation")]
  counts <- tabulate(pairs$row, length(variants$id))
  indel <- FALSE
  if (spelled) {
    indel <- allele_length(variants$effect_allele[pairs$row]) !=
      allele_length(variants$other_allele[pairs$row])
  }
  if (max(counts, 0L) <= 1L && !any(indel, na.rm = TRUE)) {
    return(pairs)
  }
  open <- which(counts[pairs$row] > 1L | indel)
  contest <- data.frame(
    pair = open, lapply(pairs, `[`, open), indel = indel[open] %in% TRUE,
    source_variants(
      source, pairs$variant[open], c("id", "effect_allele", "other_allele", "other_is_ref")
    )
  )
  contest <- contest[!reference_disagrees(contest, variants), ]
  contest <- keep_best(contest, on_prevailing_strand(contest$relation, pairs$relation))
  contest$own_id <- equal(contest$id, variants$id[contest$row])
  contest <- best_probes(contest, source)
  contest <- keep_best(contest, contest$same_id)
  contest <- contest[!repeats_site(contest, variants, pairs$variant[-open]), ]
  contest <- keep_best(contest, frequency_singles_out(contest, variants, frequencies))
  tied <- is_repeated(contest$row)
  keep <- replace(rep(TRUE, length(pairs$row)), setdiff(open, contest$pair[!tied]), FALSE)
  c(lapply(pairs, `[`, keep), list(tied = contest$row[tied]))
}

keep_best <- function(contest, better) contest[better | !contest$row %in% contest$row[better], ]

is_repeated <- function(x) x %in% x[duplicated(x)]

on_prevailing_strand <- function(relation, all_relations) {
  counts <- tabulate(all_relations, length(relations))
  direct <- relations[c("matched", "swapped")]
  flipped <- relations[c("flipped", "flipped_swapped", "guessed_flip", "guessed_flip_swapped")]
  !relation %in% if (sum(counts[flipped]) > sum(counts[direct])) direct else flipped
}

# Arrays have several probes for some variants. One that failed has few calls, and may name one
# allele or none.
best_probes <- function(contest, source) {
  identity <- variant_identity(contest)
  contest$same_id <- identity %in% identity[contest$own_id]
  named <- 2L - is.na(contest$effect_allele) - is.na(contest$other_allele)
  rivalled <- is_repeated(identity) |
    (is_repeated(contest$row) & contest$row %in% contest$row[named < 2L])
  called <- rep(Inf, nrow(contest))
  freq <- numeric(nrow(contest))
  if (any(rivalled) && source_dim(source)[1] > 0) {
    moments <- source_moments(source, contest$variant[rivalled])
    called[rivalled] <- moments$called
    freq[rivalled] <- moments$freq
  }
  contest[c("has_calls", "named")] <- list(called > 0, named)
  preferred <- order(-called, !contest$own_id, contest$id, freq, method = "radix")
  contest <- contest[preferred[!duplicated(identity[preferred])], ]
  contest <- keep_best(contest, contest$has_calls)
  contest <- keep_best(contest, contest$named == 2L)
  keep_best(contest, contest$named > 0L)
}

# Copies of one SNP are the same whichever allele they count. An indel's direction matters.
variant_identity <- function(contest) {
  counted <- contest$effect_allele
  other <- contest$other_allele
  turned <- (!contest$indel & counted < other) %in% TRUE
  paste(contest$row, ifelse(turned, other, counted), ifelse(turned, counted, other))
}

# A row that names only the REF allele of a multiallelic site fits each of its ALT alleles alike.
# It gets one that no other row has `taken`, which is the one that its GWAS left out, and else one
# that is not A/T or C/G.
repeats_site <- function(contest, variants, taken) {
  only_ref <- is.na(variants$other_allele[contest$row]) & is_swapped(contest$relation)
  record <- ifelse(is.na(contest$id), contest$variant, contest$id)
  one_site <- contest$other_is_ref | equal(reference_in_id(contest$id), contest$other_allele)
  site <- paste(contest$row, contest$other_allele, ifelse(one_site, "", record))
  is_taken <- contest$variant %in% c(taken, contest$variant[!only_ref])
  preferred <- order(is_taken, contest$relation, contest$effect_allele, method = "radix")
  preferred <- preferred[only_ref[preferred]]
  seq_len(nrow(contest)) %in% preferred[duplicated(site[preferred])]
}

reference_disagrees <- function(contest, variants) {
  id <- variants$id[contest$row]
  named <- replace(reference_in_id(id), equal(id, contest$id), NA)
  ref <- first_known(variants$ref_allele[contest$row], named)
  ours <- ref == variants$effect_allele[contest$row]
  theirs_is_other <- contest$other_is_ref | reference_in_id(contest$id) == contest$other_allele
  contest$indel & (ours != (theirs_is_other == is_swapped(contest$relation))) %in% TRUE
}

# The REF of chr:pos:ref:alt.
reference_in_id <- function(id) cpp_unpack_ids(id)$ref

frequency_singles_out <- function(contest, variants, frequencies) {
  tied <- is_repeated(contest$row)
  if (is.null(variants$freq) || !any(tied)) {
    return(logical(nrow(contest)))
  }
  gap <- rep(NA_real_, nrow(contest))
  gap[tied] <- abs(
    effect_frequencies(contest[tied, ], frequencies) - variants$freq[contest$row[tied]]
  )
  near <- (gap < 0.1) %in% TRUE
  rivals <- stats::ave(as.numeric(!(gap > frequency_tolerance) %in% TRUE), contest$row, FUN = sum)
  near & rivals == 1
}

# Keeps one row for each variant and mode of action: that on the prevailing strand, then that which
# names both alleles, then the most precise. Between equals the smallest effect does least harm.
unmatch_duplicates <- function(match, variants) {
  counts <- tabulate(match$variant)
  if (max(counts) <= 1L) {
    return(match)
  }
  rows <- which(counts[match$variant] > 1L)
  column <- function(name, fallback) variants[[name]][rows] %||% rep(fallback, length(rows))
  mode <- column("is_dominant", FALSE) %in% TRUE + 2 * column("is_recessive", FALSE) %in% TRUE
  effect <- (variants[["weight"]][rows] %||% column("beta", 0)) * ifelse(match$swapped[rows], -1, 1)
  relation <- data.table::chmatch(match$status, names(relations))
  preferred <- order(
    is.na(effect), !on_prevailing_strand(relation[rows], relation),
    is.na(column("other_allele", NA)), column("se", 0), -xtfrm(column("n", 0)), abs(effect),
    sign(effect), column("id", 0), column("freq", 0),
    method = "radix"
  )
  repeated <- duplicated((4 * match$variant[rows] + mode)[preferred])
  unmatch(match, rows[preferred][repeated], "duplicate")
}
