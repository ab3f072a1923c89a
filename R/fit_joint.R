# The joint fit, from matched studies to weights. `studies` has the trait's own first, and then the
# `related` ones; `sources` has the ld_source() of each.
joint_weights <- function(studies, related, sources, prior, options) {
  if (length(studies) > 1 || !is.null(prior[["annotations"]])) lapply(studies, refuse_hits)
  studies <- Map(restrict_to_ld, studies, sources, options$ambiguous)
  places <- unite_studies(studies, sources, related)
  check_fit_memory(places, related, options$people)
  strong <- Reduce(`|`, Map(function(study, place) {
    (abs(study$table$beta) > strong_z * study$table$se)[place$row] %in% TRUE
  }, studies, places))
  lds <- Map(study_ld, studies, sources, places, list(strong), identical(prior[["tau"]], Inf))
  studies <- Map(adopt_ld, studies, lds, places, identical(prior[["scale"]], "standardized"))
  for (study in studies[!related]) {
    check_signal_kept(study, "the LD panel lacks", options$min_overlap)
  }

  exact <- if (length(studies) == 1) closed_form(prior, studies[[1]], lds[[1]]$envelope)
  if (is.null(exact)) {
    evidence <- lapply(Map(study_evidence, studies, lds, places), screen_evidence)
    studies <- lapply(evidence, `[[`, "study")
  }
  united <- united_table(studies[!related], places[!related])
  posterior <- exact %||% sample_posterior(evidence, related, united, prior)
  reach <- interval_reach(options$level) * posterior$columns$post_sd
  ends <- list(lower = posterior$columns$weight - reach, upper = posterior$columns$weight + reach)
  posterior$columns <- append(posterior$columns, ends, 3)
  posterior$fit$joint <- TRUE
  posterior$fit$centre <- if (all_missing(studies[[1]]$own_freq)) "panel" else "gwas"
  new_weights(studies, posterior, united$table)
}

# The `table` of the variants that some study still has in play, each as the first such study gives
# it, and their places among the united variants (`fitted`).
united_table <- function(studies, places) {
  left <- rep(TRUE, length(places[[1]]$row))
  parts <- Map(function(study, place) {
    fitted <- which(left & study$status[place$row] == "used")
    left[fitted] <<- FALSE
    table <- carried_columns(study$table, place$row[fitted])
    list(table = swap_alleles(table, which(place$turned[fitted])), fitted = fitted)
  }, unname(studies), places)
  if (length(parts) == 1) {
    return(parts[[1]])
  }
  tables <- lapply(parts, `[[`, "table")
  list(
    table = as.list(data.table::rbindlist(tables, fill = TRUE)), fitted = collect(parts, "fitted")
  )
}

swap_alleles <- function(table, rows) {
  if (length(rows) == 0) {
    return(table)
  }
  effect <- table$effect_allele[rows]
  table$effect_allele[rows] <- table$other_allele[rows]
  table$other_allele[rows] <- effect
  table$beta[rows] <- -table$beta[rows]
  table$freq[rows] <- 1 - table$freq[rows]
  table
}

# Each person's SD comes from this many draws. Small jobs can afford more.
draw_count <- function(variants) 100L * as.integer(min(max(20000 %/% variants, 1), 4))
