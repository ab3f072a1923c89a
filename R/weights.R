# `columns` has the posterior of the study's rows that are in play, in input order.
new_weights <- function(study, columns, fit, draws = NULL) {
  carried <- c(variant_columns, "ref_allele", "beta", "se", "n", "freq", "maf", "log_p", "per_sd")
  table <- .subset(study$table, intersect(carried, names(study$table)))
  rows <- which(study$status == "used")
  if (length(rows) < length(study$status)) table <- lapply(table, `[`, rows)
  weights <- list2DF(c(table, columns))
  reader_notes <- setdiff(
    names(attributes(study$table)), c("names", "row.names", "class", "variant_log")
  )
  attributes(weights)[reader_notes] <- attributes(study$table)[reader_notes]
  attr(weights, "fit") <- c(
    fit, z_threshold = study$z_threshold, freq_reversed = study$freq_reversed
  )
  attr(weights, "draws") <- draws
  class(weights) <- c("pgs_weights", "data.frame")
  with_log(weights, new_log(study$table, study$status, study$skipped))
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

#' @export
`[.pgs_weights` <- function(x, ...) {
  result <- NextMethod()
  if (!is.data.frame(result)) {
    return(result)
  }
  if (!all(c("effect_allele", "weight") %in% names(result))) {
    return(list2DF(unclass(result)[names(result)], nrow(result)))
  }
  kept <- setdiff(names(attributes(x)), c("names", "row.names"))
  attributes(result)[kept] <- attributes(x)[kept]
  result
}

#' @export
coef.pgs_weights <- function(object, ...) attr(object, "fit")$coefficients

describe_fit <- function(weights) {
  fit <- attr(weights, "fit")
  model <- if (fit$prior == "threshold") "hard threshold" else paste(fit$prior, "prior")
  paste0(
    if (fit$joint) "Joint" else "Independent", " weights for ", count_of(nrow(weights), "variant"),
    "; ", model, if (fit$estimated) " (estimated)", ": ", describe_parameters(fit)
  )
}

describe_parameters <- function(fit) {
  values <- toString(paste(names(fit$coefficients), "=", signif(fit$coefficients, 3)))
  unit <- if (fit$alpha == 0) " per allele" else " per standardized genotype"
  paste0(values, if (fit$prior == "normal") unit)
}

#' @export
print.pgs_weights <- function(x, n = 10, ...) {
  if (!is.null(attr(x, "fit"))) cat(strwrap(describe_fit(x), exdent = 2), sep = "\n")
  shown <- c("id", "effect_allele", "beta", "se", "kappa", "weight", "post_sd")
  known <- names(Filter(function(column) !all(is.na(utils::head(column, n))), unclass(x)))
  if (!"id" %in% known) shown <- c("chr", "pos", shown)
  print_head(list2DF(.subset(x, intersect(shown, known)), nrow(x)), n, ...)
  invisible(x)
}

#' @export
summary.pgs_weights <- function(object, ...) {
  columns <- .subset(
    object, intersect(c("beta", "se", "kappa", "weight", "post_sd"), names(object))
  )
  structure(class = "summary_pgs_weights", list(
    fit = describe_fit(object),
    variants = summarise_statuses("Fitted", variant_log(object)$status),
    quantiles = t(vapply(columns, stats::quantile, numeric(5), na.rm = TRUE))
  ))
}

#' @export
print.summary_pgs_weights <- function(x, ...) {
  cat(strwrap(c(x$fit, x$variants), exdent = 2), sep = "\n")
  print(signif(x$quantiles, 3))
  invisible(x)
}
