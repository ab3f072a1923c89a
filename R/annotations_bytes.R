# Each annotation as one byte a variant.

# Keeps a long vector on disk, and gives a function that reads it back.
shelve <- function(x, scratch) {
  path <- tempfile(tmpdir = scratch)
  tryCatch(writeBin(x, path), warning = function(condition) NULL)
  type <- typeof(x)
  size <- length(x)
  rm(x)
  function() {
    x <- readBin(path, type, size)
    if (length(x) == size) {
      return(x)
    }
    abort("There is no room to read the annotations. Start R with TMPDIR set to a larger disk.")
  }
}

# `bytes()` gives one for each variant, and is NULL for a constant. `counts` tabulates those that
# were given, and the others are `fill`.
new_annotation_column <- function(name, title, bytes = NULL, binary = NA, unit = NA, counts = NULL,
                                  fill = NA) {
  list(
    name = name, title = title, bytes = bytes, binary = binary, unit = unit, counts = counts,
    fill = fill
  )
}

# The `columns` of a set over all `count` variants, and the variants that are `known` in any.
quantise_set <- function(set, count, scratch) {
  known <- FALSE
  columns <- vector("list", length(set$names))
  for (j in seq_along(columns)) {
    x <- set$column(j)
    given <- if (anyNA(x)) !is.na(x) else TRUE
    at <- if (isTRUE(given)) set$at else set$at[given]
    steps <- quantise(if (isTRUE(given)) x else x[given])
    columns[[j]] <- new_annotation_column(set$names[j], set$title)
    if (is.null(steps)) next
    known <- known | given
    counts <- tabulate(steps$step, 255L)
    counts <- c(length(at) - sum(counts), counts)
    fill <- round(stats::weighted.mean(0:255, as.double(counts)))
    bytes <- rep.int(as.raw(fill), count)
    bytes[at] <- as.raw(steps$step)
    columns[[j]] <- new_annotation_column(
      set$names[j], set$title, shelve(bytes, scratch), steps$binary, steps$unit, counts, fill
    )
  }
  intercept <- vapply(columns, function(x) is.null(x$bytes), NA) &
    column_key(set$names) %in% c("base", "intercept")
  list(columns = columns[!intercept], known = set$at[known])
}

# Each value's `step` from 0 to 255, and the `unit` of a step. NULL if the values are all alike.
quantise <- function(x) {
  finite <- if (is.double(x)) x[is.finite(x)] else x
  low <- min(finite, Inf)
  high <- max(finite, -Inf)
  if (low >= high) {
    return(NULL)
  }
  if (length(finite) < length(x)) x <- pmin(pmax(x, low), high)
  if ((is.integer(x) && high - low == 1) || all(x == low | x == high)) {
    return(list(step = 255L * (x == high), unit = (high - low) / 255, binary = TRUE))
  }
  limits <- robust_range(x)
  unit <- (limits[2] - limits[1]) / 255
  step <- as.integer((pmin(pmax(x, limits[1]), limits[2]) - limits[1]) / unit + 0.5)
  list(step = step, unit = unit, binary = FALSE)
}

# The range without outliers. They are counted among the values that differ from the median, since
# many annotations are 0 nearly everywhere.
robust_range <- function(x) {
  middle <- stats::median(evenly(x, 1e5))
  rest <- x[x != middle]
  trimmed <- length(rest) %/% 200
  ends <- c(1 + trimmed, length(rest) - trimmed)
  as.double(range(middle, sort(rest, partial = unique(ends))[ends]))
}

byte_moments <- function(column, known) {
  counts <- as.double(column$counts)
  counts[column$fill + 1] <- counts[column$fill + 1] + known - sum(counts)
  mean <- sum(counts * 0:255) / known
  c(mean = mean, sd = sqrt(sum(counts * (0:255 - mean)^2) / (known - 1)))
}
