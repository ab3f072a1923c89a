#' Check the model's assumptions
#'
#' Runs every check that the input allows, and says for each what was found and what to do.
#'
#' @section Checks:
#' | `check` | fails when |
#' | --- | --- |
#' | `p_values` | `beta / se` contradicts the file's own p-values |
#' | `sample_sizes` | `se` does not follow from `n` and the allele frequency alike across variants |
#' | `selection` | small z values are missing, so variants were chosen by p-value |
#' | `prior_scale` | a given `tau` is far off the estimates, or heritability comes out above 1.5 |
#' | `prior_fit` | the estimates are spread otherwise than the fitted prior predicts |
#' | `independence` | neighbouring variants are correlated, but were fitted one by one |
#' | `panel_frequencies` | the GWAS's and the panel's frequencies correlate below 0.9, or oppose |
#' | `panel_ld` | over 0.5% of variants contradict the panel, or the rest fit its LD badly |
#' | `z_scale` | a GWAS's errors are far larger or smaller than its standard errors say |
#' | `chains` | scores from another seed would correlate below 0.98 |
#' | `correlations` | another GWAS of the trait has effects that correlate below 0.5 |
#' | `annotations` | never: it names the annotations that clearly matter |
#' | `overlap` | the variants in the genotypes carry under 90% of the score's variance |
#' | `score_variance` | the intervals were withheld, as the scores vary more than predicted |
#'
#' No check here can see whether the scored people were in the GWAS; [pgs_evaluate()] tests that.
#'
#' @param x A result of [pgs()], [pgs_weights()], [pgs_threshold()] or [pgs_score()]; or summary
#'   statistics, as a path or a data frame.
#' @return A data frame with a row for each check: `check`, `passed` (`NA` where it does not apply
#'   or the input lacks what it needs), `found`, and `advice` for a check that failed. For several
#'   scores, the rows are stacked with a `name` column.
#' @examples
#' set.seed(1)
#' gwas <- data.frame(id = paste0("rs", 1:2000), effect_allele = "A", se = 0.02)
#' gwas$beta <- rnorm(2000, sd = sqrt(0.03^2 + 0.02^2))
#' pgs_diagnose(pgs_weights(gwas))
#' pgs_diagnose(pgs_weights(gwas, prior_normal(tau = 0.001)))
#' @export
pgs_diagnose <- function(x) {
  check_given()
  table <- if (inherits(x, "pgs_fit")) {
    check_table(c(weight_checks(x$weights), score_checks(x$scores)))
  } else if (inherits(x, "pgs_scores")) {
    diagnose_scores(x)
  } else if (inherits(x, "pgs_weights")) {
    check_table(weight_checks(x))
  } else if (is.character(x) || is.data.frame(x) && is.null(x[["weight"]])) {
    check_table(estimate_checks(as_sumstats(x, reconcile = FALSE)))
  } else {
    abort("`x` must be a result of pgs(), pgs_weights() or pgs_score(), or summary statistics.")
  }
  structure(table, class = c("pgs_diagnosis", "data.frame"))
}

estimate_checks <- function(estimates) {
  list(
    p_values = diagnose_p_values(estimates), sample_sizes = diagnose_sample_sizes(estimates),
    selection = diagnose_selection(estimates)
  )
}

weight_checks <- function(weights) {
  if (!all(c("beta", "se") %in% names(weights))) {
    abort("The checks need the weights' `beta` and `se`. Pass the weights with all their columns.")
  }
  fit <- attr(weights, "fit")
  own <- first_study_rows(weights)
  c(estimate_checks(own), list(
    prior_scale = diagnose_prior_scale(own, fit), prior_fit = diagnose_prior_fit(own, fit),
    independence = diagnose_independence(weights, fit),
    panel_frequencies = diagnose_panel_frequencies(weights), panel_ld = diagnose_panel_ld(weights),
    z_scale = diagnose_z_scale(weights), chains = diagnose_chains(weights),
    correlations = diagnose_correlations(fit), annotations = diagnose_annotations(fit)
  ))
}

diagnose_scores <- function(scores) {
  scoring <- scoring_of(scores)
  if (is.null(scores[["name"]])) {
    return(check_table(score_checks(scores)))
  }
  has_intervals <- scoring$name %in% scores$name[!is.na(scores$sd)]
  tables <- Map(\(row, has) check_table(row_checks(row, has)), scoring_rows(scoring), has_intervals)
  stack_named(stats::setNames(tables, scoring$name))
}

score_checks <- function(scores) row_checks(scoring_of(scores)[1, ], !all(is.na(scores$sd)))

row_checks <- function(scoring, has_intervals) {
  list(
    overlap = diagnose_overlap(scoring),
    score_variance = diagnose_score_variance(scoring, has_intervals)
  )
}

# The pieces in `...` are pasted into what was found.
finding <- function(passed, ..., advice = NA_character_) {
  if (!isFALSE(passed)) advice <- NA_character_
  list(passed = passed, found = paste0(...), advice = advice)
}

check_table <- function(findings) {
  column <- function(name, type) vapply(unname(findings), `[[`, type, name)
  list2DF(list(
    check = names(findings), passed = column("passed", NA), found = column("found", ""),
    advice = column("advice", "")
  ))
}

summarise_checks <- function(passed) {
  paste0(
    count_of(sum(passed, na.rm = TRUE), "check"), " passed, ",
    sum(!passed, na.rm = TRUE), " failed",
    if (anyNA(passed)) paste0(", ", sum(is.na(passed)), " did not apply"), "."
  )
}

#' @export
print.pgs_diagnosis <- function(x, ...) {
  if (!all(c("check", "passed", "found", "advice") %in% names(x))) {
    return(NextMethod())
  }
  writeLines(summarise_checks(x$passed))
  # Of a long table, only the failures fit a screen.
  rows <- if (nrow(x) > 16) utils::head(which(!x$passed), 6) else which(!is.na(x$passed))
  labels <- paste(ifelse(x$passed, "ok  ", "FAIL"), trimws(paste(x[["name"]], x$check)))
  labels <- format(labels[rows])
  for (i in seq_along(rows)) {
    text <- paste(stats::na.omit(c(x$found[rows[i]], x$advice[rows[i]])), collapse = " ")
    lines <- strwrap(text, max(getOption("width") - nchar(labels[i]) - 1, 30))
    writeLines(paste(format(c(labels[i], character(length(lines) - 1))), lines))
  }
  invisible(x)
}
