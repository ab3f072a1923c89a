# From log odds relative to a person's peers to a risk, such that the peers' mean risk is right.

# A list of `risk`, `lower` and `upper`.
risk_table <- function(effects, horizon, level) {
  at_slope <- function(slope) {
    person <- list(
      mean = slope * effects$deviation, spread = abs(slope) * effects$spread,
      error = abs(slope) * effects$error
    )
    if (!is.null(horizon$rates)) {
      risk_by_age(person, horizon, interval_reach(level))
    } else if (effects$posterior) {
      liability_risk(person, horizon$prevalence, interval_reach(level))
    } else {
      list(risk = stats::plogis(logistic_intercept(slope, horizon$prevalence) + person$mean))
    }
  }
  tables <- lapply(effects$slopes, at_slope)
  if (effects$posterior) {
    return(tables[[1]])
  }
  risks <- lapply(tables, `[[`, "risk")
  limit <- function(end) if (length(risks) > 1) do.call(end, risks) else NA * risks[[1]]
  list(risk = risks[[1]], lower = limit(pmin), upper = limit(pmax))
}

# The threshold model. The mean risk allows for all that the score leaves of the liability, and the
# risk at a given genetic value for what that value leaves.
liability_risk <- function(person, prevalence, reach) {
  person <- lapply(person, `*`, liability_per_log_odds(prevalence))
  margin <- person$mean + stats::qnorm(prevalence)
  unexplained <- 1 - person$spread^2
  environment_sd <- sqrt(pmax(unexplained - person$error^2, 0))
  risk <- stats::pnorm(margin / sqrt(unexplained))
  # Far in a tail, a skewed posterior's mean can lie outside its central interval.
  list(
    risk = risk, lower = pmin(stats::pnorm((margin - reach * person$error) / environment_sd), risk),
    upper = pmax(stats::pnorm((margin + reach * person$error) / environment_sd), risk)
  )
}

# Even steps integrate a smooth function against the normal density almost exactly.
normal_nodes <- function(step, reach = 8) {
  z <- seq(-reach, reach, step)
  list(z = z, weight = stats::dnorm(z) / sum(stats::dnorm(z)))
}

logistic_intercept <- function(slope, prevalence) {
  nodes <- normal_nodes(0.05)
  excess <- function(intercept) {
    log(sum(nodes$weight * stats::plogis(intercept + slope * nodes$z)) / prevalence)
  }
  stats::uniroot(excess, stats::qlogis(prevalence) + c(-1, 1), extendInt = "upX", tol = 1e-10)$root
}

# The log odds per SD at which a normal score has this AUC.
slope_for_auc <- function(auc, prevalence) {
  nodes <- normal_nodes(0.05)
  excess <- function(slope) {
    risk <- stats::plogis(logistic_intercept(slope, prevalence) + slope * nodes$z)
    expected_auc(stats::pnorm(nodes$z), risk, nodes$weight) - auc
  }
  stats::uniroot(excess, c(-1, 1), extendInt = "upX", tol = 1e-9)$root
}

# Proportional hazards. People of the same ages share a curve from log hazard ratio to risk, if the
# true ratios among their peers have the same SD to two decimals.
risk_by_age <- function(person, horizon, reach) {
  true_spread <- round(sqrt(person$spread^2 + person$error^2), 2)
  known <- which(is.finite(person$mean + true_spread))
  result <- matrix(NA_real_, length(person$mean), 3)
  for (alike in split(known, match(true_spread[known], unique(true_spread[known])))) {
    baseline <- baseline_hazards(horizon$rates$incidence, true_spread[alike[1]])
    for (rows in split(alike, as.integer(1000 * horizon$from[alike] + horizon$to[alike]))) {
      result[rows, ] <- posterior_risk(
        person$mean[rows], person$error[rows], reach,
        hazard_span(baseline, horizon$rates, horizon$from[rows[1]], horizon$to[rows[1]])
      )
    }
  }
  list(risk = result[, 1], lower = result[, 2], upper = result[, 3])
}

# Each year's hazard at a log ratio of 0, such that those who are still well fall ill at the rate
# `incidence`. People at high risk leave first, so it rises against that rate with age.
baseline_hazards <- function(incidence, true_spread) {
  nodes <- normal_nodes(0.25)
  ratio <- exp(true_spread * nodes$z)
  wanted <- cumsum(incidence)
  cumulative <- 0 * wanted
  # -log(survival) is concave in the cumulative hazard, so Newton's steps rise to the root.
  for (step in 1:200) {
    well <- exp(-outer(cumulative, ratio))
    survival <- drop(well %*% nodes$weight)
    gap <- wanted + log(survival)
    if (all(gap < 1e-13 + 1e-10 * wanted)) break
    cumulative <- cumulative + gap * survival / drop(well %*% (nodes$weight * ratio))
  }
  pmax(diff(c(0, cumulative)), 0)
}

# The baseline hazard accumulated `before` an age, and the yearly `hazard` and `mortality` after.
hazard_span <- function(baseline, rates, from, to) {
  years <- rates$age >= from & rates$age < to
  list(
    before = sum(baseline[rates$age < from]), hazard = baseline[years],
    mortality = rates$mortality[years]
  )
}

span_risk <- function(log_ratio, span) {
  risk <- 0 * log_ratio
  for (year in rev(seq_along(span$hazard))) {
    hazard <- span$hazard[year] * exp(log_ratio)
    leaving <- pmax(hazard + span$mortality[year], 1e-300)
    risk <- -expm1(-leaving) * hazard / leaving + exp(-leaving) * risk
  }
  risk
}

# A matrix of mean risk and limits. To have stayed well so far is evidence of a lower ratio.
posterior_risk <- function(mean, error, reach, span) {
  nodes <- normal_nodes(0.5, if (any(error > 0)) 6 else 0)
  ratios <- mean + outer(error, nodes$z)
  risk_at <- function(x) span_risk(x, span)
  if (length(ratios) > 2000) {
    grid <- seq(min(ratios) - 1, max(ratios) + 1, length.out = 500)
    risk_at <- stats::splinefun(grid, span_risk(grid, span))
  }
  evidence <- span$before * exp(ratios)
  weight <- exp(evidence[, 1] - evidence) * rep(nodes$weight, each = length(mean))
  weight <- weight / rowSums(weight)
  centre <- rowSums(weight * ratios)
  half_width <- reach * sqrt(rowSums(weight * (ratios - centre)^2))
  risk <- rowSums(weight * risk_at(c(ratios)))
  lower <- pmin(risk_at(centre - half_width), risk)
  upper <- pmax(risk_at(centre + half_width), risk)
  pmin(pmax(cbind(risk, lower, upper), 0), 1)
}

# The risk of someone of whom nothing is known but the ages in this `row` of the horizon.
average_risk <- function(horizon, row) {
  rates <- horizon$rates
  if (is.null(rates)) {
    return(horizon$prevalence)
  }
  span_risk(0, hazard_span(rates$incidence, rates, horizon$from[row], horizon$to[row]))
}
