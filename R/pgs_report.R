#' Write a report
#'
#' Writes one self-contained HTML page, about the cohort or for one person. It needs the ggplot2 and
#' htmltools packages, but not pandoc.
#'
#' The cohort's page leads with the scores' reliability and units. Then come the inputs, the
#' matching of variants, the model with its studies and annotations, the checks of [pgs_diagnose()],
#' the scores, their accuracy if an outcome is given, their limits, and a methods paragraph for a
#' paper.
#'
#' A person's page says in plain language where their score stands, how sure that is, and what it
#' cannot tell. Given a `prevalence` or `incidence`, it leads with their risk. It names nobody else.
#'
#' @param fit A result of [pgs()], or one score from [pgs_score()].
#' @param file The path to write. An existing page is replaced only once the new one is complete.
#' @param data,outcome For the cohort's section on accuracy, as in [pgs_evaluate()].
#' @param ... Further arguments of [pgs_evaluate()], such as `covariates`. With `person`, those of
#'   [pgs_risk()], such as `prevalence` and `reference`.
#' @param title The page's title.
#' @param individuals Whether the cohort's page lists each person's ID and score. By default no one
#'   is named.
#' @param person The ID of the one person whom the page is for.
#' @param trait What a person's page calls the trait or disease, such as `"type 2 diabetes"`.
#' @return `file`, invisibly.
#' @examplesIf all(vapply(c("ggplot2", "htmltools"), requireNamespace, NA, quietly = TRUE))
#' set.seed(1)
#' gwas <- data.frame(id = paste0("rs", 1:200), effect_allele = "A", se = 0.02)
#' gwas$beta <- rnorm(200, sd = 0.04)
#' genotypes <- matrix(rbinom(100 * 200, 2, 0.3), 100, dimnames = list(NULL, gwas$id))
#' scores <- pgs_score(pgs_weights(gwas), genotypes, center = TRUE)
#' pgs_report(scores, tempfile(fileext = ".html"))
#' pgs_report(scores, tempfile(fileext = ".html"), person = scores$id[1], trait = "height")
#' @export
pgs_report <- function(fit, file, data = NULL, outcome = NULL, ...,
                       title = "Polygenic score report", individuals = FALSE, person = NULL,
                       trait = NULL) {
  check_given()
  check_string(file, "file")
  holds_other <- is_file(file) && !matches("^[^.]*$|[.]html?$", basename(file))
  if (holds_other || matches("[.](pdf|docx?)$", file)) {
    abort("The report is an HTML page: end `file` in .html.")
  }
  check_string(title, "title")
  check_flag(individuals, "individuals")
  for (package in c("ggplot2", "htmltools")) check_installed(package, "write a report")
  page <- if (is.null(person)) {
    if (!is.null(trait)) abort("`trait` is for the page of one `person`. Use `title`.")
    cohort_page(one_score(fit), title, individuals, data, outcome, ...)
  } else if (is.null(data) && is.null(outcome) && !individuals) {
    person_page(one_score(fit), title, person, trait, list(...))
  } else {
    abort("`data`, `outcome` and `individuals` are for the cohort's page, not that of a `person`.")
  }
  replace_file(file, function(path) write_page(page, path))
  invisible(file)
}

one_score <- function(fit) {
  if (inherits(fit, "pgs_scores") && length(unique(fit[["name"]])) == 1) {
    fit <- pick_score(fit, fit$name[1])
  }
  scores <- scores_of(fit)
  if (!inherits(scores, "pgs_scores") || nrow(scoring_of(scores)) != 1) {
    abort(
      "`fit` must be a result of pgs(), or one score from pgs_score().",
      if (inherits(scores, "pgs_scores")) " Take the rows that have one `name`.",
      if (inherits(scores, "pgs_risk")) " For a risk, add `person` and the arguments of pgs_risk()."
    )
  }
  fit
}

# A row for each variant that the score might have used. A fit of several studies logs a variant
# once for each.
score_log <- function(fit) {
  several <- inherits(fit, "pgs_fit") && has_several_studies(fit$weights)
  variant_log(if (several) fit$scores else fit)
}

# The result of pgs_standardize() if it compares with enough people, or NULL.
trusted_ranks <- function(ranks) {
  if (isTRUE(attr(ranks, "standardization")$reference >= min_peers)) ranks
}

# For each person, the expected squared correlation of score and genetic value among people like
# them; or NA. An uncentred score's posterior SD cannot serve, as it has doubt about the mean.
expected_reliability <- function(scores, ranks) {
  scoring <- scoring_of(scores)
  # The posterior SD, in SDs of the score.
  error <- if (is.null(trusted_ranks(ranks))) {
    scores$sd / scoring$predicted_sd
  } else {
    (ranks$z_upper - ranks$z_lower) / (2 * interval_reach(scoring$level))
  }
  scores[["reliability"]] %||% if (isTRUE(scoring$center)) 1 / (1 + error^2) else NA * error
}
