# Writes the `header` lines and then `rows` rows, whole or not at all. `columns_at(rows)` gives the
# named columns of some rows, `cells` at a time, so that a wide table is never whole in memory.
write_table <- function(file, header, rows, columns_at, na, cells = 4e6) {
  names <- names(columns_at(1L))
  step <- min(max(cells %/% length(names), 1), rows)
  replace_file(file, function(draft) {
    append_rows <- function(columns) {
      # Every argument whose default is an option is given.
      data.table::fwrite(
        columns, draft,
        append = TRUE, quote = FALSE, sep = "\t", eol = "\n", na = na, dec = ".",
        col.names = FALSE, logical01 = FALSE, scipen = 0L, nThread = thread_count(),
        showProgress = FALSE, compress = if (endsWith(file, ".gz")) "gzip" else "none",
        verbose = FALSE
      )
    }
    append_rows(list(enc2utf8(c(header, paste(names, collapse = "\t")))))
    for (first in seq(1, rows, by = step)) {
      append_rows(columns_at(first:min(first + step - 1, rows)))
    }
    check_room_left(draft)
  })
}

# fwrite() does not notice when a full disk takes only a part of its last write. One more byte
# would not fit either.
check_room_left <- function(path) {
  size <- file.size(path)
  connection <- file(path, "r+b")
  on.exit(close(connection))
  seek(connection, size, rw = "write")
  writeBin(raw(1), connection)
  flush(connection)
  if (file.size(path) != size + 1) abort("there is no room for it. Is the disk full?")
  seek(connection, size, rw = "write")
  truncate(connection)
}

rows_of <- function(columns, rows) {
  if (length(rows) == length(columns[[1]])) columns else lapply(columns, `[`, rows)
}
