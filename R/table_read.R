# Reads the columns of text files, with data.table::fread().

# Any table, as a data frame. A column is numeric if all its cells are, unless `text` is TRUE or has
# its name or number. Lines that begin with one of `comment` are skipped, but a header may.
read_text_table <- function(path, header = TRUE, text = NULL, comment = "#") {
  find_shape <- if (header) any_header_shape else function(head, label) any_rows_shape(head)
  scratch <- local_scratch()
  file <- inspect_file(open_text(path, scratch), find_shape, comment)
  fields <- seq_len(file$width)
  as_is <- isTRUE(text) | file$names %in% text | (is.numeric(text) & fields %in% text)
  decimal <- decimal_mark(Filter(is_numeric_sample, file$sample[!as_is]))
  columns <- load_columns(table_of_files(list(file)), fields, as_is, decimal)
  typed <- function(x) {
    if (is.numeric(x) || any(is.nan(as_number(utils::head(x, 200), decimal)))) {
      return(x)
    }
    numbers <- as_number(x, decimal)
    if (any(is.nan(numbers))) x else numbers
  }
  columns[!as_is] <- lapply(columns[!as_is], typed)
  list2DF(stats::setNames(columns, file$names))
}

# The first `n` lines of any text file.
read_text_lines <- function(path, n = Inf) {
  scratch <- local_scratch()
  lines <- first_lines(open_text(path, scratch), function(lines) length(lines) >= n)
  lines[seq_len(min(n, length(lines)))]
}

# The `wanted` columns of a table's files, end to end. Each is text, or plain numbers if it is not
# asked for as `text` and holds nothing else.
load_columns <- function(table, wanted, text, decimal = ".") {
  parts <- lapply(table$files, function(file) {
    read_columns(file, same_columns(file, table, wanted), text, decimal)
  })
  columns <- lapply(seq_along(wanted), function(j) lapply(parts, `[[`, j))
  is_plain <- function(x) holds_numbers(x) && !is.object(x)
  uniform <- function(x) all(vapply(x, is_plain, NA)) || all(vapply(x, is.character, NA))
  # fread() may have seen dates or flags, or seen numbers in only some of the files.
  again <- !vapply(columns, uniform, NA)
  columns <- lapply(columns, function(x) if (length(x) == 1) x[[1]] else unlist(x))
  if (any(again)) columns[again] <- load_columns(table, wanted[again], rep(TRUE, sum(again)))
  columns
}

same_columns <- function(file, table, wanted) {
  if (identical(file$names, table$header)) {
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

read_columns <- function(file, wanted, text, decimal) {
  fields <- file$fields[wanted]
  keys <- file$format_keys[wanted]
  keyed <- nzchar(keys)
  format <- if (any(keyed)) 9L
  cells <- read_fields(file, c(fields, format), c(fields[text | keyed], format), decimal)
  columns <- cells[fields]
  for (field in unique(fields[keyed])) {
    own <- which(keyed & fields == field)
    columns[own] <- format_values(cells[[format]], cells[[field]], keys[own], text[own], file)
  }
  columns
}

# Where the rows of a file are, how many there are, and how they are written. If they are
# `bare`, fread() leaves no padding in a cell.
new_rows <- function(path, count, width, skip = 0, delimiter = "\t", quote = "", bare = FALSE) {
  list(
    path = path, count = count, width = width, skip = skip, delimiter = delimiter, quote = quote,
    bare = bare
  )
}

file_stamp <- function(file) unlist(file.info(file$path, extra_cols = FALSE)[c("size", "mtime")])

# The file's plain_text(), which is found once.
plain_file <- function(file) {
  state <- file$state
  state$stamp <- state$stamp %||% file_stamp(file)
  state$plain <- state$plain %||% plain_text(file)
  state$plain
}

# A list with an entry for each field of the file, which is NULL but for `fields`. Most files are
# rows and nothing else; the others are tidied first.
read_fields <- function(file, fields, text, decimal) {
  state <- file$state
  plain_file(file)
  on.exit({
    if (!identical(file_stamp(file), state$stamp)) abort(file$label, " changed while it was read.")
  })
  if (is.null(state$rows)) {
    above <- first_lines(file, \(x) length(x) >= file$header_line)[seq_len(file$header_line)]
    above <- above[nzchar(above)]
    state$rows <- new_rows(
      state$plain$path, state$plain$lines - length(above), file$width + file$padding,
      file$header_line, if (nzchar(file$delimiter)) file$delimiter else " ", '"',
      bare = state$plain$bare && file$delimiter == "\t"
    )
    first <- if (may_hold_comments(state$plain, above, file$comment_mark)) 1L
    padding <- file$width + seq_len(file$padding)
    cells <- if (state$rows$count > 0) {
      fread_rows(state$rows, c(first, fields, padding), text, decimal, file$missing)
    }
    if (is.list(cells) && !has_other_lines(cells, file, padding, !is.null(first))) {
      return(cells)
    }
    state$rows <- tidy_rows(file, state$plain)
  }
  cells <- fread_rows(state$rows, fields, text, decimal, file$missing)
  if (is.list(cells)) cells else abort(file$label, " cannot be read as a table: ", cells)
}

# By their first bytes, which spares reading a first column of IDs just to look.
may_hold_comments <- function(plain, above, marks) {
  initials <- function(text) vapply(text, function(x) as.integer(charToRaw(x)[1]), 0L)
  suspect <- unique(initials(c(marks, '"', " ", "\t", "\u00a0", "\ufeff")))
  sum(plain$initials[suspect + 1]) > sum(initials(above) %in% suspect)
}

# Whether comments, empty rows or repeated headers may have passed for rows.
has_other_lines <- function(cells, file, padding, commented) {
  read <- which(lengths(cells) > 0)
  empty <- Reduce(function(rows, x) rows[is.na(x[rows])], cells[read], which_na(cells[[read[1]]]))
  text <- Filter(function(j) is.character(cells[[j]]), read)
  holds_name <- function(j) any(data.table::`%chin%`(cells[[j]], file$names[j]))
  length(empty) > 0 || !all(is.na(unlist(cells[padding]))) ||
    commented && 1 %in% text && any(is_comment(cells[[1]], file$comment_mark)) ||
    any(vapply(utils::head(text, 3), holds_name, NA))
}

# The cells, or else what is wrong. fread() passes over first lines that do not suit it, so the rows
# and columns are counted.
fread_rows <- function(rows, fields, text, decimal, missing) {
  fields <- sort(unique(fields))
  cells <- vector("list", rows$width)
  if (rows$count == 0) {
    return(replace(cells, fields, list(character())))
  }
  if (decimal == rows$delimiter) text <- fields
  # A word for NA that reads as a number takes fread() off its fast path, so those are found after.
  nan <- missing[is.nan(as_plain(missing))]
  table <- strict_fread(
    file = rows$path, skip = rows$skip, sep = if (rows$width > 1) rows$delimiter else "\t",
    quote = rows$quote, dec = if (decimal == rows$delimiter) "." else decimal,
    drop = if (length(fields) < rows$width) setdiff(seq_len(rows$width), fields),
    colClasses = if (length(text) > 0) list(character = unique(text)),
    na.strings = c("", setdiff(missing, nan))
  )
  if (is.character(table)) {
    return(table)
  }
  if (nrow(table) != rows$count || ncol(table) != length(fields)) {
    return("its rows came out incomplete. Is the disk of R's temporary folder full?")
  }
  replace(cells, fields, lapply(table, clean_cells, missing, rows$bare))
}

# A data frame, or the text of fread()'s first warning or error. No option of the user's has a say.
strict_fread <- function(..., fill = FALSE) {
  fault <- NULL
  note <- function(condition) fault <<- fault %||% conditionMessage(condition)
  table <- withCallingHandlers(
    tryCatch(error = note, data.table::fread(
      ...,
      header = FALSE, fill = fill, blank.lines.skip = TRUE, encoding = "UTF-8",
      integer64 = "double", logical01 = FALSE, keepLeadingZeros = FALSE, data.table = FALSE,
      nThread = thread_count(), showProgress = FALSE, verbose = FALSE
    )),
    # Leaving fread() at a warning would leave its file open.
    warning = function(condition) {
      note(condition)
      invokeRestart("muffleWarning")
    }
  )
  fault %||% table
}

clean_cells <- function(x, missing, bare) {
  if (!is.character(x)) {
    return(if (is.double(x) && anyNA(x)) replace(x, is.nan(x), NA) else x)
  }
  if (bare) {
    return(blank_to_na(x, missing))
  }
  clean <- function(x) blank_to_na(without_padding(x), missing)
  if (anyDuplicated(evenly(x, 1000))) convert_distinct(x, clean) else clean(x)
}

# The values of `keys` in one sample's column of a VCF, by each row's FORMAT.
format_values <- function(formats, samples, keys, text, file) {
  layouts <- distinct_values(formats)
  groups <- split(seq_along(formats), match_values(formats, layouts))
  columns <- lapply(text, function(text) rep(if (text) NA_character_ else NA, length(formats)))
  for (k in which(!is.na(layouts))) {
    rows <- groups[[k]]
    # The keys stand first as a row of full width, since a sample may leave out its last values.
    lines <- c(gsub("[^:]+", ".", layouts[k]), data.table::fcoalesce(samples[rows], "."), "")
    values <- strict_fread(
      text = lines, sep = ":", dec = ".", quote = "", fill = TRUE, na.strings = c("", file$missing),
      colClasses = if (any(text) || length(layouts) > 1) "character", tmpdir = file$scratch
    )
    if (is.character(values) || nrow(values) != length(rows) + 1) {
      abort(file$label, " has values that do not fit their FORMAT, ", layouts[k], ".")
    }
    at <- match(keys, strsplit(layouts[k], ":", fixed = TRUE)[[1]])
    for (j in which(!is.na(at))) columns[[j]][rows] <- values[[at[j]]][-1]
  }
  columns
}
