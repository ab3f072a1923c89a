# The effect allele's frequency, from whichever columns a table has.

frequency_roles <- c(
  "freq", "freq_other", "freq_alt", "maf", "freq_cases", "freq_controls",
  "count_aa", "count_ab", "count_bb", "allele_count", "mean_dosage"
)

read_frequencies <- function(out, fields, layout, case_share = NULL) {
  share <- function(role) if (fields$has(role)) read_shares(fields, role)
  out$freq <- share("freq") %||%
    (if (fields$has("freq_other")) 1 - share("freq_other")) %||%
    (if (!is.null(out$is_alt)) abs(share("freq_alt") - !out$is_alt)) %||%
    counted_frequency(fields, layout) %||%
    pooled_frequency(share("freq_controls"), share("freq_cases"), case_share, layout)
  if (fields$has("maf") && anyNA(out$freq %||% NA)) use_minor_frequency(out, share("maf"))
}

# A header such as "EAF (%)" gives the unit, unless the cells repeat it.
read_shares <- function(fields, role) {
  values <- fields$number(role)
  percent <- matches("%", fields$name(role)) && any(values > 1, na.rm = TRUE)
  fields$bounded(role, 0, 1, if (percent) values / 100 else values)
}

counted_frequency <- function(fields, layout) {
  roles <- c("count_aa", "count_ab", "count_bb")
  if (all(fields$has(roles))) {
    counts <- lapply(roles, fields$number)
    freq <- (counts[[2]] / 2 + counts[[3]]) / Reduce(`+`, counts)
    if (identical(layout$effect_role, "allele_b")) freq else 1 - freq
  } else if (all(fields$has(c("allele_count", "n")))) {
    freq <- fields$number("allele_count") / fields$number("n") / 2
    freq <- fields$bounded("allele_count", 0, 1, freq)
    if (identical(layout$effect_role, "alt")) freq else 1 - freq
  } else if (fields$has("mean_dosage") && any(fields$peek("mean_dosage") != 0, na.rm = TRUE)) {
    freq <- fields$bounded("mean_dosage", 0, 2) / 2
    if (identical(layout$effect_role, "a1")) freq else 1 - freq
  }
}

# Where the share of cases is unknown, controls stand for everyone.
pooled_frequency <- function(controls, cases, case_share, layout) {
  if (is.null(controls)) {
    return(NULL)
  }
  freq <- controls
  if (!is.null(case_share) && !is.null(cases)) {
    freq <- fill_missing(controls + case_share * (cases - controls), controls)
  }
  # PLINK's and the PGC's columns name no allele, but are those of A1.
  of_other <- identical(layout$other_role, "a1") && !identical(layout$dialect$name, "SAIGE")
  if (of_other) 1 - freq else freq
}

use_minor_frequency <- function(out, maf) {
  if (!is.null(out$minor_allele)) {
    is_minor <- out$minor_allele == out$effect_allele
    out$freq <- fill_missing(out$freq, data.table::fifelse(is_minor, maf, 1 - maf))
  } else if (is.null(out$freq) && length(which_outside(maf, 0, 0.55)) > 0.01 * length(maf)) {
    # No minor allele is this common: the column is the effect allele's, whatever its name.
    out$freq <- maf
  } else {
    out$maf <- pmin(maf, 1 - maf)
  }
}
