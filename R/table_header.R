# Finds a table's shape in the `head` of its file: the header's `line` and `names`, the `delimiter`,
# the first `rows`, and the share of them that `fit` the header.

# The empty delimiter stands for runs of spaces and tabs.
delimiters <- c("\t", ";", ",", "|", "", " ")

# The header is the line that names the most roles, among those as wide as the rows below them.
find_header <- function(head, columns) {
  found <- header_candidates(head)
  known <- count_roles(found$names, columns)
  if (!any(known >= 2)) {
    return(NULL)
  }
  best <- best_shape(head, found, which(known >= 2), known[known >= 2])
  if (best$fit >= 0.5 || head$is_row[best$line] || max(known) > 3) best
}

# The first lines, as each delimiter cuts them into several `names`.
header_candidates <- function(head) {
  lines <- which(nzchar(head$text) & cumsum(head$is_row) <= 50 & !startsWith(head$text, "##"))
  names <- unlist(lapply(delimiters, split_fields, lines = head$text[lines]), recursive = FALSE)
  lines <- rep(lines, length(delimiters))
  kept <- which(lengths(names) > 1)
  kept <- kept[!duplicated(Map(c, lines[kept], names[kept]))]
  list(line = lines[kept], names = names[kept])
}

best_shape <- function(head, candidates, tried, merit = 0 * tried) {
  shapes <- Map(shape_below, list(head), candidates$line[tried], candidates$names[tried])
  fit <- vapply(shapes, `[[`, 0, "fit")
  # A title may have as many words as the table has columns, but not its delimiter.
  cut_alike <- function(shape, names) {
    identical(split_fields(head$text[shape$line], shape$delimiter)[[1]], names)
  }
  shapes[[order(fit < 0.5, -merit, -fit, !mapply(cut_alike, shapes, candidates$names[tried]))[1]]]
}

count_roles <- function(headers, columns) {
  words <- without_number(as.character(unlist(headers)))
  # Numbers and rsIDs name no column, and are most of the words.
  names <- unique(words[grepl("^(?!rs[0-9])[^0-9]*[A-Za-z]", words, perl = TRUE)])
  # A name may end in that of a trait, as beta.bmi does.
  roles <- role_of(names)
  for (shorter in list(sub("[._/][^._/]*$", "", names), without_brackets(names))) {
    open <- is.na(roles) & shorter != names
    roles[open] <- role_of(shorter[open])
  }
  roles[names %in% columns] <- names[names %in% columns]
  role <- roles[match(words, names)]
  header <- rep(seq_along(headers), lengths(headers))[!is.na(role)]
  tabulate(header[!duplicated(paste(header, role[!is.na(role)]))], length(headers))
}

# Rows need not share their header's delimiter.
shape_below <- function(head, line, names) {
  names <- names[seq_len(max(which(names != "")))]
  if (names[1] == "#") names <- names[-1]
  below <- head$text[head$is_row & seq_along(head$text) > line]
  below <- below[below != head$text[line]]
  splits <- lapply(delimiters, split_fields, lines = utils::head(below, 30))
  fit <- vapply(splits, share_fitting, 0, length(names))
  if (max(fit) < 0.5) {
    numbered <- vapply(splits, has_row_names, NA, below, length(names), isTRUE(head$any_row_names))
    if (any(numbered)) {
      names <- c("", names)
      fit <- as.double(numbered)
    }
  }
  best <- which.max(if (max(fit) > 0) fit else vapply(splits, function(x) sum(lengths(x)), 0))
  rows <- split_fields(below, delimiters[best])
  list(line = line, names = names, fit = max(fit), delimiter = delimiters[best], rows = rows)
}

share_fitting <- function(rows, width) {
  longer <- rows[lengths(rows) > width]
  padded <- vapply(longer, function(row) all(row[-seq_len(width)] == ""), NA)
  (sum(lengths(rows) == width) + sum(padded)) / max(length(rows), 1)
}

# write.table() gives row names no heading. Row numbers count from 1, or are quoted.
has_row_names <- function(rows, lines, width, any_names) {
  first <- vapply(rows, `[`, "", 1)
  counted <- length(rows) > 1 && identical(first, as.character(seq_along(rows)))
  quoted <- all(grepl('^"[0-9]+"', lines)) && !anyDuplicated(first)
  (any_names || counted || quoted) && share_fitting(rows, width + 1) == 1
}

headless_shape <- function(head, name_columns) {
  for (delimiter in delimiters) {
    rows <- split_fields(head$text[head$is_row], delimiter)
    names <- if (length(rows) > 0) name_columns(columns_of(rows, length(rows[[1]])))
    if (!is.null(names)) {
      return(list(line = 0, names = names, delimiter = delimiter, rows = rows))
    }
  }
}

# Rows with no header are cut by the first delimiter that gives most of them one width.
any_rows_shape <- function(head) {
  lines <- head$text[head$is_row]
  splits <- lapply(delimiters, split_fields, lines = lines)
  widths <- vapply(splits, function(rows) which.max(tabulate(lengths(rows))), 0L)
  best <- order(widths < 2, unlist(Map(share_fitting, splits, widths)) <= 0.5)[1]
  names <- paste0("V", seq_len(widths[best]))
  list(line = 0, names = names, delimiter = delimiters[best], rows = splits[[best]])
}

numbered_shape <- function(head, columns) if (any(grepl("^V[0-9]+$", columns))) any_rows_shape(head)

# A header of unknown names is the first line as wide as the rows. It is a comment, such as #CHROM,
# only if it stands right above them.
any_header_shape <- function(head, label) {
  first <- which(head$is_row)[1]
  if (is.na(first)) abort(label, " has no rows.")
  body <- any_rows_shape(head)
  width <- length(body$names)
  if (width == 1) {
    marked <- first > 1 && grepl("^#[^# ]+$", head$text[first - 1])
    line <- first - marked
    rows <- if (marked) body$rows else body$rows[-1]
    return(list(line = line, names = head$text[line], delimiter = "\t", rows = rows))
  }
  found <- header_candidates(head)
  above <- found$line == first - 1 & grepl("^#[^# ]", head$text[found$line])
  wide <- which((head$is_row[found$line] | above) & lengths(found$names) == width)
  tried <- if (length(wide) > 0) wide else seq_along(found$line)
  best_shape(head, found, tried[found$line[tried] == min(found$line[tried])])
}

refuse_head <- function(head, label) {
  refuse_columns(
    label, " has no header with known column names. It begins: ",
    strtrim(c(head$text[head$is_row], head$text)[1], 200),
    '\nName its columns with `columns =`, such as c(effect_allele = "...", id = "..."). If it has ',
    "no header, they are V1, V2 and so on."
  )
}
