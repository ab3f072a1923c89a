#' Write a report
#'
#' Writes one self-contained HTML page: the inputs, the matching of variants, the model, the checks
#' of [pgs_diagnose()], the scores, their accuracy if an outcome is given, their limits, and a
#' methods paragraph. It needs the ggplot2 and htmltools packages, but not pandoc.
#'
#' @param fit A result of [pgs()], or one score from [pgs_score()].
#' @param file The path to write. An existing page is replaced only once the new one is complete.
#' @param data,outcome,... Passed to [pgs_evaluate()] for the section on accuracy, with
#'   `covariates` and `prevalence` among the further arguments.
#' @param title The page's title.
#' @param individuals Whether to list each person's ID and score. By default no one is named.
#' @return `file`, invisibly.
#' @examplesIf all(vapply(c("ggplot2", "htmltools"), requireNamespace, NA, quietly = TRUE))
#' set.seed(1)
#' gwas <- data.frame(id = paste0("rs", 1:200), effect_allele = "A", se = 0.02)
#' gwas$beta <- rnorm(200, sd = 0.04)
#' genotypes <- matrix(rbinom(100 * 200, 2, 0.3), 100, dimnames = list(NULL, gwas$id))
#' scores <- pgs_score(pgs_weights(gwas), genotypes, center = TRUE)
#' pgs_report(scores, tempfile(fileext = ".html"))
#' @export
pgs_report <- function(fit, file, data = NULL, outcome = NULL, ...,
                       title = "Polygenic score report", individuals = FALSE) {
  check_given()
  check_string(file, "file")
  holds_other <- is_file(file) && !matches("^[^.]*$|[.]html?$", basename(file))
  if (holds_other || matches("[.](pdf|docx?)$", file)) {
    abort("The report is an HTML page: end `file` in .html.")
  }
  check_string(title, "title")
  check_flag(individuals, "individuals")
  for (package in c("ggplot2", "htmltools")) check_installed(package, "write a report")
  if (is.null(data) != is.null(outcome) || is.null(data) && ...length() > 0) {
    abort("The section on accuracy needs both `data` and `outcome`.")
  }
  job <- report_job(fit)
  if (!is.null(data)) job$evaluation <- pgs_evaluate(fit, data, outcome, ...)
  sections <- Filter(length, list(
    Inputs = inputs_section(job), Matching = matching_section(job), Model = model_section(job),
    Diagnostics = diagnostics_section(job), Scores = scores_section(job, individuals),
    Accuracy = accuracy_section(job$evaluation), Limits = limits_section(job),
    Methods = methods_section(job), People = if (individuals) people_section(job)
  ))
  page <- report_page(title, summary_section(job), sections)
  replace_file(file, function(path) write_page(page, path))
  invisible(file)
}

# Everything that the sections draw on.
report_job <- function(fit) {
  if (inherits(fit, "pgs_scores") && length(unique(fit[["name"]])) == 1) fit <- unstack_score(fit)
  whole <- inherits(fit, "pgs_fit")
  scores <- if (whole) fit$scores else fit
  if (!inherits(scores, "pgs_scores") || nrow(scoring_of(scores)) != 1) {
    abort(
      "`fit` must be a result of pgs(), or one score from pgs_score().",
      if (inherits(scores, "pgs_scores")) " Take the rows that have one `name`."
    )
  }
  weights <- if (whole) fit$weights
  list(
    inputs = if (whole) fit$inputs, weights = weights, model = attr(weights, "fit"),
    scores = scores, scoring = scoring_of(scores), log = variant_log(fit),
    checks = pgs_diagnose(fit),
    # One person has no rank, and the genotype files may be gone. The report then says so.
    ranks = tryCatch(suppressMessages(pgs_standardize(fit)), pgsbayes_error = conditionMessage)
  )
}

# The rows of one of several stacked scores, as if it had been made alone.
unstack_score <- function(scores) {
  name <- scores$name[1]
  scoring <- scoring_of(scores)[scoring_of(scores)$name == name, ]
  scoring$name <- "score"
  scores$name <- NULL
  with_log(structure(scores, scoring = scoring), attr(scores, "variant_log")[[name]])
}
