# A store gives a table's columns by number: `column()` as they are, and `spelled()` as text.

frame_store <- function(table) {
  column <- function(j) table$data[[j]]
  list(
    rows = nrow(table$data), complete = TRUE, column = column, spelled = column,
    release = function() NULL
  )
}

# The `first` columns are read together, and any other if it is asked for. All but the `numbers`
# are text.
file_store <- function(table, first, numbers, decimal) {
  load <- function(j, text = !j %in% numbers) load_columns(table, j, text, decimal)
  loaded <- replace(vector("list", length(table$names)), first, load(first))
  column <- function(j) {
    if (is.null(loaded[[j]])) loaded[j] <<- load(j)
    loaded[[j]]
  }
  list(
    rows = length(loaded[[first[1]]]),
    complete = all(vapply(table$files, function(file) file$state$plain$complete, NA)),
    column = column, spelled = function(j) if (is.character(column(j))) column(j) else load(j, TRUE)[[1]],
    release = function() loaded <<- NULL
  )
}
