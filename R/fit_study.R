# A GWAS on its way into a fit.
# * `table`, and a `status` for each of its rows that says whether it is still in play.
# * `skipped`: the rows that the reader left out.
# * `own_freq`, `own_het`: what the GWAS itself says of its frequencies; NA where nothing.
# * `z_threshold`: see hit_threshold().
# * `match`, `source`, `freq_reversed`: from the last restrict_study().
# * `per_sd`, `het`: from convert_study().
# * `label`: what to call it in a message.
new_study <- function(sumstats, effects, label = "the GWAS") {
  table <- as_sumstats(sumstats)
  if (effects == "standardized") table$per_sd <- TRUE
  list(
    table = table, status = rep("used", nrow(table)), skipped = attr(table, "variant_log")$skipped,
    own_freq = table$freq, own_het = known_het(table),
    z_threshold = hit_threshold(table$beta, table$se), match = NULL, source = NULL,
    freq_reversed = FALSE, per_sd = FALSE, het = NULL, label = label
  )
}

known_het <- function(table) {
  het <- heterozygosity(first_known(table$freq, table[["maf"]]))
  het[which(het == 0)] <- NA
  het
}

# The |z| at which a table of significant hits was cut, or 0 if it is a whole GWAS. A table was cut
# if estimates with its spread would almost surely have included a smaller one. A few rows may lie
# below the cut, as after rounding or replication.
hit_threshold <- function(beta, se, stray = 0.02) {
  if (length(beta) < min_variants || mean(abs(sample_of(beta)) < sample_of(se)) > stray) {
    return(0)
  }
  z <- sort(abs(beta / se))
  strays <- floor(stray * length(z))
  cut <- z[strays + 1]
  below <- 2 * stats::pnorm(cut / stats::mad(z, center = 0)) - 1
  if (stats::pbinom(strays, length(z), below) < stats::pnorm(-clear_z)) cut else 0
}

# What hits share with other studies, or with annotations, would be mostly their selection.
refuse_hits <- function(study) {
  if (study$z_threshold > 0) {
    abort(
      capitalised(study$label), " holds only hits, with |z| above ", signif(study$z_threshold, 3),
      ", so it cannot be fitted with other GWAS or annotations. Give its whole table, or fit it ",
      "alone."
    )
  }
}

set_aside <- function(study, where, status) {
  rows <- which(where)
  set_rows_aside(study, rows, if (length(status) == 1) status else status[rows])
}

# A row keeps the first reason that it was given.
set_rows_aside <- function(study, rows, status) {
  in_play <- which(study$status[rows] == "used")
  if (length(in_play) > 0) study$status[rows[in_play]] <- rep_len(status, length(rows))[in_play]
  study
}

# Keeps the rows that the source has. Gives the `match`, and fills in frequencies from the source.
restrict_study <- function(study, source, ambiguous, frequencies = cohort_frequencies(source)) {
  if (identical(study$source, source)) {
    return(study)
  }
  match <- unmatch_duplicates(
    align_variants(study$table, source, ambiguous, frequencies), study$table
  )
  if (match$freq_reversed) {
    study$freq_reversed <- TRUE
    study$table$freq <- 1 - study$table$freq
    study$own_freq <- 1 - study$own_freq
  }
  if (holds_minor_frequencies(study$own_freq, match, frequencies)) {
    study$table$maf <- study$own_freq
    study$table$freq <- study$own_freq <- NA * study$own_freq
  }
  study <- set_aside(study, is.na(match$variant), match$status)
  study[c("match", "source")] <- list(match, source)
  unknown <- is.na(study$table$freq) & study$status == "used"
  if (any(unknown)) {
    lacking <- unmatch(match, which(!unknown), "")
    study$table$freq[unknown] <- matched_frequencies(lacking, frequencies)[unknown]
  }
  study
}

# Whether frequencies that never pass 0.5 often belong to an effect allele that is the major one.
holds_minor_frequencies <- function(freq, match, frequencies) {
  if (any(freq > 0.5, na.rm = TRUE)) {
    return(FALSE)
  }
  rows <- evenly(which(freq < 0.5 - frequency_tolerance & !is.na(match$variant)), min_probes)
  theirs <- matched_frequencies(lapply(match[c("variant", "swapped")], `[`, rows), frequencies)
  length(rows) >= min_variants && isTRUE(mean(theirs > 0.5, na.rm = TRUE) > frequency_tolerance)
}

# Puts effects per genotype SD on the allele scale where frequencies allow, and sets aside the rows
# that lack a frequency which the others have and the fit needs.
convert_study <- function(study, needs_frequencies) {
  table <- study$table
  het <- known_het(table)
  per_sd <- table[["per_sd"]] %in% TRUE
  if (anyNA(het) && mean(is.na(het[study$status == "used"])) > 0.5) {
    study$per_sd <- any(per_sd)
    return(if (study$per_sd) set_aside(study, !per_sd, "no_frequency") else study)
  }
  if (any(per_sd)) {
    scale <- ifelse(per_sd, 1 / sqrt(het), 1)
    study$table[c("beta", "se")] <- list(table$beta * scale, table$se * scale)
    study$own_het[per_sd] <- het[per_sd]
    study <- set_aside(study, is.na(scale), "no_frequency")
  }
  if (needs_frequencies) study <- set_aside(study, is.na(het), "no_frequency")
  study$table$per_sd <- NULL
  study$per_sd <- FALSE
  study$het <- fill_with_mean(het)
  study
}

# The numbers that a model needs, for the rows in play.
study_numbers <- function(study, rows = which(study$status == "used")) {
  take <- function(x) if (length(rows) == length(x) && !is.unsorted(rows)) x else x[rows]
  list(
    rows = rows, beta = take(study$table$beta), se = take(study$table$se), n = take(study$table$n),
    het = if (!is.null(study$het)) take(study$het), per_sd = study$per_sd,
    z_threshold = study$z_threshold
  )
}
