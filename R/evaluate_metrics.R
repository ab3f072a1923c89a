# One score's metrics, with each person's influence on r2 and the AUC, for paired comparisons.
judge_score <- function(score, residual, study, prevalence, level) {
  if (!varies(residual, score)) {
    abort("A score is the same for everyone, or is fixed by the covariates, so it has no accuracy.")
  }
  r2 <- gained_r2(residual, study, level)
  slope <- linear_slope(residual, study, level)
  auc <- if (study$binary) delong_auc(score, study$y)
  rows <- if (study$binary) {
    binary_metrics(score, study, auc, r2$interval, prevalence, level)
  } else {
    list(r2 = r2$interval, slope = slope, effect_per_sd = slope * stats::sd(score))
  }
  list(metrics = metric_table(rows), r2 = r2, auc = auc, linear_slope = slope[1:2])
}

varies <- function(residual, whole) dot(residual) > 1e-20 * dot(whole)

# sum(x * y), with no vector in between.
dot <- function(x, y = x) drop(crossprod(x, y))

metric_table <- function(rows) {
  values <- do.call(rbind, unname(rows))
  data.frame(
    metric = names(Filter(length, rows)),
    estimate = values[, 1], lower = values[, 2], upper = values[, 3]
  )
}

with_interval <- function(estimate, se, level, df = Inf) {
  unname(estimate + c(0, -1, 1) * stats::qt((1 + level) / 2, df) * se)
}

# The gain in R2 is the square of a semi-partial correlation, whose interval is built first.
gained_r2 <- function(residual, study, level) {
  y <- study$y - mean(study$y)
  lengths <- sqrt(c(dot(residual), dot(y)))
  r <- max(min(dot(residual, study$y_residual) / prod(lengths), 1 - 1e-12), -1 + 1e-12)
  s <- residual / lengths[1]
  influence <- sqrt(length(y) / (study$df - 1)) *
    (s * (study$y_residual / lengths[2] - r / 2 * s) - r / 2 * (y / lengths[2])^2)
  ends <- tanh(with_interval(atanh(r), sqrt(dot(influence)) / (1 - r^2), level, study$df))[-1]
  lower <- if (prod(ends) < 0) 0 else min(ends^2)
  list(estimate = r^2, influence = 2 * r * influence, interval = c(r^2, lower, max(ends^2)))
}

linear_slope <- function(residual, study, level) {
  slope <- dot(residual, study$y_residual) / dot(residual)
  noise <- dot(study$y_residual - slope * residual) / study$df
  with_interval(slope, sqrt(noise / dot(residual)), level, study$df)
}

binary_metrics <- function(score, study, auc, r2, prevalence, level) {
  model <- logistic_effect((score - mean(score)) / stats::sd(score), study, level)
  top <- score > stats::quantile(score, 0.9)
  list(
    auc = pmin(pmax(with_interval(auc$estimate, sqrt(dot(auc$influence)), level), 0), 1),
    auc_gain = if (!is.null(study$baseline_auc)) {
      paired_difference(delong_auc(model$predictor, study$y), study$baseline_auc, level)
    },
    or_per_sd = exp(model$effect),
    or_top_decile = exp(logistic_effect(as.numeric(top), study, level)$effect),
    slope = model$effect / stats::sd(score),
    r2 = r2,
    r2_liability = if (!is.null(prevalence)) liability_r2(r2, prevalence, mean(study$y))
  )
}

# glm.fit() warns of separation in any term. Only the tested term matters, and is checked here.
logistic_fit <- function(design, y) {
  # The AIC is not used, and the logit link gives only valid means. Both take a pass to compute.
  family <- stats::binomial()
  family[c("aic", "validmu")] <- list(function(...) NA, function(mu) TRUE)
  suppressWarnings(stats::glm.fit(design, y, family = family))
}

logistic_effect <- function(x, study, level) {
  fit <- logistic_fit(cbind(study$design, x), study$y)
  effect <- fit$coefficients[[length(fit$coefficients)]]
  se <- 1 / abs(fit$R[fit$rank, fit$rank])
  bounded <- !is.na(effect) && fit$converged && se < 20
  list(
    effect = if (bounded) with_interval(effect, se, level) else rep(NA_real_, 3),
    predictor = fit$linear.predictors
  )
}

# The squares of `influence` add up to DeLong's variance.
delong_auc <- function(score, y) {
  case <- y == 1
  ranks <- data.table::frankv(score, ties.method = "dense")
  # For each of `these` ranks, the share of `those` below it. A tie counts half.
  share_below <- function(these, those) {
    counts <- tabulate(those, max(ranks))
    (cumsum(counts)[these] - counts[these] / 2) / length(those)
  }
  cases <- ranks[case]
  controls <- ranks[!case]
  beaten <- share_below(cases, controls)
  beaten_by <- 1 - share_below(controls, cases)
  deviations <- function(x) (x - mean(x)) / sqrt(length(x) * (length(x) - 1))
  list(estimate = mean(beaten), influence = c(deviations(beaten), deviations(beaten_by)))
}

paired_difference <- function(a, b, level) {
  with_interval(a$estimate - b$estimate, sqrt(dot(a$influence - b$influence)), level)
}

differences <- function(judged, level) {
  first <- judged[[1]]
  tables <- lapply(judged[-1], function(other) {
    metric_table(list(
      r2_difference = paired_difference(other$r2, first$r2, level),
      auc_difference = if (!is.null(first$auc)) paired_difference(other$auc, first$auc, level)
    ))
  })
  stats::setNames(tables, sprintf("%s - %s", names(tables), names(judged)[1]))
}

# The threshold model, for a sample in which a share `sampled` are cases.
liability_r2 <- function(r2, prevalence, sampled) {
  threshold <- stats::qnorm(prevalence, lower.tail = FALSE)
  density <- stats::dnorm(threshold)
  scale <- (prevalence * (1 - prevalence) / density)^2 / (sampled * (1 - sampled))
  shift <- density / prevalence * (sampled - prevalence) / (1 - prevalence)
  pmin(scale * r2 / pmax(1 + scale * shift * (shift - threshold) * r2, 0), 1)
}
