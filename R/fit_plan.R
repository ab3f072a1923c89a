# A plan has the `study`, restricted to the LD's variants; the number of `people` behind the LD, Inf
# if it is exact; and `segments`, functions that each make one chromosome's LD when called. That has
# a `band`, and for each of its variants the study's `row` or NA, and the panel's `freq` and
# `called`.
plan_from_genotypes <- function(study, genotypes, ambiguous) {
  source <- genotype_source(open_genotypes(genotypes), list(study$table))
  study <- restrict_to_ld(study, source, ambiguous, cohort_frequencies(source))
  row_of <- rows_by_variant(study, source_dim(source)[2])
  shared <- which(!is.na(row_of))
  panel <- plan_panel(source, shared, lapply(study$table[c("chr", "pos")], `[`, row_of[shared]))
  strong <- abs(study$table$beta) > 5 * study$table$se
  segments <- lapply(panel$chromosomes, function(variants) {
    function() {
      segment <- panel_segment(panel, variants, strong[row_of[variants]])
      c(segment, list(row = row_of[segment$variant], asked = row_of[variants]))
    }
  })
  list(study = study, people = length(panel$people), segments = segments)
}

plan_from_reference <- function(study, ld, ambiguous) {
  if (!identical(ld$format, 1L)) {
    abort("This LD reference is from a later version of pgsbayes. Please upgrade.")
  }
  variants <- ld$variants
  if (!is.null(ld$envelope)) {
    study <- restrict_to_matrix(study, variants, ambiguous)
    row <- rows_by_variant(study, nrow(variants))
    segment <- function() list(band = cpp_envelope_band(ld$envelope), row = row)
    return(list(study = study, people = Inf, segments = list(segment), envelope = ld$envelope))
  }
  study <- restrict_to_ld(
    study, table_source(variants), ambiguous, function(rows) variants$freq[rows]
  )
  row_of <- rows_by_variant(study, nrow(variants))
  sizes <- vapply(ld$bands, function(band) length(band$first), 0L)
  segments <- Map(function(band, before) {
    at <- before + seq_along(band$first)
    function() {
      list(band = band, row = row_of[at], freq = variants$freq[at], called = variants$called[at])
    }
  }, ld$bands, cumsum(sizes) - sizes)
  list(study = study, people = ld$people, segments = segments)
}

restrict_to_ld <- function(study, source, ambiguous, frequencies) {
  in_play <- study$status == "used"
  study <- restrict_study(study, source, ambiguous, frequencies)
  check_shared(study, source, "the LD panel", in_play)
  study$status[in_play & study$status == "absent"] <- "not_in_panel"
  study
}

# Whether a matrix's variants can be looked up. Names such as V1 are R's own, and say nothing.
is_named <- function(variants, gwas_ids) {
  ids <- stats::na.omit(variants$id)
  !is.null(variants$pos) || any(ids %in% gwas_ids) ||
    (!all(is.na(gwas_ids)) && !all(grepl("^[VX]?[0-9]+$", ids)))
}

restrict_to_matrix <- function(study, variants, ambiguous) {
  if (is_named(variants, study$table$id)) {
    restrict <- function(ambiguous) {
      restrict_to_ld(
        study, table_source(variants), ambiguous,
        function(rows) variants$freq[rows] %||% (NA * rows)
      )
    }
    found <- restrict(ambiguous)
    # With no sign of another strand, an exact matrix loses no variant.
    one_strand <- ambiguous == "infer" && !any(startsWith(found$match$status, "flipped"))
    return(if (one_strand && any(found$status == "ambiguous")) restrict("keep") else found)
  }
  given <- nrow(study$table) + NROW(study$skipped)
  if (given != nrow(variants)) {
    abort(
      "The correlation matrix has ", count_of(nrow(variants), "variant"), " and the GWAS has ",
      format_count(given), ". Say which they are with `ld_reference(x, variants = )`."
    )
  }
  study$match <- list(
    variant = setdiff(seq_len(given), study$skipped$row), swapped = logical(nrow(study$table))
  )
  study
}

# For each variant of the LD, the study's row that is in play there, or NA.
rows_by_variant <- function(study, variants) {
  rows <- which(study$status == "used")
  replace(rep(NA_integer_, variants), study$match$variant[rows], rows)
}
