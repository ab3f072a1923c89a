# The columns that say which variant a row is about, for both readers. They are gathered in an
# environment, so that replacing one frees the old.

variant_text_roles <- c("id", "chr", "alt_chr", "provisional_ref", "inferred_allele")
variant_number_roles <- c("pos", "alt_pos")

read_variants <- function(fields, layout) {
  out <- new.env()
  has_pos <- fields$has("pos")
  unpacked <- NULL
  lacks_alleles <- isTRUE(layout$alleles_in_id) && is.null(layout$other_role)
  if (!is.null(layout$packed) && (!has_pos || !fields$has("chr") || lacks_alleles)) {
    unpacked <- cpp_unpack_ids(fields$ids("packed"))
  }
  out$id <- if (fields$has("id")) fields$ids("id")
  chr <- if (fields$has("chr")) fields$raw("chr") else unpacked$chr
  out$chr <- if (!is.null(chr)) as_chromosome(chr)
  out$pos <- if (has_pos) read_positions(fields, "pos") else unpacked$pos
  read_second_positions(out, fields, layout)
  read_alleles(out, fields, layout, if (isTRUE(layout$alleles_in_id)) unpacked)
  out
}

read_positions <- function(fields, role, k = 1) {
  numbers <- fields$bounded(role, 0, .Machine$integer.max, fields$number(role, k))
  positions <- as.integer(numbers)
  fractional <- if (is.double(numbers)) which(positions != numbers)
  if (length(fractional) > max(5, 0.5 * fields$rows)) {
    abort(
      fields$label, " has fractions in its column ", fields$name(role, k), ", such as ",
      numbers[fractional[1]], ", so these are not base-pair positions. Name the right column with ",
      columns_hint("pos", "..."), ", or pass NA for it there."
    )
  }
  fields$drop(fractional, "impossible_value")
  positions
}

read_second_positions <- function(out, fields, layout) {
  second <- layout$roles[["pos"]][2]
  if (fields$has("alt_pos")) {
    pos <- read_positions(fields, "alt_pos")
  } else if (isTRUE(grepl(build_word, layout$keys[second]))) {
    pos <- read_positions(fields, "pos", 2)
  } else {
    return(invisible())
  }
  chr <- if (fields$has("alt_chr")) as_chromosome(fields$raw("alt_chr")) else out$chr
  if (all_missing(out$pos %||% NA)) {
    out$chr <- fill_missing(chr, out$chr)
    out$pos <- pos
  } else if (!all(pos == out$pos, chr == out$chr, na.rm = TRUE) || anyNA(out$pos)) {
    out$alt_chr <- chr
    out$alt_pos <- pos
  }
}

read_alleles <- function(out, fields, layout, unpacked) {
  if (is.null(layout$effect_role)) {
    return(invisible())
  }
  roles <- c(layout$effect_role, layout$other_role, unlist(allele_pairs))
  alleles <- lapply(stats::setNames(nm = unique(roles)), function(role) {
    if (fields$has(role)) fields$raw(role) else unpacked[[role]]
  })
  alleles <- as_alleles(Filter(Negate(is.null), alleles))
  effect <- alleles[[layout$effect_role]]
  out$effect_allele <- effect
  out$other_allele <- alleles[[layout$other_role %||% "none"]] %||% implied_other(effect, alleles)
  out$minor_allele <- alleles[["minor"]]
  if (all(fields$has(c("freq_alt", "alt")))) out$is_alt <- effect == alleles[["alt"]]
  ref <- alleles[["ref"]]
  if (!is.null(ref)) out$ref_allele <- declared_reference(ref, out, fields, layout)
}

allele_pairs <- list(c("ref", "alt"), c("a1", "a2"), c("minor", "major"))

implied_other <- function(effect, alleles) {
  pair <- Find(function(pair) all(pair %in% names(alleles)), allele_pairs)
  ref <- alleles[["ref"]]
  if (!is.null(pair)) {
    partner_allele(effect, alleles[[pair[1]]], alleles[[pair[2]]])
  } else if (!is.null(ref) && !is_side_label(ref)) {
    # PGS Catalog format 1 calls the other allele the reference allele.
    replace(ref, which(ref == effect), NA)
  }
}

# GWAS-SSF says which of its two alleles is the reference.
is_side_label <- function(ref) all(distinct_values(ref) %in% c("EA", "OA", NA))

partner_allele <- function(effect, first, second) {
  # PLINK 2 lists every ALT allele of a site, and tests each against REF.
  listed <- convert_distinct(second, function(x) grepl(",", x, fixed = TRUE, useBytes = TRUE))
  data.table::fifelse(
    effect == first, second, data.table::fifelse(effect == second | listed, first, NA_character_)
  )
}

declared_reference <- function(ref, out, fields, layout) {
  if (is_side_label(ref)) {
    return(data.table::fifelse(ref == "EA", out$effect_allele, out$other_allele %||% NA_character_))
  }
  beside_alt <- fields$has("alt") && !identical(layout$dialect$name, "LDpred")
  beside_both <- identical(c(layout$effect_role, layout$other_role), variant_columns[4:5])
  if (beside_alt || beside_both || !fields$has("ref")) {
    if (fields$has("provisional_ref")) ref[which(fields$flag("provisional_ref"))] <- NA
    if (fields$has("ref") || !is.null(layout$dialect)) ref
  }
}
