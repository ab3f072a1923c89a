# The units in which a GWAS of a disease gives its effects, and the way from each to log odds.

scale_phrases <- c(
  log_odds = "log odds", log_hazard = "log hazards", observed = "the 0/1 units of a linear model",
  standardized = "SDs of the 0/1 outcome", liability = "units of liability"
)

# The `scale`, and the GWAS's `case_share` or NA.
effect_units <- function(scoring, scale, case_share) {
  if (!is.null(case_share)) {
    check_number(case_share, "case_share", function(x) x > 0 && x < 1, "above 0 and below 1")
  }
  share <- case_share %||% (scoring$cases / (scoring$cases + scoring$controls))
  # n se^2 var(genotype) is P (1 - P) for a linear model of 0 and 1, and its inverse for log odds.
  variance <- scoring$trait_variance
  if (is.null(scale)) {
    scale <- infer_scale(scoring$scale, share, variance)
  } else {
    check_string(scale, "scale")
    check_scale(check_choice(scale, "scale", names(scale_phrases)), variance)
  }
  if (is.na(share) && scale %in% c("observed", "standardized")) {
    abort("Effects in ", scale_phrases[[scale]], " need `case_share`, the GWAS's share of cases.")
  }
  # A variance of 4 may be that of an effective sample size, which says nothing of the cases.
  if (is.na(share) && scale == "log_odds" && isTRUE(variance > 4.4)) {
    share <- (1 - sqrt(1 - 4 / variance)) / 2
  }
  list(scale = scale, case_share = share)
}

infer_scale <- function(recorded, share, variance) {
  if (recorded %in% c("log_odds", "log_hazard")) {
    return(check_scale(recorded, variance))
  }
  near <- function(expected) isTRUE(any(abs(log(variance / expected)) < log(1.5)))
  if (!is.na(share)) {
    if (near(share * (1 - share)) || is.na(variance) && recorded %in% "linear") {
      return("observed")
    }
    if (near(c(4, 1 / (share * (1 - share))))) {
      return("log_odds")
    }
  }
  abort(
    "Cannot tell the units of the GWAS's effects",
    if (recorded %in% "linear") ", which are a linear model's and may be of any trait",
    ". If it is of this disease, give `scale`: \"log_odds\" for logistic regression, \"observed\" ",
    "for a linear model of 0 and 1, or \"log_hazard\", \"standardized\" or \"liability\". ",
    "Otherwise give the score's `or_per_sd` or `auc`."
  )
}

# The variance is at most 1/4 for a linear model, and at least 1 for a ratio whatever n counts.
check_scale <- function(scale, variance) {
  ratio <- scale %in% c("log_odds", "log_hazard")
  if (isTRUE(ratio && variance < 0.5 || scale == "observed" && variance > 0.5)) {
    abort(
      "The GWAS's standard errors and sample sizes are too ", if (ratio) "small" else "large",
      " for effects in ", scale_phrases[[scale]], ". Check `scale`, or give the score's ",
      "`or_per_sd` or `auc`."
    )
  }
  scale
}

# Each is the ratio of two rates at which a small effect changes the share of people who are ill.
log_odds_per_unit <- function(units, horizon) {
  prevalence <- horizon$prevalence
  variance <- units$case_share * (1 - units$case_share)
  if (units$scale == "liability" && !horizon$stated) {
    abort("Effects on the liability scale need the `prevalence` that defined it.")
  }
  switch(units$scale,
    log_odds = 1,
    log_hazard = if (is.null(horizon$rates)) -log1p(-prevalence) / prevalence else 1,
    observed = 1 / variance,
    standardized = 1 / sqrt(variance),
    liability = 1 / liability_per_log_odds(prevalence)
  )
}

liability_per_log_odds <- function(prevalence) {
  prevalence * (1 - prevalence) / stats::dnorm(stats::qnorm(prevalence))
}
