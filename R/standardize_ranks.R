# Where people lie in a group.

# The columns of pgs_standardize() and of peer_moments(); without `above`, only the latter.
place_people <- function(people, group, comparison, level, above) {
  pcs <- pcs_of(people$id, comparison$pcs, "scores")
  group_pcs <- pcs_of(group$id, comparison$group_pcs, "reference")
  # A score that is NA for everyone stays so, and does not stop the others.
  moments <- if (all(is.na(people$score))) no_moments else fit_moments(group$score, group_pcs)
  ours <- lapply(moments(pcs), replace, people$id %in% comparison$strangers, NA)
  theirs <- moments(group_pcs)
  shrink <- sqrt(group$individual_share)
  sd <- shrink * posterior_sds(people)
  # From here on, values are in SDs of the scores of people like each one.
  errors <- fit_errors(shrink * group$sd / theirs$sd, group_pcs, sd / ours$sd)
  true_spread <- errors$true_spread(pcs)
  columns <- list(
    id = people$id, score = people$score, mean = ours$mean, spread = ours$sd, sd = sd,
    true_spread = true_spread * ours$sd
  )
  if (is.null(above)) {
    return(columns)
  }
  z <- (people$score - ours$mean) / ours$sd
  group_z <- (group$score - theirs$mean) / theirs$sd
  reach <- interval_reach(if (is.na(level)) 0.95 else level) * posterior_sds(people)
  bound <- function(given, side) {
    z + shrink * (if (is.null(given)) side * reach else given - people$score) / ours$sd
  }
  z_lower <- bound(people[["lower"]], -1)
  z_upper <- bound(people[["upper"]], 1)
  percentile <- percentile_in(z, sort(group_z))
  truths <- if (!all(is.na(sd))) true_values(group_z, errors$sd, errors$true_spread(group_pcs))
  cut <- stats::quantile(as.double(truths), above / 100, names = FALSE, type = 5)
  # A weak score's rank can lie beyond the interval for the true rank, which then reaches to it.
  c(columns, list(
    z = z, z_lower = z_lower, z_upper = z_upper, percentile = percentile,
    percentile_lower = pmin(percentile_in(z_lower / true_spread, truths), percentile),
    percentile_upper = pmax(percentile_in(z_upper / true_spread, truths), percentile),
    prob_above = stats::pnorm(cut * true_spread, z, sd / ours$sd, lower.tail = FALSE)
  ))
}

# The group's posterior `sd`s, and a function from axes to the SD of true values there: their
# variance is that of the scores, which is 1, plus the mean posterior variance. A group with no SDs
# is taken to be known as well as the people who are compared with it.
fit_errors <- function(sd, pcs, own_sd) {
  variance <- fill_with_mean(sd^2)
  if (anyNA(variance)) variance[] <- mean(own_sd^2, na.rm = TRUE)
  if (length(variance) == 0 || anyNA(variance)) {
    return(list(sd = sd, true_spread = function(pcs) rep(NA_real_, nrow(pcs))))
  }
  slopes <- regress(variance, cbind(1, pcs))$coefficients
  limits <- range(variance)
  expected <- function(pcs) pmin(pmax(drop(cbind(1, pcs) %*% slopes), limits[1]), limits[2])
  list(sd = sqrt(variance), true_spread = function(pcs) sqrt(1 + expected(pcs)))
}

# A sorted sample of the group's true values, each in units of the `spread` of its like. The errors
# are normal quantiles in steps of the golden ratio, which need no seed and fill the range evenly.
true_values <- function(z, sd, spread, size = 20000) {
  rows <- rep(order(z, sd), each = ceiling(size / length(z)))
  errors <- stats::qnorm((seq_along(rows) * 0.618033988749895) %% 1)
  sort((z[rows] + sd[rows] * errors) / spread[rows])
}

# Ties share their middle rank. The margin keeps rounding from splitting them.
percentile_in <- function(z, ranked) {
  if (length(ranked) == 0) {
    return(rep(NA_real_, length(z)))
  }
  50 * (findInterval(z - 1e-12, ranked) + findInterval(z + 1e-12, ranked)) / length(ranked)
}

no_moments <- function(pcs) list(mean = rep(NA_real_, nrow(pcs)), sd = rep(NA_real_, nrow(pcs)))

regress <- function(y, design) {
  fit <- stats::lm.fit(design, y)
  list(
    coefficients = replace(fit$coefficients, is.na(fit$coefficients), 0), residuals = fit$residuals
  )
}

# A function from axes to the mean and SD of scores there.
fit_moments <- function(score, pcs) {
  needed <- max(2, 5 * ncol(pcs) + 5 * (ncol(pcs) > 0))
  if (length(score) < needed) {
    abort(
      "Standardizing needs at least ", needed, " people to compare with, not ", length(score),
      ". Score with a panel, `pgs_score(reference = )`, or pass a larger group's scores as ",
      "`reference =`", if (ncol(pcs) > 0) ", or fewer `pcs`", ".",
      class = "pgsbayes_no_peers"
    )
  }
  center <- colMeans(pcs)
  spread <- apply(pcs, 2, stats::sd)
  design_of <- function(pcs) {
    if (ncol(pcs) > 0) pcs <- scale(pcs, center, spread)[, spread > 0, drop = FALSE]
    cbind(rep(1, nrow(pcs)), pcs)
  }
  design <- design_of(pcs)
  fit <- fit_mean(score, design)
  if (!varies(fit$residuals, score)) {
    abort("The scores to compare with do not vary, so there is no scale for z values.")
  }
  log_variances <- if (ncol(design) > 1) fit_log_variance(fit$residuals, design) else 0
  fitted <- drop(design %*% log_variances)
  unit <- stats::sd(fit$residuals / exp(fitted / 2))
  function(pcs) {
    design <- design_of(pcs)
    # An exponential is not to be extrapolated.
    log_variance <- pmin(pmax(drop(design %*% log_variances), min(fitted)), max(fitted))
    list(mean = fit$mean_at(design), sd = unit * exp(log_variance / 2))
  }
}

# The mean is linear in true ancestry. Axes measure that with noise, which flattens the slope within
# a population but not between two, so squares are added where Akaike's criterion asks for them.
fit_mean <- function(score, design) {
  limits <- apply(design, 2, range)
  curved <- function(design) {
    within <- t(pmin(pmax(t(design), limits[1, ]), limits[2, ]))
    cbind(design, within[, -1, drop = FALSE]^2)
  }
  terms <- list(identity, if (ncol(design) > 1 && length(score) >= 100 * ncol(design)) curved)
  fits <- lapply(Filter(Negate(is.null), terms), function(terms) {
    fit <- regress(score, terms(design))
    list(
      mean_at = function(design) drop(terms(design) %*% fit$coefficients),
      residuals = fit$residuals,
      criterion = length(score) * log(sum(fit$residuals^2)) + 2 * length(fit$coefficients)
    )
  })
  fits[[which.min(collect(fits, "criterion"))]]
}

# Maximum likelihood for normal residuals. The floor keeps a lone outlier, whom the mean fits
# exactly, from getting no variance at all.
fit_log_variance <- function(residuals, design) {
  squares <- residuals^2 / mean(residuals^2) + 0.01
  loss <- function(b) {
    log_variance <- drop(design %*% b)
    mean(log_variance + squares * exp(-log_variance))
  }
  gradient <- function(b) drop(crossprod(design, 1 - squares * exp(-design %*% b))) / nrow(design)
  stats::optim(numeric(ncol(design)), loss, gradient, method = "BFGS")$par
}
