# A table is a list: `label` for messages, the column `names`, a `sample` of each column, the
# `comments` above the header, and either `files` or `data`.

missing_words <- c(
  "NA", "na", ".", "#NA", "#N/A", "N/A", "n/a", "NaN", "nan", "NAN", "-nan", "-NaN", "NULL", "null",
  "None", "<NA>", "NR", "\\N"
)

# The empty delimiter stands for runs of spaces and tabs.
delimiters <- c("\t", ";", ",", "|", "", " ")

# `name_columns` may name the columns of a file that has no header, given its sample.
open_table <- function(x, columns = NULL, name_columns = function(sample) NULL) {
  if (is.data.frame(x)) {
    if (has_named_rows(x) && !"id" %in% role_of(names(x))) x$id <- row.names(x)
    sample <- lapply(x, utils::head, 200)
    return(list(label = "The data frame", names = names(x), sample = sample, data = x))
  }
  if (!is.character(x) || length(x) == 0 || anyNA(x)) {
    abort("Expected the paths of one or more files, or a data frame, but got ", class(x)[1], ".")
  }
  files <- lapply(x, inspect_file, columns, name_columns)
  filled <- Find(function(file) length(file$sample[[1]]) > 0, files)
  if (is.null(filled)) abort(files[[1]]$label, " has a header but no rows.")
  c(filled[c("label", "names", "sample", "comments")], list(files = files))
}

# Subsetting and rbind() leave row names too, but those begin with a digit.
has_named_rows <- function(x) {
  names <- .row_names_info(x, 0L)
  is.character(names) && any(matches("^[a-z]|:", utils::head(names, 100)))
}

inspect_file <- function(path, columns, name_columns) {
  label <- paste0("'", path, "'")
  if (!file.exists(path)) abort(label, " does not exist.")
  if (dir.exists(path)) abort(label, " is a folder, not a file.")
  if (matches("[.](pgen|bgen|bcf)$", path) || is_plink_bed(path)) {
    abort(label, " holds genotypes, not a table. ", order_hint)
  }
  path <- enc2native(path.expand(path))
  head <- cpp_head_lines(path, 200L)
  head$text <- iconv(head$text, "UTF-8", "UTF-8", sub = "byte")
  refuse_non_table(head$text[nzchar(head$text)], label)
  shape <- find_header(head, columns) %||% headless_shape(head, name_columns)
  if (is.null(shape)) {
    abort(
      label, " has no header with known column names. It begins: ",
      strtrim(c(head$text[head$is_row], head$text)[1], 200),
      '\nName its columns with `columns =`, such as c(effect_allele = "...", id = "...").'
    )
  }
  width <- length(shape$names)
  whole <- shape$rows[lengths(shape$rows) >= width]
  if (length(whole) == 0) whole <- shape$rows
  file <- list(
    path = path, label = label, names = shape$names, width = width, delimiter = shape$delimiter,
    header_line = shape$line, comments = utils::head(head$text, max(shape$line - 1, 0)),
    sample = columns_of(whole, width), fields = seq_len(width), format_keys = character(width)
  )
  if (identical(column_key(shape$names[8:9]), c("info", "format"))) spread_vcf(file) else file
}

# Tables of regions end in .bed too.
is_plink_bed <- function(path) endsWith(path, ".bed") && is_file(sub("bed$", "bim", path))

order_hint <- "The GWAS or the weights come first in a call, and the genotypes second."

columns_of <- function(rows, width) {
  lapply(seq_len(width), function(j) as_text(vapply(rows, `[`, "", j)))
}

refuse_non_table <- function(lines, label) {
  if (length(lines) == 0) abort(label, " is empty.")
  if (grepl("^\\s*<(!doctype|html|head|body|[?]xml|!--|h1|title)", lines[1], ignore.case = TRUE)) {
    abort(label, " is an HTML or XML page, not a table. The download probably failed.")
  }
  if (startsWith(lines[1], "version https://git-lfs")) {
    abort(label, " is a Git LFS pointer, not the table itself. Fetch it with `git lfs pull`.")
  }
}

# The header is the line that names the most roles, among those as wide as the rows below them.
find_header <- function(head, columns) {
  lines <- which(nzchar(head$text) & cumsum(head$is_row) <= 50 & !startsWith(head$text, "##"))
  splits <- lapply(delimiters, cpp_split_fields, lines = head$text[lines])
  headers <- unlist(splits, recursive = FALSE)
  words <- unique(unlist(headers))
  words <- words[grepl("^[^0-9]*[A-Za-z]", words)]
  # A name may end in that of a trait, as beta.bmi does.
  roles <- fill_missing(role_of(words), role_of(sub("[._][^._]*$", "", words)))
  roles[words %in% columns] <- words[words %in% columns]
  known <- vapply(headers, function(names) sum(!is.na(unique(roles[match(names, words)]))), 0)
  shapes <- lapply(which(known >= 2), function(i) {
    shape_below(head, rep(lines, length(delimiters))[i], headers[[i]])
  })
  if (length(shapes) == 0) {
    return(NULL)
  }
  part <- function(name) vapply(shapes, `[[`, 0, name)
  best <- shapes[[order(part("fit") < 0.5, -known[known >= 2], -part("fit"))[1]]]
  if (best$fit >= 0.5 || head$is_row[best$line] || max(known) > 3) best
}

# Rows need not share their header's delimiter.
shape_below <- function(head, line, names) {
  names <- names[seq_len(max(which(names != "")))]
  if (names[1] == "#") names <- names[-1]
  below <- head$text[head$is_row & seq_along(head$text) > line]
  splits <- lapply(delimiters, cpp_split_fields, lines = below[below != head$text[line]])
  fit <- vapply(splits, share_fitting, 0, length(names))
  if (max(fit) < 0.5) {
    numbered <- vapply(splits, has_row_numbers, NA, below, length(names))
    if (any(numbered)) {
      names <- c("", names)
      fit <- as.double(numbered)
    }
  }
  best <- which.max(if (max(fit) > 0) fit else vapply(splits, function(x) sum(lengths(x)), 0))
  list(
    line = line, names = names, fit = max(fit), delimiter = delimiters[best], rows = splits[[best]]
  )
}

share_fitting <- function(rows, width) {
  fits <- function(row) length(row) >= width && all(row[-seq_len(width)] == "")
  if (length(rows) == 0) 0 else mean(vapply(utils::head(rows, 30), fits, NA))
}

# write.table() gives row numbers no heading. They count from 1, or are quoted.
has_row_numbers <- function(rows, lines, width) {
  first <- vapply(rows, `[`, "", 1)
  counted <- length(rows) > 1 && identical(first, as.character(seq_along(rows)))
  quoted <- all(grepl('^"[0-9]+"', lines)) && !anyDuplicated(first)
  (counted || quoted) && share_fitting(rows, width + 1) == 1
}

headless_shape <- function(head, name_columns) {
  for (delimiter in delimiters) {
    rows <- cpp_split_fields(head$text[head$is_row], delimiter)
    names <- if (length(rows) > 0) name_columns(columns_of(rows, length(rows[[1]])))
    if (!is.null(names)) {
      return(list(line = 0, names = names, delimiter = delimiter, rows = rows))
    }
  }
}

# Shows each FORMAT key of a GWAS-VCF as a column: ES, or ES_trait if there are several traits.
spread_vcf <- function(file) {
  declared <- grep("^##FORMAT=<ID=", file$comments, value = TRUE)
  declared <- sub("^##FORMAT=<ID=([^,>]*).*", "\\1", declared)
  keys <- c(declared, unlist(strsplit(file$sample[[9]], ":")))
  keys <- intersect(c("ES", "SE", "LP", "AF", "SS", "EZ", "SI", "NC"), keys)
  traits <- file$names[-(1:9)]
  if (!any(c("ES", "EZ") %in% keys) || length(traits) == 0) {
    abort(file$label, " is a VCF with no ES field, so it holds no GWAS estimates. ", order_hint)
  }
  parts <- expand.grid(key = keys, trait = seq_along(traits), stringsAsFactors = FALSE)
  fixed <- c(1:5, 7L)
  suffix <- if (length(traits) > 1) paste0("_", traits[parts$trait])
  file$names <- c(file$names[fixed], paste0(parts$key, suffix))
  file$sample <- c(file$sample[fixed], rep(list(NA_character_), nrow(parts)))
  file$fields <- c(fixed, 9L + parts$trait)
  file$format_keys <- c(character(length(fixed)), parts$key)
  file
}

# Makes the `wanted` columns ready to be parsed. The files that this takes go into `folder`.
# In the `tiny` columns, numbers too small for a double are parsed as 0, and cells() has their text.
load_columns <- function(table, wanted, tiny, folder) {
  if (!is.null(table$data)) {
    return(list(
      rows = nrow(table$data), complete = TRUE,
      column = function(j, type, decimal) table$data[[j]],
      cells = function(j, rows) table$data[[j]][rows],
      ids = function(columns) {
        Reduce(function(ids, j) fill_missing(ids, as_text(table$data[[j]])), columns, NULL)
      }
    ))
  }
  dir.create(folder, recursive = TRUE)
  path_of <- function(j) file.path(folder, j)
  parsed_path <- function(j) paste0(path_of(j), ifelse(j %in% tiny, "-parsed", ""))
  outputs <- c(path_of(wanted), parsed_path(tiny))
  extracted <- lapply(table$files, function(file) {
    at <- same_columns(file, table, c(wanted, tiny))
    cpp_extract_columns(
      file, file$fields[at], file$format_keys[at], outputs, seq_along(at) > length(wanted),
      missing_words, workers("Reading")
    )
  })
  rows <- sum(vapply(extracted, `[[`, 0, "rows"))
  list(
    rows = rows, complete = all(vapply(extracted, `[[`, NA, "ends_in_newline")),
    column = function(j, type, decimal) {
      parse_column(parsed_path(j), type, decimal, rows, table$label)
    },
    cells = function(j, rows) cpp_pick_lines(path_of(j), rows),
    ids = function(columns) cpp_lazy_lines(path_of(columns), rows)
  )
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

parse_column <- function(path, type, decimal, rows, label) {
  release_memory(rows)
  # A number that fread() cannot parse turns the column into text, which as_number() then reads.
  values <- suppressWarnings(data.table::fread(
    file = path, sep = "\t", dec = decimal, quote = "", header = FALSE, skip = 0L,
    colClasses = type, na.strings = "NA", strip.white = FALSE, encoding = "UTF-8",
    showProgress = FALSE, data.table = FALSE, nThread = thread_count()
  ))
  if (nrow(values) != rows || ncol(values) != 1) {
    abort(label, " has a tab or a line end inside a value.")
  }
  values[[1]]
}
