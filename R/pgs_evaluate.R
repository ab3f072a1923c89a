#' How well scores predict an outcome
#'
#' Joins scores to measured outcomes by ID and reports their accuracy, with confidence intervals.
#' The people must not have been in the GWAS.
#'
#' @section Metrics:
#' | `metric` | outcome | meaning |
#' | --- | --- | --- |
#' | `r2` | any | share of the outcome's variance that the score explains beyond the covariates |
#' | `slope` | any | outcome, or log odds, per unit of score; 1 for a calibrated score |
#' | `effect_per_sd` | quantitative | outcome per standard deviation of score |
#' | `auc` | binary | chance that a case outscores a control, without covariates |
#' | `auc_gain` | binary | AUC of score and covariates, less that of the covariates |
#' | `or_per_sd` | binary | odds ratio per standard deviation of score |
#' | `or_top_decile` | binary | odds ratio of the top tenth against everyone else |
#' | `r2_liability` | binary | `r2` on the liability scale, given `prevalence` |
#' | `r2_difference`, `auc_difference` | | each later score less the first |
#'
#' Slopes and odds ratios are adjusted for the covariates and have Wald intervals. `r2` and its
#' differences use the delta method, and AUCs DeLong's method. The liability scale allows for a
#' sample with more cases than the population. An odds ratio that the data do not bound is `NA`.
#'
#' @section Binary outcomes:
#' An outcome with two values is binary. The cases are `TRUE`, the larger number (so 0/1 and
#' PLINK's 1/2 both work), a label such as "case", "yes" or "CAD" beside "no CAD", or else a
#' factor's second level.
#' Text such as "Yes" and "yes" is one value, here and in covariates; a factor keeps its levels.
#' PLINK's -9 is missing, unless it lies among the other values of a quantitative outcome. So are
#' codes such as 9, 99 and -999, if they lie over three times the other values' range from them.
#'
#' @section Accuracy that is too good:
#' Posterior-mean scores predict their own accuracy. A warning says when the measured accuracy is
#' far higher, as happens when these people or their relatives were in the GWAS. If the GWAS gave
#' no sample sizes or frequencies, the check has to assume that the outcome is in its units.
#'
#' @param scores A result of [pgs()], [pgs_score()] or [pgs_standardize()], any data frame with
#'   `id` and `score`, or a named list of these. Several scores are judged on the people who have
#'   all of them. Of standardized scores, `z` is judged.
#' @param data A data frame with a row for each person, or the path of such a table.
#' @param outcome The name of the outcome's column in `data`.
#' @param covariates Names of columns in `data`; or a data frame of `id` (or `IID`) and
#'   covariates, such as the result of [ancestry_pcs()]; or a list of both.
#' @param prevalence The share of the population who are cases, for `r2_liability`.
#' @param level The confidence level.
#' @param id The name of the ID column in `data`. By default `id` or `IID` in any case, or else the
#'   one text column that holds the scores' IDs.
#' @param type Whether the outcome is `"quantitative"` or `"binary"`. Needed only for the values
#'   0, 1 and 2, where `"binary"` takes 0 as missing, as PLINK does.
#' @param case The value of a binary outcome that marks a case.
#' @return A data frame of `metric`, `estimate`, `lower` and `upper`, with a `name` column for
#'   several scores. `attr(, "people")` counts the people who were used and those who were lost.
#'   [plot()][plot.pgs_evaluation] shows the outcome by quantile of score.
#' @examples
#' set.seed(1)
#' scores <- data.frame(id = paste0("p", 1:500), score = rnorm(500, sd = 0.5))
#' people <- data.frame(id = scores$id, age = runif(500, 40, 70))
#' people$trait <- scores$score + 0.03 * people$age + rnorm(500)
#' people$ill <- people$trait > 2.5
#' pgs_evaluate(scores, people, "trait", covariates = "age")
#' pgs_evaluate(scores, people, "ill", prevalence = 0.05)
#' @export
pgs_evaluate <- function(scores, data, outcome, covariates = NULL, prevalence = NULL, level = 0.95,
                         id = NULL, type = c("auto", "quantitative", "binary"), case = NULL) {
  check_given()
  check_string(outcome, "outcome")
  check_level(level)
  type <- check_choice(type, "type", c("auto", "quantitative", "binary"))
  if (!is.null(prevalence)) {
    check_number(prevalence, "prevalence", function(x) x > 0 && x < 1, "above 0 and below 1")
  }
  sets <- score_sets(scores, "scores")
  study <- join_study(sets, data, outcome, covariates, id, type, case)
  if (!is.null(prevalence) && !study$binary) {
    abort("`prevalence` is for a binary outcome, but \"", outcome, "\" is quantitative.")
  }
  coding <- if (study$binary) paste0(" Cases are coded ", study$case, ".")
  inform(describe_people(study$people), coding)
  judged <- Map(\(...) judge_score(..., study, prevalence, level), study$scores, study$residuals)
  tables <- lapply(judged, `[[`, "metrics")
  kept <- unname(sets[match(names(judged), names(sets))])
  overlap <- unlist(Map(overlap_note, kept, judged, names(judged), list(study)))
  for (note in overlap) warn(note)
  structure(
    if (is_one_score(sets)) tables[[1]] else stack_named(c(tables, differences(judged, level))),
    class = c("pgs_evaluation", "data.frame"),
    people = study$people,
    evaluation = list(
      outcome = outcome, case = study$case, covariates = study$covariates, level = level,
      overlap = overlap, y = study$y, binary = study$binary, scores = study$scores,
      y_adjusted = study$y_residual + mean(study$y),
      scores_adjusted = study$residuals
    )
  )
}

# A calibrated score has slope 1. The limit leaves room for a prior that shrinks a little too much.
overlap_slope <- 1.3

overlap_note <- function(set, judged, name, study) {
  gwas_variance <- attr(set, "trait_variance") %||% NA
  if (is.na(gwas_variance) && all(is.na(set[["sd"]]))) {
    return(NULL)
  }
  slope <- judged$metrics[judged$metrics$metric == "slope", ]
  # Through the GWAS's own variance, the slope does not depend on the outcome's units.
  unitless <- judged$linear_slope * sqrt(gwas_variance / stats::var(study$y_residual))
  views <- rbind(
    if (!is.na(gwas_variance)) unitless,
    if (is.na(gwas_variance) || study$binary) c(slope$estimate, slope$lower)
  )
  if (!isTRUE(all(views[, 2] > overlap_slope))) {
    return(NULL)
  }
  paste0(
    if (nzchar(name)) paste0("Score \"", name, "\"") else "The score", " explains ",
    signif(min(views[, 1])^2, 2), " times as much variance as its posterior predicts. ",
    "If these people or their relatives were in the GWAS, the accuracy is overstated.",
    if (is.na(gwas_variance)) " An outcome in other units than the GWAS's has the same effect."
  )
}

#' @export
print.pgs_evaluation <- function(x, ...) {
  about <- attr(x, "evaluation")
  if (is.null(about)) {
    return(NextMethod())
  }
  writeLines(strwrap(describe_evaluation(x)))
  # Metrics differ too much in size to share a number of decimals.
  shown <- lapply(x, function(column) if (is.double(column)) format_estimate(column) else column)
  print_head(list2DF(shown), 20, row.names = FALSE)
  writeLines(strwrap(about$overlap))
  invisible(x)
}

describe_evaluation <- function(x) {
  about <- attr(x, "evaluation")
  paste0(
    "Accuracy for ", about$outcome, " in ", count_of(length(about$y), "person", "people"),
    if (about$binary) paste0(" (", count_of(sum(about$y), "case"), ", coded ", about$case, ")"),
    if (length(about$covariates) > 0) paste0(", adjusted for ", first_few(about$covariates, 6)),
    ", with ", format_percent(about$level), " confidence intervals."
  )
}
