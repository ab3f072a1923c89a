# From scores to log odds, relative to people like the one scored.

# One score: the `scores` as given, their `set`, and what was recorded of their `scoring`, if any.
risk_score <- function(scores) {
  sets <- score_sets(scores, "scores")
  if (length(sets) > 1) abort("A risk comes from one score. Take the rows that have one `name`.")
  if (!is.data.frame(scores) && !inherits(scores, "pgs_fit")) {
    return(risk_score(scores[[1]]))
  }
  if (all_missing(sets[[1]]$score)) abort("Every score is NA.")
  list(scores = scores, set = sets[[1]], scoring = scoring_of_sets(scores, sets)[[1]])
}

# * `standing`: of new_standing().
# * `slopes`: log odds per unit of score: the estimate, and then any values across its interval.
# * `posterior`: whether the score is a posterior mean, whose errors give the interval.
# * `basis`: a sentence on where the slope comes from.
new_effects <- function(standing, slopes, posterior, basis) {
  c(standing, list(slopes = slopes, posterior = posterior, basis = basis))
}

# Each person's `deviation` from the mean score of their `peers`, the `spread` of the peers' scores,
# and the posterior SD, or `error`, of the deviation. `assumed` says that the peers are the GWAS's
# people, whom nobody checked that this person resembles.
new_standing <- function(deviation, spread, error, peers, assumed = FALSE) {
  fill <- function(x) rep_len(x, length(deviation))
  list(
    deviation = deviation + 0, spread = fill(spread), error = fill(error), peers = peers,
    assumed = assumed
  )
}

fitted_effects <- function(score, horizon, scale, case_share, reference, pcs) {
  check_posterior(score)
  units <- effect_units(score$scoring, scale, case_share)
  slope <- log_odds_per_unit(units, horizon)
  standing <- standing_of(score, reference, pcs, may_use_centre = TRUE)
  if (standing$assumed && identical(score$scoring$centered_on, "weights")) {
    # The GWAS's frequencies are those of its cases and controls together, and the mean log odds of
    # cases exceeds that of controls by about its variance.
    excess <- units$case_share - horizon$prevalence
    if (!is.na(excess)) {
      standing$deviation <- standing$deviation + excess * slope * standing$spread^2
    } else if (units$scale != "liability") {
      inform(
        "The GWAS's share of cases is unknown. If it is well above the prevalence, the risks are ",
        "too low: give `case_share`, or score with `reference`."
      )
    }
  }
  explained <- (slope * liability_per_log_odds(horizon$prevalence) * standing$spread)^2
  if (any(explained >= 1, na.rm = TRUE)) {
    abort(
      "As ", scale_phrases[[units$scale]], ", these scores would explain ",
      signif(max(explained, na.rm = TRUE), 2), " times all the variance of the disease's ",
      "liability. Check `scale`, or give the score's `or_per_sd` or `auc`."
    )
  }
  new_effects(standing, slope, TRUE, paste0("The score is in ", scale_phrases[[units$scale]], "."))
}

check_posterior <- function(score) {
  if (inherits(score$scores, "pgs_standardized")) {
    abort("Standardized scores have no units. Pass the scores, or give `or_per_sd` or `auc`.")
  }
  if (all_missing(score$set[["sd"]] %||% NA)) {
    withheld <- stats::na.omit(score$scoring$withheld)
    abort(
      "These scores have no posterior", if (length(withheld) > 0) paste0(" (", withheld, ")"),
      ", so their effect on risk is unknown. Give the score's odds ratio per SD as `or_per_sd`, ",
      "or its `auc`, from its publication or from pgs_evaluate()."
    )
  }
}

published_effects <- function(score, horizon, or_per_sd, auc, level, reference, pcs) {
  if (!is.null(or_per_sd) && !is.null(auc)) abort("Give `or_per_sd` or `auc`, not both.")
  slopes <- if (is.null(auc)) {
    log(check_estimate(or_per_sd, "or_per_sd", function(x) x > 0.05 & x < 20, "from 0.05 to 20"))
  } else {
    auc <- check_estimate(auc, "auc", function(x) x > 0.1 & x < 0.95, "from 0.1 to 0.95")
    vapply(auc, slope_for_auc, 0, horizon$prevalence)
  }
  if (length(slopes) == 3) {
    reach <- (slopes[-1] - slopes[1]) * interval_reach(level) / interval_reach(0.95)
    # Near the mean, risk is highest at a slope between the limits.
    slopes <- slopes[1] + c(0, reach, reach / 2)
  }
  standing <- standing_of(score, reference, pcs, may_use_centre = FALSE)
  standing <- new_standing(standing$deviation / standing$spread, 1, 0, standing$peers)
  new_effects(standing, slopes, FALSE, paste0(
    "The score has ", if (!is.null(auc)) paste0("an AUC of ", signif(auc[1], 3), ", or "),
    "an odds ratio of ", signif(exp(slopes[1]), 3), " per SD."
  ))
}

# A number, or a number and its confidence limits, such as a row of pgs_evaluate().
check_estimate <- function(x, name, valid, must) {
  if (is.data.frame(x)) x <- unlist(as.list(x)[c("estimate", "lower", "upper")])
  if (!is.numeric(x) || !length(x) %in% c(1, 3) || !isTRUE(all(valid(x)))) {
    abort("`", name, "` must be one number ", must, ", or that and its two 95% confidence limits.")
  }
  if (length(x) == 3 && is.unsorted(x[c(2, 1, 3)])) {
    abort("`", name, "` must have the estimate first, and then its lower and its upper limit.")
  }
  unname(x)
}

# Fewer people than this give too rough a mean and SD.
min_peers <- 20

# An Fst above this is more than separates countries of one continent, and shifts the mean score by
# about a seventh of its SD.
other_ancestry_fst <- 0.01

standing_of <- function(score, reference, pcs, may_use_centre) {
  asked <- !is.null(reference) || !is.null(pcs) && !isFALSE(pcs)
  if (inherits(score$scores, "pgs_standardized")) {
    if (asked) abort("The scores are standardized already, so they take no `reference` or `pcs`.")
    return(new_standing(score$set$score, 1, 0, "those that the scores were standardized on"))
  }
  peers <- tryCatch(peer_moments(score$scores, reference, pcs), pgsbayes_no_peers = \(refusal) NULL)
  has_centre <- may_use_centre && !asked && has_fixed_centre(score$scoring)
  if (has_centre && !needs_peers(score$scoring, peers)) {
    return(new_standing(
      score$set$score, score$scoring$predicted_sd, score$set$sd,
      "the population that the GWAS studied", assumed = TRUE
    ))
  }
  if (!is.null(reference)) peers$basis <- "reference"
  standing_among(score, peers, unlike_gwas = has_centre)
}

has_fixed_centre <- function(scoring) {
  isTRUE(scoring$predicted_sd > 0) && scoring$centered_on %in% c("weights", "panel", "freq")
}

needs_peers <- function(scoring, peers) {
  identical(peers$basis, "reference") || isTRUE(peers$axes > 0) ||
    isTRUE(scoring$divergence > other_ancestry_fst)
}

standing_among <- function(score, peers, unlike_gwas) {
  if (!isTRUE(peers$people >= min_peers)) {
    abort(
      if (unlike_gwas) "These people's cohort differs in ancestry from the GWAS. ",
      "At least ", min_peers, " people are needed to compare with. Score with ",
      "`pgs_score(reference = )` and a panel such as 1000 Genomes, or pass the whole cohort."
    )
  }
  moments <- peers$sets[[1]]
  new_standing(
    score$set$score - moments$mean, moments$spread, moments$sd,
    describe_peers(peers$basis, peers$axes, peers$people)
  )
}

describe_peers <- function(basis, axes, people) {
  paste0(
    if (axes > 0) "people of like ancestry among ", "the ", format_count(people), " people of the ",
    if (basis == "reference") "reference group" else "cohort"
  )
}
