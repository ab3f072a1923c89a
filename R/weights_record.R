# What a fit records lies in the attributes of its weights. A table that is made from them keeps it
# if all its rows are theirs, and otherwise loses it.

record_of <- function(weights) {
  attributes(weights)[setdiff(names(attributes(weights)), c("names", "row.names"))]
}

without_record <- function(table) list2DF(unclass(table)[names(table)], nrow(table))

with_record <- function(table, weights,
                        own_rows = all(table[["weight"]] %in% weights[["weight"]])) {
  if (!all(c("effect_allele", "weight") %in% names(table)) || !own_rows) {
    return(without_record(table))
  }
  attributes(table)[names(record_of(weights))] <- record_of(weights)
  table
}

#' @export
`[.pgs_weights` <- function(x, ...) {
  result <- NextMethod()
  if (!is.data.frame(result)) {
    return(result)
  }
  result <- with_record(result, x, own_rows = TRUE)
  # Wherever they go, the SDs of joint weights must not pass for independent ones. This column is
  # what tells them apart.
  if (all(c("weight", "post_sd") %in% names(result)) && is.null(result[["marginal"]])) {
    result$marginal <- x[["marginal"]][match(result$weight, x$weight)]
  }
  result
}

#' @export
merge.pgs_weights <- function(x, y, ...) with_record(merge(without_record(x), y, ...), x)

#' @exportS3Method dplyr::dplyr_reconstruct
dplyr_reconstruct.pgs_weights <- function(data, template) { # nolint: object_name_linter.
  with_record(data, template)
}

#' @export
rbind.pgs_weights <- function(...) {
  parts <- list(...)
  tables <- vapply(parts, is.data.frame, NA)
  joined <- do.call(rbind.data.frame, replace(parts, tables, lapply(parts[tables], without_record)))
  parts <- parts[tables]
  same <- vapply(parts, function(part) identical(record_of(part), record_of(parts[[1]])), NA)
  if (nrow(joined) != sum(vapply(parts, nrow, 0L))) {
    return(joined)
  }
  if (all(same)) with_record(joined, parts[[1]], own_rows = TRUE) else join_draws(joined, parts)
}

# Separate fits, as of each chromosome, have no one prior or log. Their errors are independent, so
# their draws can stand side by side.
join_draws <- function(joined, parts) {
  draws <- lapply(parts, posterior_draws)
  counts <- vapply(draws, function(part) NROW(part[[1]]), 0L)
  if (any(counts == 0)) {
    return(joined)
  }
  kept <- lapply(draws, function(part) {
    part[[1]][rep_len(seq_len(nrow(part[[1]])), max(counts)), part[[2]], drop = FALSE]
  })
  joined$draw <- seq_len(nrow(joined))
  attr(joined, "draws") <- structure(do.call(cbind, kept), weight = joined$weight + 0)
  joined
}
