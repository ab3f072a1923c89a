# What is known of a fit, as attr(weights, "fit").
# * `prior`, its kind; `coefficients`; whether they were `estimated`; its `alpha` and `components`.
# * `joint`: whether it allows for LD. Then `centre` says whose frequencies the weights hold, and
#   `withheld` why they can give no interval, if so.
# * `studies`, `correlations`, `enrichment`: the tables of summary(), for a sampled fit.
# * `z_threshold`, `freq_reversed`: of the first study. `options`: those that scoring takes over.
new_fit <- function(prior, coefficients, estimated = FALSE, alpha = 0, components = NULL) {
  list(
    format = 2L, prior = prior, coefficients = coefficients, estimated = estimated, alpha = alpha,
    components = components, joint = FALSE, centre = NULL, withheld = NULL, studies = NULL,
    correlations = NULL, enrichment = NULL, z_threshold = 0, freq_reversed = FALSE, options = NULL
  )
}

# `columns` has a row for each fitted variant. `draws` has a column for each, which the column
# `draw` names, and their means as its attribute "weight". `ancestries` has the `draws`, `post_sd`,
# `marginal` and `freq` of each ancestry after the first, in the order of those columns.
new_posterior <- function(columns, fit, draws = NULL, ancestries = NULL) {
  list(columns = as.list(columns), fit = fit, draws = draws, ancestries = ancestries)
}

# What weights take over from their GWAS, and then what a fit may add.
gwas_columns <- c(
  variant_columns, "ref_allele", "alt_chr", "alt_pos", "alt_reversed", "beta", "se", "n", "freq",
  "maf", "log_p", "per_sd"
)
fit_columns <- c("lower", "upper", "prob_positive", "inclusion", "marginal", "draw", "study_freq")

carried_columns <- function(table, rows) {
  lapply(.subset(table, intersect(gwas_columns, names(table))), `[`, rows)
}

new_weights <- function(studies, posterior, table = NULL) {
  first <- studies[[1]]
  table <- table %||% carried_columns(first$table, which(first$status == "used"))
  table[names(posterior$columns)] <- posterior$columns
  weights <- list2DF(table)
  reader_notes <- setdiff(
    names(attributes(first$table)), c("names", "row.names", "class", "variant_log")
  )
  attributes(weights)[reader_notes] <- attributes(first$table)[reader_notes]
  fit <- posterior$fit
  fit[c("z_threshold", "freq_reversed")] <- first[c("z_threshold", "freq_reversed")]
  attr(weights, "fit") <- fit
  attr(weights, "draws") <- posterior$draws
  attr(weights, "ancestries") <- posterior$ancestries
  class(weights) <- c("pgs_weights", "data.frame")
  logs <- lapply(studies, function(study) new_log(study$table, study$status, study$skipped))
  with_log(weights, if (length(logs) == 1) logs[[1]] else logs)
}

# The draws and each row's column in them, or two NULLs. The index is a column of the table, so it
# follows the rows however they are subset or sorted. Draws of other weights are refused.
posterior_draws <- function(weights) {
  draws <- attr(weights, "draws", exact = TRUE)
  index <- weights[["draw"]]
  fits <- is.raw(draws) && is.integer(index) && !anyNA(index) &&
    all(index >= 1 & index <= ncol(draws)) &&
    identical(attr(draws, "weight")[index], weights[["weight"]])
  if (fits) list(draws, index) else list(NULL, NULL)
}

# A variant that the first study lacks has another's estimate, which may be in other units.
first_study_rows <- function(weights) {
  studies <- attr(weights, "fit")$studies
  if (NROW(studies) < 2 || is.null(weights[["draw"]])) {
    return(weights)
  }
  own <- weights$draw <= studies$variants[1]
  if (!any(own)) abort("None of these variants is in the first GWAS, whose estimates this needs.")
  weights[own, ]
}

#' @export
coef.pgs_weights <- function(object, ...) attr(object, "fit")$coefficients

study_logs <- function(weights) {
  log <- attr(weights, "variant_log", exact = TRUE)
  if (inherits(log, "pgs_log")) list(log) else log
}

describe_logs <- function(logs) {
  lines <- vapply(logs, function(log) summarise_statuses("Fitted", log$status), "")
  if (length(logs) > 1) paste0(names(logs), ": ", lines) else lines
}

describe_fit <- function(weights) {
  fit <- attr(weights, "fit")
  kind <- if (is_joint(weights)) "Joint" else "Independent"
  paste0(
    kind, " weights for ", count_of(nrow(weights), "variant"),
    if (NROW(fit$studies) > 1) paste0(", from ", toString(fit$studies$study)),
    if (is.null(fit)) ", from separate fits" else paste0("; ", describe_prior(fit, weights))
  )
}

describe_prior <- function(fit, weights) {
  shown <- prior_parameters(fit)
  unit <- if (fit$alpha == 0) " per allele" else " per standardized genotype"
  paste0(
    if (fit$prior == "threshold") "hard threshold" else paste(fit$prior, "prior"),
    if (!is.null(fit$enrichment)) paste(" with", count_of(nrow(fit$enrichment), "annotation")),
    if (fit$estimated) " (estimated)", ": ",
    toString(paste(names(shown), "=", signif(shown, 3))), if (fit$prior == "normal") unit,
    if ("heritability" %in% names(shown)) heritability_scale(attr(weights, "trait"))
  )
}

# What coef() gives before the enrichments and the correlations.
prior_parameters <- function(fit) {
  others <- NROW(fit$enrichment) + max(NROW(fit$studies) - 1, 0)
  c(stats::na.omit(utils::head(fit$coefficients, length(fit$coefficients) - others)))
}

# The counts of cases and controls become an effective `n`, which is that of a balanced sample.
heritability_scale <- function(trait) {
  counted <- isTRUE(trait$cases > 0)
  if (!counted && !isTRUE(trait$scale %in% c("log_odds", "log_hazard"))) {
    return(" (of the trait as it was measured)")
  }
  paste0(
    " (of case status on the observed scale, not of liability, in a sample ",
    if (counted) "of half cases)" else "like the GWAS's, or of half cases if n is effective)"
  )
}

# A whole table is too wide for a console, so the columns that few need are hidden.
#' @export
print.pgs_weights <- function(x, n = 10, ...) {
  cat(strwrap(describe_fit(x), exdent = 2), sep = "\n")
  shown <- c("id", "effect_allele", "beta", "se", "kappa", "weight", "post_sd")
  if (all(is.na(utils::head(x[["id"]], n)))) shown <- c("chr", "pos", shown)
  is_whole <- all(c(variant_columns, "beta", "se") %in% names(x))
  hidden <- if (is_whole) setdiff(c(gwas_columns, fit_columns), shown)
  empty <- names(Filter(function(column) all(is.na(utils::head(column, n))), unclass(x)))
  print_head(list2DF(.subset(x, setdiff(names(x), c(hidden, empty))), nrow(x)), n, ...)
  invisible(x)
}

#' @export
summary.pgs_weights <- function(object, ...) {
  columns <- .subset(
    object, intersect(c("beta", "se", "kappa", "weight", "post_sd"), names(object))
  )
  fit <- attr(object, "fit")
  structure(class = "summary_pgs_weights", list(
    fit = describe_fit(object), variants = describe_logs(lapply(study_logs(object), expand_log)),
    quantiles = t(vapply(columns, stats::quantile, numeric(5), na.rm = TRUE)),
    studies = fit$studies, correlations = fit$correlations, enrichment = fit$enrichment
  ))
}

#' @export
print.summary_pgs_weights <- function(x, ...) {
  cat(strwrap(c(x$fit, x$variants), exdent = 2), sep = "\n")
  print(signif(x$quantiles, 3))
  show <- function(title, table, ...) {
    cat("\n", title, "\n", sep = "")
    print(table, digits = 2, ...)
  }
  if (!is.null(x$correlations)) {
    columns <- c("study", "variants", "n", "heritability", "z_variance", "reliability")
    show("Studies", x$studies[columns], row.names = FALSE)
    show("Correlations of effects", round(x$correlations$effects, 2))
    errors <- round(x$correlations$errors, 2)
    if (any(errors[upper.tri(errors)] != 0)) show("Correlations of errors", errors)
  }
  if (!is.null(x$enrichment)) {
    strongest <- utils::head(order(-abs(log(x$enrichment$enrichment))), 10)
    table <- x$enrichment[strongest, c("annotation", "enrichment", "lower", "upper")]
    show("Strongest enrichments, with 95% intervals", table, row.names = FALSE)
  }
  invisible(x)
}
