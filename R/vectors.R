# At most `wanted` of `x`, at even steps.
evenly <- function(x, wanted) {
  if (length(x) <= wanted) x else x[ceiling((seq_len(wanted) - 0.5) * length(x) / wanted)]
}

# Steps of the golden ratio follow no period that a file's order of people might have.
scattered <- function(x, wanted) {
  if (length(x) <= wanted) x else x[sort(order((seq_along(x) * 0.618033988749895) %% 1)[1:wanted])]
}

# For each row, the first of the vectors that is not NA there. NULL if all of them are NULL.
first_known <- function(...) {
  known <- Filter(Negate(is.null), list(...))
  if (length(known) > 0) data.table::fcoalesce(known)
}

# Replaces the missing values of `x` by those of `more`, which is evaluated only if there are any.
fill_missing <- function(x, more) {
  if (is.null(x)) {
    return(more)
  }
  gaps <- which_na(x)
  if (length(gaps) > 0 && !is.null(more)) x[gaps] <- more[gaps]
  x
}

# replace() copies `x` even for no rows.
replace_rows <- function(x, rows, values) if (length(rows) > 0) replace(x, rows, values) else x

fill_with_mean <- function(x) if (anyNA(x)) replace(x, is.na(x), mean(x, na.rm = TRUE)) else x

# The field `name` of each of the `parts`, end to end.
collect <- function(parts, name) unlist(lapply(parts, `[[`, name))
