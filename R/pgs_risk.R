#' Absolute risk of a disease
#'
#' Turns scores into each person's chance of a disease, with a credible interval. Give the disease's
#' `prevalence`, or its `incidence` by age for the risk from one age to another.
#'
#' @section From a fit:
#' Scores from [pgs()] or [pgs_weights()] are posterior means in the GWAS's units, so they need no
#' further tuning. The GWAS's file usually says which units those are. Where it does not, or they
#' may be those of a quantitative trait, say so with `scale`:
#'
#' | `scale` | the GWAS | log odds per unit |
#' | --- | --- | --- |
#' | `"log_odds"` | logistic regression | 1 |
#' | `"log_hazard"` | Cox regression | -log(1 - K) / K |
#' | `"observed"` | a linear model of 0 and 1, as in BOLT-LMM | 1 / (P (1 - P)) |
#' | `"standardized"` | effects made from z and n | 1 / sqrt(P (1 - P)) |
#' | `"liability"` | effects on a liability of variance 1 | dnorm(qnorm(K)) / (K (1 - K)) |
#'
#' K is the prevalence, and P the GWAS's `case_share`, which is 0.5 if n was the effective size.
#' People are taken to be ill when a normal liability passes a threshold. `risk` is the posterior
#' mean of the risk that the fitted variants give, and the interval holds that risk with probability
#' `level`. It says nothing of other variants, family history or way of life.
#'
#' @section From a published score:
#' Published weights have no posterior and are seldom calibrated. Give the score's `or_per_sd` or
#' its `auc`, as measured in people like these and outside the GWAS; either overrides a fit's own
#' calibration too. An AUC must be that of the score alone, without age or sex. Risk is then
#' logistic in the standardized score. There is an interval only if you give the estimate's own, and
#' it shows the doubt in that estimate alone.
#'
#' @section Whom a person is compared with:
#' The prevalence is taken to be the mean risk among people of the person's own ancestry, because a
#' difference in mean score between ancestries is no evidence of a difference in risk. Where
#' prevalence differs between groups, call the function for each. Those people are, in this order:
#'
#' 1. `reference`, or the panel of `pgs_score(reference = )`, as in [pgs_standardize()].
#' 2. The cohort, if it has several ancestries or another than the GWAS's, or the scores have no
#'    fixed centre. If it is rich in cases, give the controls' IDs as `reference`.
#' 3. The population of the GWAS, through the fit's fixed centre and less the GWAS's excess of
#'    cases. This serves one person alone, or a batch of patients, **if they have its ancestry**.
#'
#' @section Risk by age:
#' `incidence` and `mortality` are tables of `age`, where each band starts, and `rate`. Bands may
#' also be labels such as "40-44" and "85+". One table with the columns `age`, `incidence` and
#' `mortality` serves as both. Use the rates for the people's sex and country.
#'
#' The result is the chance that someone who is alive and free of the disease at `from` gets it
#' before `to`, allowing for death from other causes. The score multiplies the hazard at every age,
#' by its odds ratio, and the population's incidence stays that of the table.
#'
#' @param scores A result of [pgs()], one score from [pgs_score()], or a data frame with `id`,
#'   `score` and perhaps its posterior `sd`. With `or_per_sd` or `auc`, also a result of
#'   [pgs_standardize()].
#' @param prevalence The share of people who have the disease, or who get it in the time that the
#'   risk is to cover.
#' @param or_per_sd,auc The score's odds ratio per standard deviation, or its AUC: one number, or
#'   the estimate and its two 95% confidence limits.
#' @param scale The units of the GWAS's effects, if its file does not settle them.
#' @param case_share The share of the GWAS's people who were cases, if its file does not give it.
#' @param incidence,mortality Rates by age of the disease, among people who do not have it, and of
#'   death from other causes: data frames or paths. `mortality = 0` ignores those deaths.
#' @param per The person-years that the rates refer to, such as `1e5`.
#' @param from,to Ages in whole years: one for everyone, or one for each row of `scores`.
#' @param reference,pcs As in [pgs_standardize()].
#' @param level The probability that the interval holds.
#' @return A data frame with the rows of `scores`: `id`, `risk`, `lower` and `upper`.
#'   [plot()][plot.pgs_risk] draws it, and [pgs_report()] explains it to one person.
#' @seealso `vignette("risk")`
#' @examples
#' study <- function(file) system.file("extdata", file, package = "pgsbayes")
#' scores <- pgs_score(study("score.txt"), study("cohort.bed"))
#' pgs_risk(scores, prevalence = 0.06, or_per_sd = c(1.8, 1.6, 2.0))
#'
#' rates <- data.frame(
#'   age = c(40, 50, 60, 70), incidence = c(100, 250, 500, 900), mortality = c(200, 400, 1000, 2800)
#' )
#' pgs_risk(scores, auc = 0.66, incidence = rates, per = 1e5, from = 50, to = 80)
#' @export
pgs_risk <- function(scores, prevalence = NULL, or_per_sd = NULL, auc = NULL, scale = NULL,
                     case_share = NULL, incidence = NULL, mortality = NULL, per = 1, from = NULL,
                     to = NULL, reference = NULL, pcs = NULL, level = 0.95) {
  check_given()
  check_level(level)
  score <- risk_score(scores)
  horizon <- risk_horizon(prevalence, incidence, mortality, per, from, to, nrow(score$set))
  effects <- if (is.null(or_per_sd) && is.null(auc)) {
    fitted_effects(score, horizon, scale, case_share, reference, pcs)
  } else if (is.null(scale) && is.null(case_share)) {
    published_effects(score, horizon, or_per_sd, auc, level, reference, pcs)
  } else {
    abort("`or_per_sd` or `auc` sets the score's effect, so `scale` and `case_share` have no use.")
  }
  structure(
    list2DF(c(list(id = data.table::copy(score$set$id)), risk_table(effects, horizon, level))),
    class = c("pgs_risk", "data.frame"),
    risk = list(
      id = data.table::copy(score$set$id), effects = effects, horizon = horizon, level = level
    )
  )
}

# What the risk is of: having a disease of this `prevalence`, or with `rates`, getting it between
# each person's ages `from` and `to`. Then a `prevalence` that is not `stated` is only typical.
risk_horizon <- function(prevalence, incidence, mortality, per, from, to, people) {
  if (!is.null(prevalence)) prevalence <- check_prevalence(prevalence)
  if (is.null(incidence)) {
    if (!is.null(mortality) || !is.null(from) || !is.null(to)) {
      abort("A risk by age needs `incidence`, a table of the disease's rates by age.")
    }
    if (is.null(prevalence)) abort("`prevalence` is needed, or else `incidence` by age.")
    return(list(prevalence = prevalence, stated = TRUE, rates = NULL, from = NULL, to = NULL))
  }
  rates <- yearly_rates(incidence, mortality, per)
  ages <- check_ages(from, to, rates, people)
  typical <- mean(-expm1(-cumsum(rates$incidence[rates$age < 85 | rates$age == rates$age[1]])))
  list(
    prevalence = prevalence %||% max(typical, 1e-6), stated = !is.null(prevalence), rates = rates,
    from = ages$from, to = ages$to
  )
}

#' @export
print.pgs_risk <- function(x, n = 10, ...) {
  about <- attr(x, "risk")
  if (is.null(about) || !all(c("id", "risk", "lower", "upper") %in% names(x))) {
    return(NextMethod())
  }
  bounded <- !all(is.na(x$lower))
  writeLines(strwrap(paste0(
    describe_horizon(about$horizon),
    if (bounded) {
      kind <- if (about$effects$posterior) " credible" else " confidence"
      paste0(", with ", format_percent(about$level), kind, " intervals")
    },
    ". ", about$effects$basis, " Compared with ", about$effects$peers,
    if (about$effects$assumed) "; for people of another ancestry, score with `reference`", "."
  )))
  shown <- list2DF(lapply(utils::head(x, n), identity))
  columns <- c("risk", "lower", "upper")
  shown[columns] <- lapply(shown[columns], format_risk)
  print(shown[setdiff(names(shown), if (!bounded) columns[-1])], row.names = FALSE, ...)
  if (nrow(x) > n) writeLines(paste("... and", count_of(nrow(x) - n, "more row")))
  invisible(x)
}

# Two digits are all that a risk deserves.
format_risk <- function(risk) {
  text <- paste0(formatC(signif(100 * risk, 2), 2, format = "fg", flag = "#"), "%")
  text <- sub(".%", "%", text, fixed = TRUE)
  ifelse(is.na(risk), "NA", ifelse(risk < 1e-5, "<0.001%", ifelse(risk > 0.99, ">99%", text)))
}

describe_horizon <- function(horizon) {
  if (is.null(horizon$rates)) {
    return(paste("Risk of a disease whose prevalence is", format_percent(horizon$prevalence)))
  }
  age <- function(x) if (all(x == x[1])) paste("age", x[1]) else "each person's own age"
  alike <- all(horizon$from == horizon$from[1] & horizon$to == horizon$to[1])
  paste0(
    "Risk from ", age(horizon$from), " to ", age(horizon$to),
    if (all(horizon$rates$mortality == 0)) " if nobody died of other causes",
    if (alike) paste0(" (on average ", format_risk(average_risk(horizon, 1)), ")")
  )
}
