# One score's `metrics` and `deciles`. `paired` has the estimates that can be compared between
# scores, each with every person's influence on it.
judge_score <- function(score, residual, sample, prevalence, level) {
  if (!varies(residual, score)) {
    unjudged(
      "A score is the same for everyone, or is fixed by the covariates, so it has no accuracy."
    )
  }
  slope <- linear_slope(residual, sample, level)
  r2 <- if (is.null(sample$time)) gained_r2(residual, sample, level)
  found <- if (!is.null(sample$time)) {
    survival_metrics(score, sample, level)
  } else if (sample$kind == "binary") {
    binary_metrics(score, sample, r2, prevalence, level)
  } else {
    list(
      rows = list(r2 = r2$interval, slope = slope, effect_per_sd = slope * stats::sd(score)),
      paired = list(r2 = r2)
    )
  }
  list(
    metrics = metric_table(found$rows), deciles = found$deciles, paired = found$paired,
    linear_slope = slope[1:2]
  )
}

varies <- function(residual, whole) dot(residual) > 1e-20 * dot(whole)

# sum(x * y), with no vector in between.
dot <- function(x, y = x) drop(crossprod(x, y))

metric_table <- function(rows) {
  values <- unname(do.call(rbind, unname(rows)))
  list2DF(list(
    metric = names(Filter(length, rows)),
    estimate = values[, 1], lower = values[, 2], upper = values[, 3]
  ))
}

with_interval <- function(estimate, se, level, df = Inf) {
  unname(estimate + c(0, -1, 1) * stats::qt((1 + level) / 2, df) * se)
}

# The gain in R2 is the square of a semi-partial correlation, whose interval is built first.
gained_r2 <- function(residual, sample, level) {
  y <- sample$y - mean(sample$y)
  lengths <- sqrt(c(dot(residual), dot(y)))
  r <- max(min(dot(residual, sample$y_residual) / prod(lengths), 1 - 1e-12), -1 + 1e-12)
  s <- residual / lengths[1]
  influence <- sqrt(length(y) / (sample$df - 1)) *
    (s * (sample$y_residual / lengths[2] - r / 2 * s) - r / 2 * (y / lengths[2])^2)
  ends <- tanh(with_interval(atanh(r), sqrt(dot(influence)) / (1 - r^2), level, sample$df))[-1]
  lower <- if (prod(ends) < 0) 0 else min(ends^2)
  list(estimate = r^2, influence = 2 * r * influence, interval = c(r^2, lower, max(ends^2)))
}

linear_slope <- function(residual, sample, level) {
  slope <- dot(residual, sample$y_residual) / dot(residual)
  noise <- dot(sample$y_residual - slope * residual) / sample$df
  with_interval(slope, sqrt(noise / dot(residual)), level, sample$df)
}

probability_interval <- function(x, level) {
  pmin(pmax(with_interval(x$estimate, sqrt(dot(x$influence)), level), 0), 1)
}

# A row of estimate and limits for each log ratio. A standard error this large means no bound.
bounded_effects <- function(estimate, se, level) {
  effects <- unname(estimate + outer(se, c(0, -1, 1) * interval_reach(level)))
  effects[!(se > 0 & se < 20) %in% TRUE, ] <- NA
  effects
}

in_top_decile <- function(score) as.numeric(score > stats::quantile(score, 0.9))

quantile_groups <- function(score, groups) {
  as.integer(ceiling(groups * data.table::frankv(score) / length(score)))
}

# Each tenth of the score against the middle two. `effects` fits a matrix of indicators.
decile_ratios <- function(score, y, effects) {
  decile <- quantile_groups(score, 10)
  middle <- 5:6
  ratios <- matrix(NA_real_, 10, 3)
  ratios[middle, 1] <- 1
  if (any(y[decile %in% middle] == 1)) {
    ratios[-middle, ] <- exp(effects(outer(decile, (1:10)[-middle], `==`)))
  }
  list2DF(list(
    decile = seq_len(10) + 0L, people = tabulate(decile, 10), cases = tabulate(decile[y == 1], 10),
    estimate = ratios[, 1], lower = ratios[, 2], upper = ratios[, 3]
  ))
}

paired_difference <- function(a, b, level) {
  with_interval(a$estimate - b$estimate, sqrt(dot(a$influence - b$influence)), level)
}

differences <- function(judged, level) {
  tables <- lapply(judged[-1], function(other) {
    rows <- Map(paired_difference, other$paired, judged[[1]]$paired, level)
    metric_table(stats::setNames(rows, paste0(names(rows), "_difference")))
  })
  stats::setNames(tables, sprintf("%s - %s", names(tables), names(judged)[1]))
}
