# Lines as people save them. fread() takes only rows of one width and one delimiter, so the head of
# a file is cut here to find its shape, and a file with anything else among its rows is tidied.
# The empty delimiter stands for runs of spaces and tabs.

replace_bytes <- function(pattern, by, x) {
  hit <- which(grepl(pattern, x, perl = TRUE, useBytes = TRUE))
  if (length(hit) > 0) {
    x[hit] <- `Encoding<-`(gsub(pattern, by, x[hit], perl = TRUE, useBytes = TRUE), "UTF-8")
  }
  x
}

# Byte-order marks, and the end-of-file mark of DOS.
without_marks <- function(lines) replace_bytes("^\\xef\\xbb\\xbf|\\x1a$", "", lines)

# Tables copied from a web page are padded with no-break spaces.
without_padding <- function(x) {
  replace_bytes("^(?:[ \t\r]|\\xc2\\xa0)+|(?:[ \t\r]|\\xc2\\xa0)+$", "", x)
}

# Spreadsheets save an empty row as its delimiters.
is_blank_row <- function(lines) !grepl('[^ \t,;|"]', lines, perl = TRUE, useBytes = TRUE)

# `marks` are what comments begin with. A first field of #NA or #N/A is a missing value.
is_comment <- function(lines, marks) {
  begins <- function(marks) Reduce(`|`, lapply(marks, startsWith, x = lines), FALSE)
  marked <- begins(c(marks, paste0('"', marks, recycle0 = TRUE))) & !is.na(lines)
  if (any(marked)) marked & !begins(c("#NA", "#N/A", '"#NA', '"#N/A')) else marked
}

delimiter_pattern <- function(delimiter) {
  paste0("[", if (nzchar(delimiter)) delimiter else " \t", "]")
}

opening_quote <- function(delimiter) {
  padding <- switch(delimiter, "\t" = " *", " " = "", "[ \t]*")
  paste0("(?:^|(?<=", delimiter_pattern(delimiter), "))", padding, '"')
}

quoted_cell <- function(delimiter) paste0(opening_quote(delimiter), '(?:[^"]++|"")*+"')

# The lines with a tab between their cells, and no other tab or enclosing quote.
tab_separated <- function(lines, delimiter) {
  quoted <- grepl('"', lines, fixed = TRUE, useBytes = TRUE)
  if (!nzchar(delimiter)) lines <- without_padding(lines)
  boundary <- paste0(delimiter_pattern(delimiter), if (!nzchar(delimiter)) "+")
  beyond_quotes <- paste0(quoted_cell(delimiter), "(*SKIP)(*F)|", boundary)
  swap <- function(pattern, by, x) gsub(pattern, by, x, perl = TRUE, useBytes = TRUE)
  # No line holds a line end, so that can mark the boundaries meanwhile.
  cells <- swap("\t", " ", swap(beyond_quotes, "\n", lines[quoted]))
  lines[quoted] <- swap("\n", "\t", swap('(?m)^ *"((?:[^"\n]++|"")*+)" *$', "\\1", cells))
  if (delimiter != "\t") lines[!quoted] <- swap(boundary, "\t", swap("\t", " ", lines[!quoted]))
  `Encoding<-`(lines, "UTF-8")
}

split_fields <- function(lines, delimiter) {
  if (length(lines) == 0) {
    return(list())
  }
  rows <- strsplit(paste0(tab_separated(lines, delimiter), "\t"), "\t", fixed = TRUE)
  unname(split(without_padding(unlist(rows)), rep(seq_along(rows), lengths(rows))))
}

count_cells <- function(lines) {
  1L + nchar(lines, "bytes") - nchar(gsub("\t", "", lines, fixed = TRUE, useBytes = TRUE), "bytes")
}

# Writes the rows of a `file`, whose text is `plain`, with tabs and nothing else. Gives them as
# fread_rows() takes them.
tidy_rows <- function(file, plain) {
  path <- tempfile(tmpdir = file$scratch)
  input <- file(plain$path, "r", encoding = "native.enc")
  output <- file(path, "wb")
  on.exit(lapply(list(input, output), close))
  before <- length(readLines(input, file$header_line, warn = FALSE))
  count <- 0
  open <- character()
  repeat {
    fresh <- readLines(input, 1e5, warn = FALSE)
    if (length(fresh) == 0) break
    lines <- c(open, without_marks(fresh))
    rows <- join_quoted(lines, file, before)
    open <- lines[seq_along(lines) > rows$taken]
    cut <- if (!plain$complete && length(fresh) < 1e5) before + length(lines)
    writeLines(regular_rows(rows$text, file, before + rows$line, cut), output, useBytes = TRUE)
    before <- before + rows$taken
    count <- count + length(rows$text)
  }
  if (length(open) > 0) refuse_open_quote(file, before + 1)
  new_rows(path, count, file$width)
}

# The `text` and first `line` of each row among the lines `taken`. A quoted cell may hold line
# breaks, and the lines of one that is still open are left.
join_quoted <- function(lines, file, before) {
  is_open <- function(x) {
    unclosed <- paste0(quoted_cell(file$delimiter), "(*SKIP)(*F)|", opening_quote(file$delimiter))
    grepl(unclosed, x, perl = TRUE, useBytes = TRUE)
  }
  # Files joined with cat repeat their header.
  is_row <- !is_blank_row(lines) & !is_comment(lines, file$comment_mark) & !lines %in% file$header
  quoted <- which(grepl('"', lines, fixed = TRUE, useBytes = TRUE))
  opening <- which(is_row[quoted] & is_open(lines[quoted]))
  unquoted <- if (length(opening) > 0) replace_bytes('".*', "", lines)
  like_row <- count_cells(tab_separated(as.character(unquoted), file$delimiter)) >=
    max(file$width - 1, 2)
  taken <- length(lines)
  for (k in opening) {
    first <- last <- quoted[k]
    while (is_row[first] && is_open(lines[first])) {
      k <- k + 1
      more <- last + seq_len(min(quoted[k], length(lines), na.rm = TRUE) - last)
      # A stray quote must not swallow the rows after it.
      if (any(like_row[more])) refuse_open_quote(file, before + first)
      is_row[more] <- FALSE
      if (k > length(quoted)) {
        taken <- first - 1
        is_row[first] <- FALSE
      }
      last <- quoted[k]
      if (is_row[first]) lines[first] <- paste(lines[c(first, more)], collapse = " ")
    }
  }
  list(text = lines[is_row], line = which(is_row), taken = taken)
}

# The rows as they were saved are on the lines `numbers`. Line `cut` has no line end.
regular_rows <- function(saved, file, numbers, cut) {
  rows <- tab_separated(saved, file$delimiter)
  cells <- count_cells(rows)
  # A row that was added by hand may have spaces for its tabs.
  by_hand <- which(cells == 1 & file$delimiter == "\t" & file$width > 1)
  rows[by_hand] <- tab_separated(saved[by_hand], "")
  cells[by_hand] <- count_cells(rows[by_hand])
  for (extra in setdiff(pmax(cells - file$width, 0L), 0L)) {
    padded <- which(cells == file$width + extra)
    rows[padded] <- replace_bytes(sprintf("(?:\t *){1,%d}$", extra), "", rows[padded])
    cells[padded] <- count_cells(rows[padded])
  }
  bad <- which(cells != file$width)[1]
  if (!is.na(bad)) {
    truncated <- numbers[bad] %in% cut && cells[bad] < file$width
    abort(
      line_of(file, numbers[bad]), count_of(cells[bad], "field"), ", but the table has ",
      count_of(file$width, "column"), ". ",
      if (truncated) "The file seems truncated: download it again.",
      if (!truncated) "Mend or remove this ragged row."
    )
  }
  rows
}

line_of <- function(file, line) sprintf("Line %.0f of %s has ", line, file$label)

refuse_open_quote <- function(file, line) {
  abort(line_of(file, line), "a quote that does not close within its row.")
}
