# What a fit records lies in the attributes of its weights. A table that is made from them keeps it
# if all its rows are theirs, and otherwise loses it.

record_of <- function(weights) {
  attributes(weights)[setdiff(names(attributes(weights)), c("names", "row.names"))]
}

set_record <- function(table, record) {
  attributes(table)[names(record)] <- record
  table
}

without_record <- function(table) list2DF(unclass(table)[names(table)], nrow(table))

with_record <- function(table, weights, own_rows = all(table[["weight"]] %in% fitted)) {
  fitted <- c(weights[["weight"]], attr(attr(weights, "draws", exact = TRUE), "weight"))
  keeps <- all(c("effect_allele", "weight") %in% names(table)) && own_rows
  if (keeps) set_record(table, record_of(weights)) else without_record(table)
}

#' @export
`[.pgs_weights` <- function(x, ...) {
  result <- NextMethod()
  if (is.data.frame(result)) result <- with_record(result, x, own_rows = TRUE)
  # In any file, the SDs of joint weights must not pass for independent ones, and this column tells
  # them apart. But dplyr refuses a column that it did not ask for.
  has_sds <- inherits(result, "pgs_weights") && !is.null(result[["post_sd"]])
  caller <- environmentName(topenv(parent.frame()))
  if (has_sds && is.null(result[["marginal"]]) && caller != "dplyr") {
    result$marginal <- x[["marginal"]][match(result$weight, x$weight)]
  }
  result
}

#' @export
merge.pgs_weights <- function(x, y, ...) with_record(NextMethod(), x)

#' @export
transform.pgs_weights <- function(`_data`, ...) { # nolint: object_name_linter.
  with_record(NextMethod(), `_data`)
}

#' @export
cbind.pgs_weights <- function(...) {
  with_record(cbind.data.frame(...), Find(\(part) inherits(part, "pgs_weights"), list(...)))
}

#' @exportS3Method dplyr::dplyr_reconstruct
dplyr_reconstruct.pgs_weights <- function(data, template) { # nolint: object_name_linter.
  with_record(data, template)
}

# Keeps what all the parts' records agree on.
#' @export
rbind.pgs_weights <- function(...) {
  joined <- without_record(rbind.data.frame(...))
  parts <- unname(Filter(is.data.frame, list(...)))
  if (nrow(joined) != sum(vapply(parts, nrow, 0L))) {
    return(joined)
  }
  parts <- Filter(nrow, parts)
  agreed <- function(a, b) a[vapply(names(a), function(name) identical(a[[name]], b[[name]]), NA)]
  record <- Reduce(agreed, lapply(parts, record_of))
  joined <- set_record(joined, record)
  if (is.null(record[["draws"]]) && length(parts) > 1) join_draws(joined, parts) else joined
}

# The errors of separate fits, as of each chromosome, are independent, so their draws can stand side
# by side. A fit that has no weights of an ancestry's own gives it the first's.
join_draws <- function(joined, parts) {
  fits <- lapply(parts, ancestries_of)
  counts <- vapply(fits, function(fit) NROW(fit[[1]]$draws), 0L)
  if (any(counts == 0)) {
    return(joined)
  }
  join <- function(name) {
    own <- lapply(fits, function(fit) fit[[name]] %||% fit[[1]])
    draws <- Map(function(one, part) {
      one$draws[rep_len(seq_len(nrow(one$draws)), max(counts)), part$draw, drop = FALSE]
    }, own, parts)
    all <- function(field) collect(own, field)
    draws <- structure(do.call(cbind, draws), weight = all("weight"))
    new_ancestry(all("weight"), all("post_sd"), all("marginal"), all("freq"), draws)
  }
  others <- unique(unlist(lapply(fits, function(fit) names(fit)[-1])))
  joined$draw <- seq_len(nrow(joined))
  attr(joined, "draws") <- join(1)$draws
  attr(joined, "ancestries") <- if (length(others) > 0) sapply(others, join, simplify = FALSE)
  joined
}
