# The result of matchable_columns() at its second set of positions, and on that build's strand.
on_other_build <- function(variants) {
  variants[c("chr", "pos")] <- variants[c("alt_chr", "alt_pos")]
  turned <- which(variants$alt_reversed %in% TRUE)
  for (name in if (length(turned) > 0) c("effect_allele", "other_allele", "ref_allele")) {
    if (is.null(variants[[name]])) next
    variants[[name]][turned] <- reverse_complement(variants[[name]][turned])
  }
  variants
}

# A panel that has rsIDs, on the cohort's genome build, leads a table on another build to a cohort
# that has none. Gives `table` with the panel's positions as its second set, or as it is where that
# would add nothing. `panel` is a source or a handle.
bridge_builds <- function(table, panel) {
  if (inherits(panel, "pgs_genotypes")) panel <- genotype_source(panel, list(table))
  variants <- matchable_columns(table)
  some <- evenly(seq_along(variants$id), 2000)
  if (!needs_bridge(take_columns(variants, some), panel)) {
    return(table)
  }
  places <- places_by_id(variants, panel)
  table$alt_chr <- places$chr
  table$alt_pos <- places$pos
  table$alt_reversed <- NULL
  table
}

take_columns <- function(variants, rows) {
  lapply(variants, \(column) if (length(column) == length(variants$id)) column[rows] else column)
}

needs_bridge <- function(variants, panel) {
  places <- places_by_id(variants, panel)
  agreeing <- function(pos) sum(equal(pos %||% NA, places$pos))
  max(agreeing(variants$pos), agreeing(variants$alt_pos)) < sum(!is.na(places$pos)) / 2
}

# NA for a row whose ID and alleles the panel lacks, or has in several places.
places_by_id <- function(variants, panel) {
  pairs <- compatible_pairs(id_key(variants)$pair(panel), variants, panel)
  found <- source_variants(panel, pairs$variant, c("chr", "pos"))
  first <- match(pairs$row, pairs$row)
  torn <- pairs$row[which(found$pos != found$pos[first] | found$chr != found$chr[first])]
  take_rows(found, replace(match(seq_along(variants$id), pairs$row), torn, NA))
}
