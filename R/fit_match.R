# Keeps the rows of a study that the cohort has.
restrict_to_cohort <- function(study, source, options) {
  study <- restrict_study(study, source, options$ambiguous)
  check_shared(study, source, "the genotypes")
  check_signal_kept(study, "the genotypes lack", options$min_overlap)
  study
}

# Keeps the rows that an ld_source() has. The study's `match` is then to that.
restrict_to_ld <- function(study, source, ambiguous) {
  if (is.null(source$variants)) {
    variant <- unnamed_variants(study$table, source$size)
    study$match <- list(variant = variant, swapped = logical(length(variant)))
    return(study)
  }
  in_play <- study$status == "used"
  found <- restrict_study(study, source$variants, ambiguous, source$frequencies)
  check_shared(found, source$variants, "the LD panel", in_play)
  # With no sign of another strand, a matrix loses no variant.
  one_strand <- source$kind == "matrix" && ambiguous == "infer" &&
    !any(startsWith(found$match$status, "flipped"))
  if (one_strand && any(found$status == "ambiguous")) {
    return(restrict_to_ld(study, source, "keep"))
  }
  found$status[in_play & found$status == "absent"] <- "not_in_panel"
  found
}

# A matrix without names has the GWAS's variants in order, with those that the reader left out.
unnamed_variants <- function(table, size) {
  skipped <- attr(table, "variant_log")$skipped$row
  if (nrow(table) + length(skipped) != size) {
    abort(
      "The correlation matrix has ", count_of(size, "variant"), " and the GWAS has ",
      format_count(nrow(table) + length(skipped)),
      ". Say which they are with `ld_reference(x, variants = )`."
    )
  }
  setdiff(seq_len(size), skipped)
}

# `in_play` marks the rows that the study had before it met this source.
check_shared <- function(study, source, label, in_play = rep(TRUE, length(study$status))) {
  shared <- sum(study$status == "used")
  if (shared <= 0.2 * min(sum(in_play), source_dim(source)[2])) {
    abort(
      capitalised(study$label), " and ", label, " share only ", format_count(shared), " of its ",
      count_of(sum(in_play), "variant"), ".\n",
      likely_cause(study$table, study$match, source, as.numeric(in_play)),
      class = "pgsbayes_overlap"
    )
  }
}

capitalised <- function(text) paste0(upper_case(substr(text, 1, 1)), substring(text, 2))

# A variant that is left out is tagged by those kept around it, so signal is lost only where a
# megabase has none of them. A z counts by how far it stands out from chance.
check_signal_kept <- function(study, cause, min_overlap) {
  table <- study$table
  kept <- study$status == "used"
  if (all(kept) || all_missing(table$pos) || all_missing(table$chr)) {
    return(invisible())
  }
  chromosomes <- distinct_values(table$chr)
  stretch <- data.table::chmatch(table$chr, chromosomes) * 4096L + table$pos %/% 1000000L
  lost <- which(tabulate(stretch[kept], max(stretch, 1L, na.rm = TRUE))[stretch] == 0)
  signal <- if (length(lost) > 0) pmax((table$beta / table$se)^2 - 4, 0)
  share <- sum(signal[lost]) / sum(signal)
  if (isTRUE(share > 1 - min_overlap)) {
    whole <- setdiff(table$chr[lost], table$chr[kept])
    abort(
      format_percent(share), " of the signal in ", study$label, " lies in regions that ", cause,
      if (length(whole) > 0) paste0(", with all of chromosome ", first_few(whole)),
      ". Check that no file is missing or cut short. To fit the rest alone, lower `min_overlap`.",
      class = "pgsbayes_overlap"
    )
  }
}

# The variants of the trait's studies, each once, in the order and with the effect allele of the
# first study that has it. For each study, `related` ones too, this gives each variant's `row` in
# its table and whether that is `turned` to the other allele, its `variant` in its LD source, and
# the `sign` by which the allele counted there is the effect allele. Studies meet through their LD
# sources, so they need no IDs or build in common.
unite_studies <- function(studies, sources, related) {
  rows <- lapply(studies, function(study) which(study$status == "used"))
  places <- rep(list(list(variant = integer(), sign = numeric())), length(studies))
  for (s in which(!related)) {
    match <- studies[[s]]$match
    own <- list(variant = match$variant[rows[[s]]], sign = 1 - 2 * match$swapped[rows[[s]]])
    new <- !own$variant %in% places[[s]]$variant
    for (t in seq_along(studies)) {
      # All are placed, as the others show the strand of the new ones.
      found <- lapply(place_in_source(own, sources[[s]], sources[[t]]), `[`, new)
      found$variant[found$variant %in% places[[t]]$variant] <- NA
      places[[t]] <- Map(c, places[[t]], found)
    }
  }
  places <- Map(function(place, study, rows, source) {
    row_of <- replace(rep(NA_integer_, source$size), study$match$variant[rows], rows)
    row <- row_of[place$variant]
    c(place, list(row = row, turned = (place$sign < 0) != study$match$swapped[row]))
  }, places, studies, rows, sources)
  if (length(studies) > 1) check_linked(studies, lapply(places, function(place) !is.na(place$row)))
  places
}

# `has` marks each study's variants among the united ones.
check_linked <- function(studies, has) {
  shared <- Reduce(`+`, has) > 1
  for (study in rev(studies)[!vapply(rev(has), function(own) any(own & shared), NA)]) {
    abort(
      capitalised(study$label), " has no variant in common with another. ", parts_hint,
      " Separate LD panels must have the same IDs or genome build."
    )
  }
}

place_in_source <- function(place, from, to) {
  if (identical(from, to) || length(place$variant) == 0) {
    return(place)
  }
  if (is.null(from$variants) || is.null(to$variants)) {
    abort("With several GWAS, say which variants a matrix has: `ld_reference(x, variants = )`.")
  }
  # Frequencies differ between ancestries, so they cannot settle a strand.
  variants <- source_variants(from$variants, place$variant, variant_columns)
  match <- unmatch_duplicates(
    align_variants(variants, to$variants, "infer", function(rows) NA_real_ * rows), variants
  )
  list(variant = match$variant, sign = place$sign * (1 - 2 * match$swapped))
}
