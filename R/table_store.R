# A store gives a table's columns by number: `column()` as they are, and `spelled()` with numbers
# as a file wrote them. The `first` columns of a file are read together, and any other if it is
# asked for. All but the `numbers` are text.
open_store <- function(table, first, numbers, decimal) {
  from_file <- is.null(table$data)
  load <- function(j, text = !j %in% numbers) {
    if (from_file) load_columns(table, j, text, decimal) else .subset(table$data, j)
  }
  first <- unique(vapply(first, function(j) table$parts[[j]]$from %||% j, 0))
  loaded <- replace(vector("list", length(table$names)), first, load(first))
  column <- function(j) {
    if (is.null(loaded[[j]])) {
      part <- table$parts[[j]]
      loaded[j] <<- if (is.null(part)) load(j) else list(part$take(as_text(column(part$from))))
    }
    loaded[[j]]
  }
  list(
    rows = if (from_file) length(loaded[[first[1]]]) else nrow(table$data),
    complete = all(vapply(table$files, function(file) file$state$plain$complete, NA)),
    column = column,
    spelled = function(j) if (is_text(column(j))) column(j) else load(j, TRUE)[[1]],
    release = function() loaded <<- NULL
  )
}
