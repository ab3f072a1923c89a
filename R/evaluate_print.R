#' @export
print.pgs_evaluation <- function(x, ...) {
  about <- attr(x, "evaluation")
  if (is.null(about) || is.null(x[["metric"]])) {
    return(NextMethod())
  }
  writeLines(strwrap(describe_evaluation(x)))
  # Metrics differ too much in size to share a number of decimals.
  shown <- lapply(x, function(column) if (is.double(column)) format_estimate(column) else column)
  if (any(is_unadjusted(x))) shown[[" "]] <- ifelse(is_unadjusted(x), "not adjusted", "")
  print_head(list2DF(shown), if (is.null(about$stratum)) 20 else 40, row.names = FALSE)
  deciles <- attr(x, "deciles")
  if (!is.null(deciles)) {
    writeLines(paste(ratio_name(about), "ratios by decile are in attr(x, \"deciles\")."))
  }
  writeLines(strwrap(about$overlap))
  invisible(x)
}

# Whether each row leaves out covariates that the other rows allow for.
is_unadjusted <- function(x) {
  alone <- c("auc", "auc_difference", "c_index", "c_index_difference")
  length(attr(x, "evaluation")$covariates) > 0 & x$metric %in% alone
}

ratio_name <- function(about) if (is.null(about$time)) "Odds" else "Hazard"

describe_evaluation <- function(x) {
  about <- attr(x, "evaluation")
  paste0(
    "Accuracy for ", about$outcome, " in ", count_of(length(about$y), "person", "people"),
    if (about$binary) paste0(" (", count_of(sum(about$y), "case"), ", coded ", about$case, ")"),
    if (!is.null(about$time)) paste0(" (", count_of(sum(about$y), "event"), ")"),
    if (!is.null(about$stratum)) paste0(", by ", paste(about$by, collapse = " and ")),
    if (length(about$covariates) > 0) {
      paste0(", adjusted for ", first_few(about$covariates, 6))
    } else {
      ", not adjusted for any covariate"
    },
    ", with ", format_percent(about$level), " confidence intervals."
  )
}
