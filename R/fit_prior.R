# A kind of prior is a class with these methods, in a file of its own:
# * `independent_posterior()`: a new_posterior() of a study whose variants are independent;
# * `closed_form()`: the same under LD, or NULL if it must be sampled;
# * `joint_prior()`: what the sampler takes, from new_joint_prior();
# * `joint_fit()`: a new_fit() from what the sampler learned;
# * `format()`.
# `numbers` are from study_numbers(), `spread` from effect_spread(), and `sampled` from
# cpp_sample_joint(). The fit itself reads only a prior's `tau`, `scale` and `annotations`, if any.
independent_posterior <- function(prior, numbers, level) UseMethod("independent_posterior")
closed_form <- function(prior, study, envelope) UseMethod("closed_form")
joint_prior <- function(prior, evidence, spread, variants) UseMethod("joint_prior")
joint_fit <- function(prior, model, sampled, spread, studies) UseMethod("joint_fit")

#' @export
closed_form.pgs_prior <- function(prior, study, envelope) NULL

#' @export
print.pgs_prior <- function(x, ...) {
  cat(format(x), "\n", sep = "")
  invisible(x)
}

# The prior of src/model/prior.h, with a normal prior on each of its parameters, whose SD is 0 for
# one that is fixed. An effect of 1 there is `unit` in the first study's own terms.
# * `sizes`, and the `odds` of each against no effect; NULL odds for no point mass.
# * `alpha`, `log_sd`: the mean and SD of alpha, and of the log of a factor on all effects.
new_joint_prior <- function(spread, unit, sizes, alpha, odds = NULL, learn_odds = FALSE,
                            log_sd = c(0, 0), annotations = NULL) {
  patterns <- if (is.null(odds)) 2^length(spread$se) - 1 else effect_patterns(spread$related)
  intercepts <- rep(log((odds %||% 1) / length(patterns)), length(patterns))
  parameters <- rbind(
    cbind(intercepts, if (learn_odds) Inf else 0), alpha, log_sd,
    factor_prior(spread$related),
    if (!is.null(annotations)) cbind(0 * annotations$step, 1),
    deparse.level = 0
  )
  own <- spread$se * sqrt(spread$signal)
  list(
    units = unname(unit * own / own[1]), sizes = sizes, patterns = patterns,
    learn_odds = learn_odds, point_mass = !is.null(odds),
    annotations = annotations, mean = unname(parameters[, 1]), sd = unname(parameters[, 2]),
    pseudo_count = (seq_len(nrow(parameters)) <= length(intercepts)) * size_count / length(patterns)
  )
}

# Each size of effect has this pseudo-count of variants, which keeps its share above zero.
size_count <- 0.1

# The sets of studies, as bits, in which a variant may have effects: all; the trait's own; and each
# related trait, alone or with those.
effect_patterns <- function(related) {
  bits <- 2^(seq_along(related) - 1)
  own <- sum(bits[!related])
  unique(c(sum(bits), own, bits[related], own + bits[related]))
}

# The rows of L after the first. Studies of one trait start from a correlation of 0.9, and others
# from none. Their effects are in units in which they have about the same spread.
factor_prior <- function(related) {
  rows <- lapply(seq_along(related)[-1], function(s) {
    correlation <- if (related[s]) 0 else 0.9
    cbind(c(correlation, numeric(s - 2), log(1 - correlation^2) / 2), 1)
  })
  do.call(rbind, rows)
}

# The sampler's `parameters` by name.
learned_prior <- function(model, parameters) {
  studies <- length(model$units)
  counts <- c(length(model$patterns) * length(model$sizes), 1, studies * (studies + 1) / 2)
  part <- split(parameters, rep(1:4, c(counts, length(parameters) - sum(counts))))
  factor <- diag(studies)
  factor[upper.tri(factor, diag = TRUE)] <- part[[3]]
  diag(factor) <- exp(diag(factor))
  list(
    odds = matrix(exp(part[[1]]), length(model$sizes)), alpha = part[[2]],
    covariance = crossprod(factor), coefficients = part[["4"]]
  )
}

# Over all variants, those with an effect in only some studies included.
effect_correlations <- function(model, parameters) {
  learned <- learned_prior(model, parameters)
  has <- outer(model$patterns, seq_along(model$units) - 1, function(bits, s) bits %/% 2^s %% 2)
  stats::cov2cor(learned$covariance * crossprod(has * colSums(learned$odds * model$sizes), has))
}

# The prior SDs per allele in the first study, at 2f(1 - f) = 1.
learned_sd <- function(model, learned, spread) {
  variance <- model$sizes * learned$covariance[1, 1] * exp(-learned$alpha * spread$typical)
  model$units[1] * sqrt(variance)
}
