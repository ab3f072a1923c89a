joint_weights <- function(study, prior, ld, level, ambiguous, people) {
  if (is.logical(ld) && !is.matrix(ld)) abort("`ld` must be genotypes, an LD reference or NULL.")
  if (is_correlation_matrix(ld)) ld <- ld_reference(ld)
  plan <- if (inherits(ld, "pgs_ld")) {
    plan_from_reference(study, ld, ambiguous, flat = identical(prior$tau, Inf))
  } else {
    plan_from_genotypes(study, ld, ambiguous)
  }
  study <- convert_study(plan$study, identical(prior$scale, "standardized"))
  check_fit_memory(study, prior, plan, people)
  result <- if (is_normal(prior) && identical(prior$tau, 0)) {
    fixed_at_zero(study, prior)
  } else if (is_normal(prior) && !is.null(plan$exact)) {
    fit_exact(study, prior, plan)
  } else {
    fit_by_batches(study, prior, plan)
  }
  columns <- result$columns
  reach <- interval_reach(level) * columns$post_sd
  columns <- append(
    columns, list(lower = columns$weight - reach, upper = columns$weight + reach), 3
  )
  if (!is.null(result$draws)) attr(result$draws, "weight") <- columns$weight[order(columns$draw)]
  new_weights(result$study, columns, c(result$fit, joint = TRUE), result$draws)
}

# -1 where the LD counts the other allele.
ld_signs <- function(study, rows) 1 - 2 * study$match$swapped[rows]

# Each person's SD comes from this many draws. Small jobs can afford more.
draw_count <- function(variants) 100L * as.integer(min(max(20000 %/% variants, 1), 4))

fixed_at_zero <- function(study, prior) {
  numbers <- study_numbers(study)
  result <- fit_normal(prior, numbers, 0.95)
  columns <- c(
    result$columns[c("kappa", "weight", "post_sd", "prob_positive")],
    list(marginal = result$columns$weight, draw = seq_along(numbers$rows))
  )
  list(
    study = study, columns = columns, fit = result$fit,
    draws = matrix(raw(1), 2, length(numbers$rows))
  )
}
