# One score's metrics, with each person's influence on r2 and the AUC, for paired comparisons.
judge_score <- function(score, study, prevalence, level) {
  residual <- qr.resid(study$qr, score)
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
  list(
    metrics = metric_table(rows), r2 = r2, auc = auc, residual = residual, linear_slope = slope[1:2]
  )
}

varies <- function(residual, whole) sum(residual^2) > 1e-20 * sum(whole^2)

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
  spread <- function(x) sqrt(mean(x^2))
  y <- study$y - mean(study$y)
  s <- residual / spread(residual)
  product <- s * study$y_residual / spread(y)
  r <- max(min(mean(product), 1 - 1e-12), -1 + 1e-12)
  influence <- (product - r / 2 * (s^2 + (y / spread(y))^2)) / sqrt(length(y) * (study$df - 1))
  ends <- tanh(with_interval(atanh(r), sqrt(sum(influence^2)) / (1 - r^2), level, study$df))[-1]
  lower <- if (prod(ends) < 0) 0 else min(ends^2)
  list(estimate = r^2, influence = 2 * r * influence, interval = c(r^2, lower, max(ends^2)))
}

linear_slope <- function(residual, study, level) {
  slope <- sum(residual * study$y_residual) / sum(residual^2)
  noise <- sum((study$y_residual - slope * residual)^2) / study$df
  with_interval(slope, sqrt(noise / sum(residual^2)), level, study$df)
}

binary_metrics <- function(score, study, auc, r2, prevalence, level) {
  model <- logistic_effect((score - mean(score)) / stats::sd(score), study, level)
  top <- score > stats::quantile(score, 0.9)
  list(
    auc = pmin(pmax(with_interval(auc$estimate, sqrt(sum(auc$influence^2)), level), 0), 1),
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
  suppressWarnings(stats::glm.fit(design, y, family = stats::binomial()))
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
  ranks <- data.table::frank(score)
  beaten <- (ranks[case] - data.table::frank(score[case])) / sum(!case)
  beaten_by <- 1 - (ranks[!case] - data.table::frank(score[!case])) / sum(case)
  deviations <- function(x) (x - mean(x)) / sqrt(length(x) * (length(x) - 1))
  list(estimate = mean(beaten), influence = c(deviations(beaten), deviations(beaten_by)))
}

paired_difference <- function(a, b, level) {
  with_interval(a$estimate - b$estimate, sqrt(sum((a$influence - b$influence)^2)), level)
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
