#' How well scores predict an outcome
#'
#' Joins scores to measured outcomes by ID and reports their accuracy, with confidence intervals.
#' The people must not have been in the GWAS.
#'
#' @section Metrics:
#' | `metric` | outcome | meaning |
#' | --- | --- | --- |
#' | `r2` | quantitative, binary | share of variance that the score explains beyond the covariates |
#' | `slope` | any | outcome, log odds or log hazard per unit of score; 1 for a calibrated score |
#' | `effect_per_sd` | quantitative | outcome per standard deviation of score |
#' | `auc` | binary | chance that a case outscores a control; not adjusted |
#' | `auc_gain` | binary | AUC of score and covariates, less that of the covariates |
#' | `or_per_sd` | binary | odds ratio per standard deviation of score |
#' | `or_top_decile` | binary | odds ratio of the top tenth against everyone else |
#' | `r2_nagelkerke` | binary | Nagelkerke's R2 of score and covariates, less the covariates' |
#' | `r2_liability` | binary | `r2` on the liability scale, given `prevalence` |
#' | `c_index` | time to event | chance that the earlier event has the higher score; not adjusted |
#' | `hr_per_sd`, `hr_top_decile` | time to event | hazard ratios, from Cox regression |
#' | `r2_difference`, `auc_difference`, `c_index_difference` | | each later score less the first |
#'
#' `auc`, `c_index` and their differences are of the score alone, and printing says so. Everything
#' else is adjusted for the covariates. Slopes and ratios have Wald intervals, and a ratio that the
#' data do not bound is `NA`. The intervals of R2 use the delta method, and those of AUCs DeLong's
#' method. That alone is not valid for `auc_gain`, which grows with the square of a weak effect. Its
#' interval is moved by that curvature, and holds 0 whenever that of `or_per_sd` holds 1. The
#' liability scale allows for a sample rich in cases, which Nagelkerke's R2 does not.
#'
#' @section Binary outcomes:
#' An outcome with two values is binary. The cases are `TRUE`, the larger number (so 0/1 and
#' PLINK's 1/2 both work), a label such as "case", "yes" or "CAD" beside "no CAD", or else a
#' factor's second level.
#'
#' @section Time to event:
#' Name the follow-up with `time`, and whether it ended in the event with `outcome`; or make
#' `outcome` a column of `survival::Surv()`. Entry may be delayed, as when age is the time scale.
#' This needs the survival package.
#'
#' @section Missing values and labels:
#' Outcomes, times, covariates and strata are read alike, in whichever table or file they come.
#' Text such as "Yes" and "yes" is one value; a factor keeps its levels. PLINK's -9 is missing,
#' unless it lies among the other values. So are codes such as 9, 99 and -999, if they lie over
#' three times the other values' range from them.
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
#' @param covariates Names of columns in `data`; or a table of `id` (or `IID`) and covariates, such
#'   as the result of [ancestry_pcs()], or its path; or a list of these.
#' @param prevalence The share of the population who are cases, for `r2_liability`. With `by`, it
#'   may be a vector named by stratum.
#' @param level The confidence level.
#' @param id The name of the ID column in `data`. By default `id` or `IID` in any case, or else the
#'   one text column that holds the scores' IDs.
#' @param type Whether the outcome is `"quantitative"` or `"binary"`. Needed only for the values
#'   0, 1 and 2, where `"binary"` takes 0 as missing, as PLINK does.
#' @param case The value of a binary outcome that marks a case, or an event.
#' @param time The name of the column with each person's time of follow-up, or the names of two:
#'   the times of entry and of exit.
#' @param by What divides people into strata, such as ancestry or sex, given as `covariates` are.
#'   Each stratum is judged on its own, with its own standard deviation and deciles of the score.
#' @return A data frame of `metric`, `estimate`, `lower` and `upper`, with a `name` column for
#'   several scores and a `stratum` column with `by`. `attr(, "deciles")` has the odds or hazard
#'   ratio of each tenth of the score against the middle two. `attr(, "people")` counts the people
#'   who were used and those who were lost. [plot()][plot.pgs_evaluation] draws the outcome, or the
#'   ratios, by quantile of score.
#' @examples
#' set.seed(1)
#' scores <- data.frame(id = paste0("p", 1:500), score = rnorm(500, sd = 0.5))
#' people <- data.frame(id = scores$id, age = runif(500, 40, 70), sex = c("female", "male"))
#' people$trait <- scores$score + 0.03 * people$age + rnorm(500)
#' people$ill <- people$trait > 2.5
#' pgs_evaluate(scores, people, "trait", covariates = "age", by = "sex")
#' pgs_evaluate(scores, people, "ill", prevalence = 0.05)
#' @examplesIf requireNamespace("survival", quietly = TRUE)
#' onset <- rexp(500, 0.05 * exp(scores$score))
#' people <- transform(people, years = pmin(onset, 10), event = onset < 10)
#' pgs_evaluate(scores, people, "event", covariates = "age", time = "years")
#' @export
pgs_evaluate <- function(scores, data, outcome, covariates = NULL, prevalence = NULL, level = 0.95,
                         id = NULL, type = c("auto", "quantitative", "binary"), case = NULL,
                         time = NULL, by = NULL) {
  check_given()
  check_string(outcome, "outcome")
  check_level(level)
  if (!is.null(id)) check_string(id, "id")
  type <- check_choice(type, "type", c("auto", "quantitative", "binary"))
  sets <- score_sets(scores, "scores")
  data <- people_table(data, outcome, id)
  response <- read_response(data, outcome, time, type, case)
  if (!is.null(prevalence) && response$kind != "binary") {
    abort("`prevalence` is for a binary outcome, but \"", outcome, "\" is ", response$kind, ".")
  }
  joined <- join_people(sets, data, id, response, covariates, by)
  coded <- if (response$kind == "binary") " Cases are coded " else " Events are coded "
  coding <- if (!is.null(response$case)) paste0(coded, response$case, ".")
  inform(describe_people(joined$people), coding)
  sets <- sets[match(names(joined$scores), names(sets))]
  strata <- judge_strata(joined, sets, prevalence, level)
  evaluation <- new_evaluation(strata, joined, level)
  for (note in attr(evaluation, "evaluation")$overlap) warn(note)
  evaluation
}

# The verdict on each stratum that can be judged, by name. Everyone together has the name "".
judge_strata <- function(joined, sets, prevalence, level) {
  if (is.null(joined$stratum)) {
    prevalence <- prevalence_by_stratum(prevalence, "")[[1]]
    return(stats::setNames(list(judge_sample(new_sample(joined), sets, prevalence, level)), ""))
  }
  members <- split(seq_along(joined$stratum), joined$stratum)
  strata <- Map(function(rows, prevalence) {
    tryCatch(
      judge_sample(new_sample(joined, rows), sets, prevalence, level),
      pgsbayes_unjudged = conditionMessage
    )
  }, members, prevalence_by_stratum(prevalence, names(members)))
  failed <- vapply(strata, is.character, NA)
  if (all(failed)) abort("No stratum of `by` can be judged. ", c(strata, "Nobody has one.")[[1]])
  if (any(failed)) {
    reasons <- paste0("Stratum \"", names(strata)[failed], "\" is left out. ", strata[failed])
    warn(paste(reasons, collapse = "\n"))
  }
  strata[!failed]
}

prevalence_by_stratum <- function(prevalence, strata) {
  if (is.null(prevalence)) {
    return(vector("list", length(strata)))
  }
  if (length(prevalence) > 1 && !identical(strata, "")) {
    if (!all(strata %in% names(prevalence))) {
      abort("`prevalence` must be one number, or be named by stratum: ", first_few(strata, 6), ".")
    }
    return(lapply(unname(prevalence[strata]), check_prevalence))
  }
  rep(list(check_prevalence(prevalence)), length(strata))
}

check_prevalence <- function(prevalence) {
  check_number(prevalence, "prevalence", function(x) x > 0 && x < 1, "above 0 and below 1")
  unname(prevalence)
}

judge_sample <- function(sample, sets, prevalence, level) {
  judged <- Map(\(...) judge_score(..., sample, prevalence, level), sample$scores, sample$residuals)
  stack <- function(tables) if (is_one_score(sets)) tables[[1]] else stack_named(tables)
  list(
    metrics = stack(c(lapply(judged, `[[`, "metrics"), differences(judged, level))),
    deciles = if (sample$kind != "quantitative") stack(lapply(judged, `[[`, "deciles")),
    overlap = unlist(Map(overlap_note, unname(sets), judged, names(judged), list(sample))),
    sample = sample
  )
}

# The attribute `evaluation` is for printing and plotting. Its people are in order of stratum.
new_evaluation <- function(strata, joined, level) {
  stack <- function(part) {
    tables <- lapply(strata, `[[`, part)
    if (is.null(joined$stratum) || is.null(tables[[1]])) {
      return(tables[[1]])
    }
    data.table::setDF(data.table::rbindlist(tables, idcol = "stratum"))
  }
  samples <- unname(lapply(strata, `[[`, "sample"))
  sizes <- vapply(samples, function(sample) length(sample$y), 0L)
  by_score <- function(part) Reduce(function(a, b) Map(c, a, b), lapply(samples, `[[`, part))
  people <- replace(joined$people, "used", sum(sizes))
  if (!is.null(joined$stratum)) people["in_small_strata"] <- joined$people[["used"]] - sum(sizes)
  structure(
    stack("metrics"),
    class = c("pgs_evaluation", "data.frame"), people = people, deciles = stack("deciles"),
    evaluation = list(
      outcome = joined$response$name, case = joined$response$case, covariates = names(joined$terms),
      level = level, overlap = unique(unname(collect(strata, "overlap"))),
      binary = joined$response$kind == "binary", y = collect(samples, "y"),
      time = do.call(rbind, lapply(samples, `[[`, "time")), by = joined$by,
      stratum = if (!is.null(joined$stratum)) factor(rep(names(strata), sizes), names(strata)),
      y_adjusted = unlist(lapply(samples, function(sample) sample$y_residual + mean(sample$y))),
      scores = by_score("scores"), scores_adjusted = by_score("residuals")
    )
  )
}

# A calibrated score has slope 1. The limit leaves room for a prior that shrinks a little too much.
overlap_slope <- 1.3

overlap_note <- function(set, judged, name, sample) {
  gwas_variance <- attr(set, "trait_variance") %||% NA
  if (is.na(gwas_variance) && all(is.na(set[["sd"]]))) {
    return(NULL)
  }
  slope <- lapply(judged$metrics, `[`, judged$metrics$metric == "slope")
  # Through the GWAS's own variance, the slope does not depend on the outcome's units.
  unitless <- judged$linear_slope * sqrt(gwas_variance / stats::var(sample$y_residual))
  views <- rbind(
    if (!is.na(gwas_variance)) unitless,
    if (is.na(gwas_variance) || sample$kind != "quantitative") c(slope$estimate, slope$lower)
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
