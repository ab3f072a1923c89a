# A store gives the `k`th column of a role as it is, or as load_columns() gives numbers. ids() gives
# the first of the role's columns that is not missing.
frame_store <- function(table, roles) {
  column <- function(role, k) table$data[[roles[[role]][k]]]
  numbers <- function(role, k) {
    x <- column(role, k)
    if (holds_numbers(x)) {
      whole <- is.integer(x) && role %in% variant_number_roles
      return(list(values = if (whole) as.integer(x) else as.double(x)))
    }
    list(values = rep(NA_real_, length(x)), odd_rows = seq_along(x), odd_text = as_text(x))
  }
  ids <- function(role) {
    Reduce(function(ids, j) fill_missing(ids, as_text(table$data[[j]])), roles[[role]], NULL)
  }
  list(
    rows = nrow(table$data), complete = TRUE, column = column, numbers = numbers, ids = ids,
    release = function() NULL
  )
}

file_store <- function(table, roles, number_roles, decimal) {
  # Only weights and positions have a use for more than their best column.
  counts <- ifelse(names(roles) %in% c("weight", "pos"), lengths(roles), 1)
  role <- rep(names(roles), counts)
  k <- sequence(counts)
  wanted <- Map(function(role, k) if (role == "id") roles$id else roles[[role]][k], role, k)
  types <- ifelse(role %in% c("id", "packed", "description"), "lazy", "text")
  types[role %in% number_roles] <- "number"
  types[role %in% variant_number_roles] <- "integer"
  # Text comes last, so that the garbage collections on the way need not go through it.
  sorted <- order(types == "text")
  loaded <- load_columns(table, wanted[sorted], types[sorted], decimal)
  names(loaded$columns) <- paste(role, k)[sorted]
  column <- function(role, k = 1) loaded$columns[[paste(role, k)]]
  list(
    rows = loaded$rows, complete = loaded$complete, column = column, numbers = column, ids = column,
    release = function() loaded <<- NULL
  )
}

# Reads the `wanted` columns of the files. Each is one or more of the table's, of which a row gives
# the first that is not missing. Its type is "text", "lazy" for text that seldom recurs, or
# "number": a list of the `values`, and the `odd_rows` and `odd_text` that are no plain numbers.
# "integer" is as "number", with integer values if they all are.
load_columns <- function(table, wanted, types, decimal = ".", missing = missing_words) {
  files <- lapply(table$files, function(file) {
    at <- lapply(wanted, function(columns) same_columns(file, table, columns))
    file$requests <- lapply(at, function(columns) file$fields[columns])
    file$request_keys <- file$format_keys[vapply(at, `[`, 0, 1)]
    file
  })
  cpp_extract_columns(files, types, decimal, missing, workers("Reading"))
}

same_columns <- function(file, table, wanted) {
  if (identical(file$names, table$names)) {
    return(wanted)
  }
  at <- match(column_key(table$names[wanted]), column_key(file$names))
  if (anyNA(at)) {
    abort(
      file$label, " lacks the column ", first_few(table$names[wanted][is.na(at)]), " of ",
      table$label, ". Read files of different layouts one by one."
    )
  }
  at
}
