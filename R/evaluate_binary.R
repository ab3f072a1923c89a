# Cases and controls, by logistic regression.

binary_metrics <- function(score, sample, r2, prevalence, level) {
  z <- (score - mean(score)) / stats::sd(score)
  model <- logistic_fit(cbind(sample$design, z), sample$y)
  per_sd <- logistic_effects(model, 1, level)[1, ]
  effects <- function(x, start = NULL) {
    logistic_effects(logistic_fit(cbind(sample$design, x), sample$y, start), NCOL(x), level)
  }
  auc <- delong_auc(score, sample$y)
  list(
    rows = list(
      auc = probability_interval(auc, level),
      auc_gain = if (ncol(sample$design) > 1) auc_gain(model, z, per_sd, sample, level),
      or_per_sd = exp(per_sd),
      or_top_decile = exp(effects(in_top_decile(score))[1, ]),
      slope = per_sd / stats::sd(score),
      r2 = r2$interval,
      r2_nagelkerke = nagelkerke_gain(model, sample, level),
      r2_liability = if (!is.null(prevalence)) liability_r2(r2$interval, prevalence, mean(sample$y))
    ),
    paired = list(r2 = r2, auc = auc),
    deciles = decile_ratios(score, sample$y, function(x) effects(x, model$linear.predictors))
  )
}

# The covariates' own model: its `predictor`, its `auc` and each person's `log_likelihood`.
baseline_model <- function(design, y) {
  adjusted <- ncol(design) > 1
  predictor <- if (adjusted) logistic_fit(design, y)$linear.predictors else stats::qlogis(mean(y))
  list(
    predictor = predictor, auc = if (adjusted) delong_auc(predictor, y),
    log_likelihood = log_likelihoods(predictor, y)
  )
}

log_likelihoods <- function(predictor, y) stats::plogis((2 * y - 1) * predictor, log.p = TRUE)

# glm.fit() warns of separation in any term. Only the tested terms matter, and are checked.
# A `start` near the fitted log odds saves steps.
logistic_fit <- function(design, y, start = NULL) {
  # The AIC is not used, and the logit link gives only valid means. Both take a pass to compute.
  family <- stats::binomial()
  family[c("aic", "validmu")] <- list(function(...) NA, function(mu) TRUE)
  suppressWarnings(stats::glm.fit(design, y, etastart = start, family = family))
}

# The last `count` log odds ratios of a fit, with their limits.
logistic_effects <- function(fit, count, level) {
  fitted <- seq_len(fit$rank)
  se <- rep(NA_real_, length(fit$coefficients))
  if (fit$converged) se[fit$qr$pivot[fitted]] <- sqrt(diag(chol2inv(fit$R, fit$rank)))
  bounded_effects(utils::tail(fit$coefficients, count), utils::tail(se, count), level)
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

# The Mann-Whitney AUC of a predictor, from its `rank` as a share, among people who are each a case
# with probability `risk`. Their `weight` adds up to 1.
expected_auc <- function(rank, risk, weight = 1 / length(risk)) {
  share <- sum(weight * risk)
  0.5 + sum(weight * risk * (rank - 0.5)) / (share * (1 - share))
}

# Each person's middle rank, as a share.
rank_shares <- function(x) (data.table::frankv(x) - 0.5) / length(x)

# DeLong's interval takes the gain to be linear in the score's effect, but near no effect it is
# quadratic. So both limits are moved by the curvature of the gain that the model expects, over the
# effect's own interval. As no effect means no gain, the interval holds 0 whenever that one does.
auc_gain <- function(model, z, effect, sample, level) {
  auc <- delong_auc(model$linear.predictors, sample$y)
  gain <- paired_difference(auc, sample$baseline$auc, level)
  if (anyNA(effect)) {
    return(gain)
  }
  people <- scattered(seq_along(z), 20000)
  # How the predictor moves with the effect, when the covariates' effects are fitted anew.
  root <- sqrt(model$weights[people])
  direction <- stats::.lm.fit(root * sample$design[people, ], root * z[people])$residuals / root
  baseline <- rank_shares(sample$baseline$predictor[people])
  expected <- vapply(effect - effect[1], function(change) {
    predictor <- model$linear.predictors[people] + change * direction
    risk <- stats::plogis(predictor)
    expected_auc(rank_shares(predictor), risk) - expected_auc(baseline, risk)
  }, 0)
  limits <- gain[-1] + mean(expected[-1]) - expected[1]
  c(gain[1], range(limits, gain[1], if (prod(effect[-1]) <= 0) 0))
}

# The gain rises with the likelihood ratio statistic, whose signed root is nearly normal.
nagelkerke_gain <- function(model, sample, level) {
  gains <- log_likelihoods(model$linear.predictors, sample$y) - sample$baseline$log_likelihood
  root <- sqrt(max(2 * sum(gains), 0))
  se <- if (root > 1e-3) sqrt(dot(gains - mean(gains))) / root else 1
  statistic <- pmax(with_interval(root, se, level), 0)^2
  share <- mean(sample$y)
  likelihood <- function(log_likelihood) exp(2 * mean(log_likelihood))
  null <- likelihood(share * log(share) + (1 - share) * log1p(-share))
  baseline <- likelihood(sample$baseline$log_likelihood)
  pmin(-expm1(-statistic / length(gains)) * null / baseline / (1 - null), 1)
}

# The threshold model, for a sample in which a share `sampled` are cases.
liability_r2 <- function(r2, prevalence, sampled) {
  threshold <- stats::qnorm(prevalence, lower.tail = FALSE)
  density <- stats::dnorm(threshold)
  scale <- (prevalence * (1 - prevalence) / density)^2 / (sampled * (1 - sampled))
  shift <- density / prevalence * (sampled - prevalence) / (1 - prevalence)
  pmin(scale * r2 / pmax(1 + scale * shift * (shift - threshold) * r2, 0), 1)
}
