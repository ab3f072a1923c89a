# Pairs rows with the source's variants, by whichever key fits best. Gives `row`, `variant` and
# `relation` for the pairs whose alleles agree, and `seen`, the rows that met any variant at all.
find_pairs <- function(variants, source, given) {
  found <- try_keys(variants, source)
  fits <- vapply(found, `[[`, 0, "fits")
  if (sum(fits) == 0 && pairs_by_order(length(found) > 0, source)) {
    return(pair_in_order(variants, source, given))
  }
  if (length(found) == 0) abort("The variants need an `id`, or `chr` and `pos`, to be matched.")
  fill_keyless(found[[which.max(fits)]], found[-which.max(fits)])
}

# The pairs of each key in turn, until one leaves nothing for another to find.
try_keys <- function(variants, source) {
  rows <- length(variants$id)
  enough <- 0.999 * min(rows, source_dim(source)[2])
  found <- list()
  for (make_key in list(position_key, alternative_key, id_key)) {
    key <- make_key(variants)
    if (is.null(key) || length(key$keyless) == rows) next
    pairs <- c(compatible_pairs(key$pair(source), variants, source), key["keyless"])
    found <- c(found, list(pairs))
    if (pairs$fits >= enough && length(key$keyless) == 0) break
  }
  found
}

# A key has the rows that lack it, and a function that pairs the others with a source's variants.
position_key <- function(variants, chr = variants$chr, pos = variants$pos) {
  if (is.null(chr) || is.null(pos)) {
    return(NULL)
  }
  keyless <- if (anyNA(pos) || anyNA(chr)) which(is.na(pos) | is.na(chr)) else integer()
  list(keyless = keyless, pair = function(source) {
    codes <- chromosome_codes(chr, source)
    cpp_pair_by_position(source, variants, codes$ours, pos, codes$theirs)
  })
}

alternative_key <- function(variants) position_key(variants, variants$alt_chr, variants$alt_pos)

id_key <- function(variants) {
  list(
    keyless = cpp_rows_without_id(variants$id), pair = \(source) cpp_pair_by_id(source, variants)
  )
}

compatible_pairs <- function(candidates, variants, source) {
  relation <- relate_pairs(candidates, variants, source)
  if (anyNA(relation)) relation <- relate_alt_to_alt(relation, candidates, variants, source)
  pairs <- list(row = candidates$row, variant = candidates$variant, relation = relation)
  if (anyNA(relation)) pairs <- lapply(pairs, `[`, which(!is.na(relation)))
  fits <- sum(tabulate(pairs$row, length(variants$id)) > 0L)
  c(pairs, list(seen = candidates$row, fits = fits, spelled = any_spelled(candidates$kinds)))
}

# A row may set one ALT allele of a multiallelic site against another.
relate_alt_to_alt <- function(relation, candidates, variants, source) {
  unrelated <- tabulate(candidates$row[is.na(relation)], length(variants$id))
  open <- which(unrelated[candidates$row] > 1L & is.na(relation))
  rows <- candidates$row[open]
  theirs <- source_variants(source, candidates$variant[open], c("effect_allele", "other_allele"))
  site <- paste(rows, theirs$other_allele)
  counts <- function(allele) equal(toupper(allele[rows]), theirs$effect_allele)
  found <- counts(variants$effect_allele) & site %in% site[counts(variants$other_allele)]
  replace(relation, open[found], relations[["matched"]])
}

# Rows that lack the best key use another, if that one fits many rows too. A key that fits few is
# on another genome build, and its hits are chance.
fill_keyless <- function(pairs, others) {
  keyless <- pairs$keyless
  for (other in others) {
    if (length(keyless) == 0 || other$fits < 0.1 * pairs$fits) next
    taken <- which(other$row %in% keyless)
    for (name in c("row", "variant", "relation")) {
      pairs[[name]] <- c(pairs[[name]], other[[name]][taken])
    }
    pairs$spelled <- pairs$spelled || other$spelled
    pairs$seen <- c(pairs$seen, intersect(other$seen, keyless))
    keyless <- setdiff(keyless, other$row)
  }
  pairs
}

# Order is the last resort, for a matrix when one side names no variant.
pairs_by_order <- function(named, source) {
  size <- source_dim(source)[2]
  first <- source_variants(source, seq_len(min(size, 100)))
  unnamed <- all(is.na(first$id) & is.na(first$pos))
  size > 0 && (unnamed || !named && all(is.na(first$effect_allele)))
}

# A table that a reader or a fit has left rows out of is paired as its input would be.
pair_in_order <- function(variants, source, given) {
  rows <- seq_along(variants$id)
  size <- source_dim(source)[2]
  columns <- if (length(rows) == size) rows else input_rows(given, size)
  if (is.null(columns)) {
    abort(
      "Variants without names are paired in order, but there are ", count_of(length(rows), "row"),
      " for ", count_of(size, "genotype column"), ". Give IDs to both."
    )
  }
  kinds <- rep(match("text", base_kinds), length(rows))
  compatible_pairs(list(row = rows, variant = columns, kinds = kinds), variants, source)
}

# Leaves each row one pair, or none. A direct match beats a flip and an equal ID beats the rest.
# Variants that then remain with different alleles, such as an insertion and the deletion of the
# same bases, are told apart by the reference allele or the frequency.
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
  contest <- keep_best(contest, contest$relation %in% relations[c(1, 2, 5, 6)])
  contest <- keep_best(contest, equal(contest$id, variants$id[contest$row]))
  contest <- contest[!repeats_site(contest, variants), ]
  contest <- contest[order(contest$row, contest$variant), ]
  contest <- contest[!duplicated(variant_identity(contest)), ]
  contest <- keep_best(contest, frequency_singles_out(contest, variants, frequencies))
  tied <- contest$row %in% contest$row[duplicated(contest$row)]
  keep <- replace(rep(TRUE, length(pairs$row)), setdiff(open, contest$pair[!tied]), FALSE)
  c(lapply(pairs, `[`, keep), list(tied = contest$row[tied]))
}

keep_best <- function(contest, better) contest[better | !contest$row %in% contest$row[better], ]

# A row that names only the REF allele of a multiallelic site fits each of its ALT alleles alike.
# One that is not A/T or C/G is kept.
repeats_site <- function(contest, variants) {
  only_ref <- is.na(variants$other_allele[contest$row]) & is_swapped(contest$relation)
  record <- ifelse(is.na(contest$id), contest$variant, contest$id)
  site <- paste(contest$row, contest$other_allele, ifelse(contest$other_is_ref, "", record))
  preferred <- which(only_ref)[order(contest$relation[only_ref], contest$variant[only_ref])]
  seq_len(nrow(contest)) %in% preferred[duplicated(site[preferred])]
}

# Copies of one SNP are the same whichever allele they count. An indel's direction matters.
variant_identity <- function(contest) {
  ordered <- contest$indel | contest$effect_allele < contest$other_allele
  one <- paste(contest$row, contest$effect_allele, contest$other_allele)
  ifelse(ordered %in% FALSE, paste(contest$row, contest$other_allele, contest$effect_allele), one)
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
reference_in_id <- function(id) {
  capture_groups(id, "[0-9][:_]([ACGT]+)[:_][ACGT]+(?:_b3[78])?$", 1)[[1]]
}

frequency_singles_out <- function(contest, variants, frequencies) {
  tied <- contest$row %in% contest$row[duplicated(contest$row)]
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
