# Pairs rows with the source's variants, by whichever key fits best. Gives `row`, `variant` and
# `relation` for the pairs whose alleles agree, and `seen`, the rows that met any variant at all.
find_pairs <- function(variants, source, given) {
  found <- try_keys(variants, source)
  fits <- vapply(found, `[[`, 0, "fits")
  if (sum(fits) == 0 && pairs_by_order(length(found) > 0, source)) {
    return(pair_in_order(variants, source, given))
  }
  if (length(found) == 0) abort("The variants need an `id`, or `chr` and `pos`, to be matched.")
  if (length(found) == 1) {
    return(found[[1]])
  }
  # A position finds every probe of a variant, so it leads wherever it agrees with the best key.
  leads <- vapply(found, function(pairs) {
    pairs$by_place && pairs$fits >= 0.5 * max(fits) && keys_agree(found[[which.max(fits)]], pairs)
  }, NA)
  first <- order(!leads, -fits)[1]
  fill_gaps(found[[first]], found[-first], variants)
}

# The pairs of each key in turn, until one leaves nothing for another to find.
try_keys <- function(variants, source) {
  rows <- length(variants$id)
  enough <- 0.999 * min(rows, source_dim(source)[2])
  found <- list()
  for (make_key in list(position_key, alternative_key, id_key)) {
    # The positions that fit better show on which build's strand the source has the alleles.
    on_second <- length(found) == 2 && found[[2]]$fits > found[[1]]$fits
    if (on_second) variants <- on_other_build(variants)
    key <- make_key(variants)
    if (is.null(key) || length(key$keyless) == rows) next
    pairs <- compatible_pairs(key$pair(source), key$variants, source)
    found <- c(found, list(c(pairs, key[c("keyless", "by_place")])))
    if (pairs$fits >= enough && length(key$keyless) == 0) break
  }
  found
}

# A key has the `variants` as it spells them, the rows that are `keyless`, and a function to `pair`
# the others with a source's variants.
new_key <- function(variants, keyless, by_place, pair) {
  list(variants = variants, keyless = keyless, by_place = by_place, pair = pair)
}

position_key <- function(variants) {
  chr <- variants$chr
  pos <- variants$pos
  if (is.null(chr) || is.null(pos)) {
    return(NULL)
  }
  keyless <- if (anyNA(pos) || anyNA(chr)) which(is.na(pos) | is.na(chr)) else integer()
  new_key(variants, keyless, TRUE, \(source) pair_places(variants, source))
}

alternative_key <- function(variants) {
  if (!is.null(variants$alt_pos)) position_key(on_other_build(variants))
}

id_key <- function(variants) {
  keyless <- cpp_rows_without_id(variants$id)
  new_key(variants, keyless, FALSE, \(source) cpp_pair_by_id(source, variants))
}

compatible_pairs <- function(candidates, variants, source) {
  relation <- relate_pairs(candidates, variants, source)
  if (anyNA(relation)) relation <- relate_alt_to_alt(relation, candidates, variants, source)
  if (max(relation, 0L, na.rm = TRUE) > relations[["swapped"]]) {
    relation <- admit_one_allele(relation, candidates, source)
  }
  pairs <- list(row = candidates$row, variant = candidates$variant, relation = relation)
  if (anyNA(relation)) pairs <- lapply(pairs, `[`, which(!is.na(relation)))
  fits <- sum(tabulate(pairs$row, length(variants$id)) > 0L)
  c(pairs, list(seen = candidates$row, fits = fits, spelled = any_spelled(candidates$kinds)))
}

# A site at which nobody differs names one allele, and so fits any row with one allele, and nearly
# any other on one strand or the other. It would on another genome build too. On the right one,
# some rows meet a site that has both alleles, or else they agree on the strand.
admit_one_allele <- function(relation, candidates, source) {
  some <- evenly(which(!is.na(relation)), 2000)
  varies <- !is.na(source_variants(source, candidates$variant[some], "effect_allele")[[1]])
  by_chance <- relation[some] >= relations[["unopposed"]] |
    !on_prevailing_strand(relation[some], relation[some])
  if (length(some) >= 50 && mean(varies) < 0.01 && mean(by_chance) > 0.2) {
    return(rep(NA_integer_, length(relation)))
  }
  awaits_strand <- which(relation == relations[["unopposed_palindrome"]])
  replace(relation, awaits_strand, relations[["palindrome"]])
}

# A row may set one ALT allele of a multiallelic site against another.
relate_alt_to_alt <- function(relation, candidates, variants, source) {
  unrelated <- tabulate(candidates$row[is.na(relation)], length(variants$id))
  open <- which(unrelated[candidates$row] > 1L & is.na(relation))
  rows <- candidates$row[open]
  theirs <- source_variants(source, candidates$variant[open], c("effect_allele", "other_allele"))
  site <- paste(rows, theirs$other_allele)
  counts <- function(allele) equal(upper_case(allele[rows]), theirs$effect_allele)
  found <- counts(variants$effect_allele) & site %in% site[counts(variants$other_allele)]
  replace(relation, open[found], relations[["matched"]])
}

# Rows that lack the best key use another, if that one fits many rows too. A key that fits few is
# on another genome build, and its hits are chance. Rows that the best key failed get a second try
# where the two keys agree: IDs get merged, and arrays do not place an indel as a VCF does.
fill_gaps <- function(pairs, others, variants) {
  for (other in others) {
    if (other$fits < 0.1 * pairs$fits) next
    unpaired <- which(tabulate(pairs$row, length(variants$id)) == 0L)
    retried <- keys_agree(pairs, other) &
      (other$by_place | other$fits > pairs$fits | is_indel(variants, unpaired))
    gaps <- unpaired[retried | unpaired %in% pairs$keyless]
    if (length(gaps) == 0) next
    taken <- which(other$row %in% gaps)
    for (name in c("row", "variant", "relation")) {
      pairs[[name]] <- c(pairs[[name]], other[[name]][taken])
    }
    pairs$spelled <- pairs$spelled || other$spelled
    pairs$seen <- c(pairs$seen, intersect(other$seen, gaps))
  }
  pairs
}

# Whether most of the rows that both keys pair have a variant in common.
keys_agree <- function(pairs, other) {
  some <- evenly(other$row, 2000)
  ours <- take_rows(pairs[c("row", "variant")], pairs$row %in% some)
  theirs <- take_rows(other[c("row", "variant")], other$row %in% some)
  common <- ours$row[do.call(paste, ours) %in% do.call(paste, theirs)]
  length(unique(common)) >= length(unique(ours$row)) / 2
}

is_indel <- function(variants, rows) {
  alleles <- paste0(variants$effect_allele[rows], variants$other_allele[rows])
  !is.na(variants$other_allele[rows]) & (allele_length(alleles) > 2 | matches("[-IDid]", alleles))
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
