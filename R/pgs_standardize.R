#' Scores as z values and percentiles
#'
#' Says where each score, and its interval, lies among the scores of the cohort or of a reference
#' group.
#'
#' @section Ancestry:
#' Allele frequencies shift the mean and the spread of a score between ancestries, whatever the
#' trait does. With principal components, the mean is a linear and the variance a log-linear
#' function of them, fitted in the reference group. Each person is then compared with people of
#' like ancestry. This does not make the score equally accurate for everyone.
#'
#' Given a result of [pgs()] and no `pcs`, the function looks in its genotypes for up to ten axes
#' of genome-wide structure and adjusts for those. An axis counts only if, found in one half of the
#' genome, it also explains variance throughout the other. So nothing is taken from the scores of a
#' homogeneous cohort, or for a region of strong LD. Large families count as structure. Against
#' other people's scores there is no default adjustment: pass `pcs`.
#'
#' @section Intervals:
#' The interval and `prob_above` concern the person's true genetic value, placed on the scale of
#' the reference group's scores. True values spread more widely than their estimates, so on average
#' `prob_above` exceeds the share of scores above the cut. Score with `center = TRUE`, as [pgs()]
#' does: an uncentred score's interval includes doubt about the mean, which does not affect ranks.
#'
#' @param scores A result of [pgs()] or [pgs_score()], or any data frame with `id` and `score`.
#' @param reference The group to compare with: by default the cohort itself; or the IDs of some of
#'   its people, such as the controls; or other people's scores from the same weights, either
#'   uncentred or centred with the same `freq`.
#' @param pcs A result of [ancestry_pcs()], a data frame of `id` and numeric columns, or a matrix
#'   with a row for each person; `FALSE` for no adjustment. It must cover the reference group too,
#'   as `ancestry_pcs(genotypes, reference)` does.
#' @param above The percentile, from 1 to below 100, that `prob_above` refers to.
#' @return A data frame with the rows of `scores`: `id`, `score`, `z`, `z_lower`, `z_upper`,
#'   `percentile`, `percentile_lower`, `percentile_upper`, and `prob_above`, the posterior
#'   probability of lying above the percentile `above`. Percentiles run from 0 to 100 and are ranks
#'   in the reference group, so they assume no normal distribution.
#' @examples
#' set.seed(1)
#' scores <- data.frame(id = paste0("p", 1:200), score = rnorm(200), sd = runif(200, 0.2, 0.6))
#' pgs_standardize(scores, above = 95)
#' pgs_standardize(scores, reference = scores$id[1:100])
#' @export
pgs_standardize <- function(scores, reference = NULL, pcs = NULL, above = 90) {
  check_given()
  check_number(above, "above", function(x) x >= 1 && x < 100, "a percentile from 1 to below 100")
  if (inherits(scores, "pgs_standardized")) abort("`scores` is already standardized.")
  sets <- score_sets(scores, "scores")
  groups <- reference_groups(reference, sets, scores)
  if (is.null(pcs) && inherits(scores, "pgs_fit") && !is.list(reference)) {
    pcs <- fit_structure(scores)
  }
  pcs <- pcs_table(pcs, sets[[1]]$id)
  tables <- Map(standardize_set, sets, groups, list(pcs), above)
  if (isFALSE(is_centred(scores)) && !all(is.na(tables[[1]]$z_lower))) {
    inform("Uncentred scores have wider intervals than ranks need. Score with `center = TRUE`.")
  }
  structure(
    if (is_one_score(sets)) tables[[1]] else stack_named(tables),
    class = c("pgs_standardized", "data.frame"),
    standardization = list(
      above = above, pcs = max(length(pcs) - 1, 0), level = scoring_field(scores, "level"),
      reference = sum(!is.na(groups[[1]]$score)), own = is.null(reference)
    )
  )
}

pcs_table <- function(pcs, ids) {
  if (is.null(pcs) || isFALSE(pcs)) {
    return(NULL)
  }
  if (is.matrix(pcs)) {
    if (is.null(rownames(pcs)) && nrow(pcs) != length(ids)) {
      abort("A matrix of `pcs` needs IDs as row names, or one row for each person in `scores`.")
    }
    pcs <- data.frame(id = rownames(pcs) %||% ids, unname(pcs))
  }
  if (!is.data.frame(pcs)) abort("`pcs` must be a data frame or a matrix, or FALSE.")
  table <- list2DF(id_and_values(pcs, ids, "pcs"))
  if (!all(vapply(table[-1], is.numeric, NA))) {
    abort("`pcs` must have an ID column and numbers only.")
  }
  if (ncol(table) > 1) structure(table, reference = attr(pcs, "reference"))
}

pcs_of <- function(people, pcs, whose) {
  if (is.null(pcs)) {
    return(matrix(0, nrow(people), 0))
  }
  values <- as.matrix(pcs[-1])[match_people(people$id, pcs$id, "pcs"), , drop = FALSE]
  absent <- people$id[!is.finite(rowSums(values))]
  if (length(absent) > 0) {
    abort(
      "`pcs` has no values for ", count_of(length(absent), "person", "people"), " in `", whose,
      "`: ", first_few(absent), "."
    )
  }
  values
}

standardize_set <- function(set, group, pcs, above) {
  panel_pcs <- if (isTRUE(attr(group, "apart"))) attr(pcs, "reference")[names(pcs)]
  group <- group[is.finite(group$score), ]
  own_pcs <- pcs_of(set, pcs, "scores")
  group_pcs <- pcs_of(group, panel_pcs %||% pcs, "reference")
  # A score that is NA for everyone stays so, and does not stop the others.
  moments <- if (all(is.na(set$score))) {
    function(pcs) list(mean = NA_real_, sd = NA_real_)
  } else {
    fit_moments(group$score, group_pcs)
  }
  z_of <- function(score, at) (score - at$mean) / at$sd
  ranked <- sort(z_of(group$score, moments(group_pcs)))
  at <- moments(own_pcs)
  z <- lapply(with_bounds(set)[c("score", "lower", "upper")], z_of, at)
  cut <- stats::quantile(ranked, above / 100, names = FALSE, type = 5)
  data.frame(
    id = set$id, score = set$score, z = z$score, z_lower = z$lower, z_upper = z$upper,
    percentile = percentile_in(z$score, ranked), percentile_lower = percentile_in(z$lower, ranked),
    percentile_upper = percentile_in(z$upper, ranked),
    prob_above = stats::pnorm(cut, z$score, (set[["sd"]] %||% NA) / at$sd, lower.tail = FALSE)
  )
}

with_bounds <- function(set) {
  half_width <- interval_reach(0.95) * (set[["sd"]] %||% NA)
  set$lower <- set[["lower"]] %||% (set$score - half_width)
  set$upper <- set[["upper"]] %||% (set$score + half_width)
  set
}

# Ties share their middle rank. The margin keeps rounding from splitting them.
percentile_in <- function(z, ranked) {
  50 * (findInterval(z - 1e-12, ranked) + findInterval(z + 1e-12, ranked)) / length(ranked)
}

# A function from principal components to the mean and SD of scores there.
fit_moments <- function(score, pcs) {
  needed <- max(2, 5 * ncol(pcs) + 5 * (ncol(pcs) > 0))
  if (length(score) < needed) {
    abort(
      "Standardizing needs at least ", needed, " people to compare with, not ", length(score),
      ". Pass a larger group's scores as `reference =`", if (ncol(pcs) > 0) ", or fewer `pcs`", "."
    )
  }
  center <- colMeans(pcs)
  spread <- apply(pcs, 2, stats::sd)
  design_of <- function(pcs) cbind(1, scale(pcs, center, spread)[, spread > 0, drop = FALSE])
  design <- design_of(pcs)
  fit <- stats::lm.fit(design, score)
  if (!varies(fit$residuals, score)) {
    abort("The scores to compare with do not vary, so there is no scale for z values.")
  }
  means <- replace(fit$coefficients, is.na(fit$coefficients), 0)
  log_variances <- fit_log_variance(fit$residuals, design)
  fitted <- drop(design %*% log_variances)
  unit <- stats::sd(fit$residuals / exp(fitted / 2))
  function(pcs) {
    design <- design_of(pcs)
    # An exponential is not to be extrapolated.
    log_variance <- pmin(pmax(drop(design %*% log_variances), min(fitted)), max(fitted))
    list(mean = drop(design %*% means), sd = unit * exp(log_variance / 2))
  }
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

#' @export
print.pgs_standardized <- function(x, ...) {
  about <- attr(x, "standardization")
  if (is.null(about) || ncol(x) != 9 + !is.null(x[["name"]])) {
    return(NextMethod())
  }
  writeLines(strwrap(paste0(
    "Scores ", describe_standardization(about), ". prob_above is the probability of lying above ",
    "percentile ", about$above, "."
  )))
  shown <- utils::head(x, 10)
  span <- function(name, format) {
    lower <- shown[[paste0(name, "_lower")]]
    upper <- shown[[paste0(name, "_upper")]]
    interval <- sprintf(paste0(" (", format, " to ", format, ")"), lower, upper)
    paste0(sprintf(format, shown[[name]]), ifelse(is.na(lower), "", interval))
  }
  table <- data.frame(
    as.list(shown)[intersect(c("name", "id"), names(x))],
    score = format(shown$score, digits = 2), z = span("z", "%5.2f"),
    percentile = span("percentile", "%5.1f"), prob_above = round(shown$prob_above, 3)
  )
  print(table, row.names = FALSE)
  if (nrow(x) > 10) writeLines(paste("... and", count_of(nrow(x) - 10, "more row")))
  invisible(x)
}

describe_standardization <- function(about) {
  paste0(
    "ranked among ", count_of(about$reference, "person", "people"),
    if (!about$own) " of a reference group",
    if (about$pcs > 0) paste(", adjusted for", count_of(about$pcs, "axis", "axes"), "of ancestry")
  )
}
