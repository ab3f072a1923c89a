# A new_score_job() for each table. `settings` has the arguments of pgs_score(), which go before the
# options of a table's fit. Tables with the same variants are matched once.
plan_scores <- function(tables, source, settings) {
  inputs <- c(matched_columns(), "freq", "unscorable")
  options <- lapply(tables, score_options, settings)
  key <- function(table, options) {
    # Only its log tells where a row with no name belongs.
    nameless <- all_missing(table[["id"]] %||% NA) && all_missing(table[["pos"]] %||% NA)
    c(
      unname(.subset(table, inputs)), options[c("ambiguous", "fixed")],
      if (nameless) list(attr(table, "variant_log"))
    )
  }
  shared <- first_identical(Map(key, tables, options))
  aligned <- vector("list", length(tables))
  for (k in unique(shared)) {
    aligned[[k]] <- align_weights(tables[[k]], source, settings$freq, options[[k]])
  }
  Map(function(table, aligned, options) {
    match <- aligned$match
    if (aligned$has_duplicates) match <- unmatch_duplicates(match, table)
    set <- weight_set(table)
    blend <- new_blend(table)
    new_score_job(
      table, aligned$log, match, c(list(main = set), blend_sets(blend, set)), options$center,
      options$level, aligned$given_freq, aligned$given_by, aligned$own_freq,
      draws_objection(table, set), blend
    )
  }, tables, aligned[shared], options)
}

matched_columns <- function() {
  c(variant_columns, "alt_chr", "alt_pos", "alt_reversed", "ref_allele")
}

# `fixed` says that the weights' own frequencies are their centre, whoever is scored.
score_options <- function(weights, settings) {
  fit <- attr(weights, "fit", exact = TRUE)$options
  fixed <- (is_joint(weights) || isTRUE(fit$center)) && !all_missing(weights[["freq"]] %||% NA)
  list(
    fixed = fixed, center = settings$center %||% (fixed || settings$has_reference),
    level = settings$level %||% fit$level %||% 0.95,
    ambiguous = settings$ambiguous %||% fit$ambiguous %||% "infer"
  )
}

# For each of some lists of vectors, the position of the first that is identical to it. Only those
# with the same sketch are compared, so the time is linear in their number.
first_identical <- function(items) {
  sketch <- function(x) {
    if (is.numeric(x)) sum(x, 0, na.rm = TRUE) else if (is.atomic(x)) evenly(x, 64)
  }
  seen <- utils::hashtab()
  first <- seq_along(items)
  for (k in first) {
    if (k > 1 && identical(items[[k]], items[[k - 1]])) {
      first[k] <- first[k - 1]
      next
    }
    key <- lapply(items[[k]], sketch)
    alike <- seen[[key]]
    same <- Find(function(j) identical(items[[j]], items[[k]]), alike)
    if (is.null(same)) seen[[key]] <- c(alike, k) else first[k] <- same
  }
  first
}

align_weights <- function(weights, source, freq, options) {
  match <- align_variants(weights, source, options$ambiguous)
  unscorable <- which(!is.na(weights[["unscorable"]]))
  given <- given_frequencies(freq, weights)
  own <- own_frequencies(weights, match$freq_reversed && !options$fixed)
  given_by <- if (!is.null(given)) {
    "freq"
  } else if (options$fixed) {
    if (identical(attr(weights, "fit")[["centre"]], "panel")) "panel" else "weights"
  }
  list(
    has_duplicates = max(tabulate(match$variant)) > 1L, log = new_log(weights),
    match = unmatch(match, unscorable, weights[["unscorable"]][unscorable]),
    given_freq = if (options$fixed) fill_missing(given, own) else given, given_by = given_by,
    own_freq = own
  )
}

convert_per_sd <- function(job, source) {
  if (!is_per_sd(job$weights)) {
    return(job)
  }
  cohort <- matched_frequencies(job$match, cohort_frequencies(source))
  freq <- first_known(job$given_freq, cohort, job$own_freq)
  rows <- job$weights[["per_sd"]] %in% TRUE
  unknown <- rows & (is.na(freq) | freq %in% c(0, 1))
  job$match <- unmatch(job$match, which(unknown & !is.na(job$match$variant)), "no_frequency")
  scale <- ifelse(rows, 1 / sqrt(heterozygosity(replace(freq, unknown, 0.5))), 1)
  job$sets$main$weight <- job$sets$main$weight * scale
  if (!is.null(job$sets$main$post_sd)) job$sets$main$post_sd <- job$sets$main$post_sd * scale
  job
}
