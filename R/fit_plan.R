# A plan has the `study`, restricted to the LD's variants; the number of `people` behind the LD, Inf
# if it is exact; and `segments`, functions that each make one chromosome's LD when called. That has
# a `band`, and for each of its variants the study's `row` or NA, and the panel's `freq` and
# `called`. `footprint()` is as panel_footprint(). `screen` compares segments with the GWAS.
# `retries` is for a fit that diverges:
# * `doubts`, the ridge added at each attempt;
# * `strict_from`, the doubt from which a sparse prior's effects are judged strictly;
# * `sets_aside`, whether the variants with implausible effects are left out of the next attempt;
# * `cause`, what to say if every attempt fails.
panel_plan <- function(study, people, segments, footprint) {
  retries <- list(
    doubts = c(0, 0, 0, 0.1, 0.5), strict_from = 0, sets_aside = TRUE,
    cause = "The LD panel does not describe this GWAS. Use one of its ancestry."
  )
  list(
    study = study, people = people, segments = segments, footprint = footprint,
    screen = screen_panel, retries = retries
  )
}

matrix_plan <- function(study, envelope, row, people = Inf) {
  retries <- list(
    doubts = c(0, 0.02, 0.1, 0.5), strict_from = 0.02, sets_aside = FALSE,
    cause = "The correlation matrix does not describe this GWAS. Give `ld` the genotypes instead."
  )
  segment <- function() list(band = cpp_envelope_band(envelope), row = row)
  footprint <- function() stored_footprint(length(row), envelope_bytes(length(envelope$values)))
  list(
    study = study, people = people, segments = list(segment), footprint = footprint,
    screen = screen_matrix, retries = retries, exact = if (people == Inf) envelope
  )
}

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
  panel_plan(study, length(panel$people), segments, function() panel_footprint(panel))
}

# A `flat` prior shrinks nothing, and so asks for the matrix as it is.
plan_from_matrix <- function(study, envelope, flat) {
  row <- rows_by_variant(study, length(envelope$first))
  kept <- which(!is.na(row))
  # A very large effect is linear in the LD under only one of these standard errors.
  errors <- list(study$table$se[row[kept]], null_errors(study, row[kept]))
  if (all(errors[[2]] < 1.01 * errors[[1]])) errors <- errors[1]
  z <- lapply(errors, function(se) aligned_z(study, row[kept], se)$z)
  noisy <- if (!flat) denoise_matrix(envelope, kept, z)
  if (is.null(noisy)) {
    return(matrix_plan(study, envelope, row))
  }
  inform(
    "The correlation matrix has the noise of about ", format_count(signif(noisy$people, 2)),
    " people who are not the GWAS's, so it was tapered and the fit allows for that."
  )
  matrix_plan(study, noisy$envelope, row[kept[noisy$order]], noisy$people)
}

plan_from_reference <- function(study, ld, ambiguous, flat) {
  if (!identical(ld$format, 1L)) {
    abort("This LD reference is from a later version of pgsbayes. Please upgrade.")
  }
  variants <- ld$variants
  if (!is.null(ld$envelope)) {
    return(plan_from_matrix(restrict_to_matrix(study, variants, ambiguous), ld$envelope, flat))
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
  bytes <- vapply(ld$bands, function(band) length(band$values), 0)
  panel_plan(study, ld$people, segments, function() stored_footprint(sizes, bytes))
}

stored_footprint <- function(variants, bytes) {
  list(variants = variants, bytes = bytes, stored = TRUE, building = 0)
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
