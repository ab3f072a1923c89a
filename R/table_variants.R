# The columns that say which variant a row is about, for both readers. They are gathered in an
# environment, so that replacing one frees the old.

variant_text_roles <- c(
  "id", "chr", "alt_chr", "alt_reversed", "provisional_ref", "inferred_allele"
)
variant_number_roles <- c("pos", "alt_pos")

read_variants <- function(fields, layout) {
  out <- new.env()
  has_pos <- fields$has("pos")
  unpacked <- if (needs_packed(layout)) cpp_unpack_ids(ungrouped(fields$ids("packed")))
  out$id <- if (fields$has("id")) fields$ids("id")
  chr <- if (fields$has("chr")) fields$raw("chr") else unpacked$chr
  out$chr <- if (!is.null(chr)) as_chromosome(chr)
  out$pos <- if (has_pos) read_positions(fields, "pos") else unpacked$pos
  read_second_positions(out, fields, layout)
  if ("basepairlocation" %in% layout$keys) {
    out$chr <- name_mitochondrion(out$chr, out$pos)
    out$alt_chr <- name_mitochondrion(out$alt_chr, out$alt_pos)
  }
  read_alleles(out, fields, layout, if (isTRUE(layout$alleles_in_id)) unpacked)
  out
}

# In GWAS-SSF 25 is the mitochondrion, of 16,569 bases. But files in its layout also come from
# PLINK, whose 25 is the pseudo-autosomal region.
name_mitochondrion <- function(chr, pos) {
  rows <- which(chr == "25")
  fits <- length(rows) > 0 && all(pos[rows] <= 16569, na.rm = TRUE) &&
    !any(distinct_values(chr) %in% c(26:99, "M", "MT"))
  if (fits) replace(chr, rows, "MT") else chr
}

read_positions <- function(fields, role, k = 1) {
  cells <- fields$raw(role, k)
  if (is.integer(cells) && !is.object(cells) && fields$complete) {
    return(fields$bounded(role, 0, .Machine$integer.max, as.vector(cells)))
  }
  numbers <- fields$bounded(role, 0, .Machine$integer.max, fields$number(role, k))
  positions <- as.integer(numbers)
  fractional <- which(positions != numbers)
  if (length(fractional) > max(5, 0.5 * fields$rows)) {
    refuse_columns(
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
  } else if (isTRUE(grepl("(18|19|36|37|38)", layout$keys[second]))) {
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
    out$alt_reversed <- if (fields$has("alt_reversed")) fields$flag("alt_reversed")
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
  if (all(c("ref", "alt") %in% names(alleles))) find_omitted_alleles(out, alleles, layout)
  out$minor_allele <- alleles[["minor"]]
  if (all(fields$has(c("freq_alt", "alt")))) out$is_alt <- effect == alleles[["alt"]]
  ref <- alleles[["ref"]]
  if (!is.null(ref)) out$ref_allele <- declared_reference(ref, out, fields, layout)
}

# At a site with three or more alleles, PLINK 2 tests each against the commonest, which need not be
# REF. Unless the file names it, it is the one that has no row.
find_omitted_alleles <- function(out, alleles, layout) {
  rows <- which_values(alleles$alt, function(x) matches(",", x))
  if (!is.null(layout$other_role)) rows <- rows[matches(",", out$other_allele[rows])]
  rows <- rows[!matches(",", out$effect_allele[rows])]
  if (length(rows) == 0 || layout$effect_role == "ref") {
    return(invisible())
  }
  ref <- alleles$ref[rows]
  effect <- out$effect_allele[rows]
  listed <- valid_text(paste0(ref, ",", alleles$alt[rows]))
  key <- paste(out$chr[rows], out$pos[rows] %||% out$id[rows], listed)
  site <- match(key, key)
  first <- which(!duplicated(site))
  all <- strsplit(listed[first], ",", fixed = TRUE)
  of <- rep(first, lengths(all))
  untested <- !paste(of, unlist(all)) %in% paste(site, effect)
  alone <- untested & tabulate(of[untested], length(rows))[of] == 1
  omitted <- unlist(all)[alone][match(site, of[alone])]
  out$other_allele[rows] <- fill_missing(omitted, replace(ref, which(ref == effect), NA))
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
  # PLINK 2 lists every ALT allele of a site.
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
