is_joint <- function(weights) {
  !is.null(weights[["marginal"]]) || isTRUE(attr(weights, "fit", exact = TRUE)$joint)
}

is_per_sd <- function(variants) any(variants[["per_sd"]] %in% TRUE)
