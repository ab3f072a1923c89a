# Weights in words, for print(), summary() and the report.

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
  empty <- names(Filter(function(column) all(is.na(utils::head(column, n))), unclass(x)))
  hidden <- if (is_whole) c(empty, setdiff(c(gwas_columns, fit_columns), shown))
  print_head(without_record(x)[setdiff(names(x), hidden)], n, ...)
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
