# A table is a list: `label` for messages, the column `names`, a `sample` of each column, the
# `comments` above the header, and either `data`, or `files` with their `paths` and common `header`.
# table_cells.R may add columns.

missing_words <- c(
  "NA", "na", ".", "#NA", "#N/A", "N/A", "n/a", "NaN", "nan", "NAN", "-nan", "-NaN", "NULL", "null",
  "None", "<NA>", "NR", "\\N"
)

# `name_columns` may name the columns of a file that has no header, given its sample.
open_table <- function(x, scratch, columns = NULL, name_columns = function(sample) NULL) {
  if (is.data.frame(x)) {
    if (has_named_rows(x) && !"id" %in% role_of(names(x))) x$id <- row.names(x)
    sample <- lapply(x, utils::head, 200)
    return(spread_cells(
      list(label = "The data frame", names = names(x), sample = sample, data = x)
    ))
  }
  if (!is.character(x) || length(x) == 0 || anyNA(x)) {
    abort("Expected the paths of one or more files, or a data frame, but got ", class(x)[1], ".")
  }
  find_shape <- function(head, label) {
    find_header(head, columns) %||% numbered_shape(head, columns) %||%
      headless_shape(head, name_columns) %||% refuse_head(head, label)
  }
  files <- lapply(x, function(path) inspect_file(open_table_text(path, scratch), find_shape))
  filled <- Find(function(file) length(file$sample[[1]]) > 0, files)
  if (is.null(filled)) abort(files[[1]]$label, " has a header but no rows.")
  spread_cells(c(table_of_files(files, filled), list(paths = x)))
}

table_of_files <- function(files, model = files[[1]]) {
  c(model[c("label", "names", "sample", "comments")], list(files = files, header = model$names))
}

open_table_text <- function(path, scratch) {
  if (is_file(path) && (matches("[.](pgen|bgen|bcf)$", path) || is_plink_bed(path))) {
    abort("'", path, "' holds genotypes, not a table. ", order_hint)
  }
  open_text(path, scratch)
}

# Subsetting and rbind() leave row names too, but those begin with a digit.
has_named_rows <- function(x) {
  names <- .row_names_info(x, 0L)
  is.character(names) && any(matches("^[a-z]|:", utils::head(names, 100)))
}

# Adds its shape to a result of open_text(). `find_shape` takes the first lines and the label: see
# table_header.R. `padding` counts the empty fields that end each row. `state` is read_fields()'s.
inspect_file <- function(text, find_shape, comment_mark = "#", missing = missing_words) {
  head <- read_head(text, comment_mark)
  refuse_non_table(head$text[nzchar(head$text)], text$label)
  shape <- find_shape(head, text$label)
  width <- length(shape$names)
  whole <- shape$rows[lengths(shape$rows) >= width]
  if (length(whole) == 0) whole <- shape$rows
  file <- c(text, list(
    names = shape$names, width = width, padding = max(lengths(whole) - width, 0L),
    delimiter = shape$delimiter, header_line = shape$line, header = c(head$text[shape$line], "")[1],
    comments = utils::head(head$text, max(shape$line - 1, 0)), sample = columns_of(whole, width),
    fields = seq_len(width), format_keys = character(width), comment_mark = comment_mark,
    missing = missing, state = new.env()
  ))
  is_vcf <- identical(column_key(shape$names[8:9]), c("info", "format"))
  if (is_vcf) spread_vcf(file) else file
}

# The `text` of the lines down to the 200th that `is_row`.
read_head <- function(text, comment_mark) {
  is_row <- function(lines) !is_blank_row(lines) & !is_comment(lines, comment_mark)
  lines <- first_lines(text, function(lines) sum(is_row(lines)) >= 200)
  lines <- lines[cumsum(is_row(lines)) <= 200]
  list(text = replace(lines, is_blank_row(lines), ""), is_row = is_row(lines))
}

# Tables of regions end in .bed too.
is_plink_bed <- function(path) endsWith(path, ".bed") && is_file(sub("bed$", "bim", path))

order_hint <- "The GWAS or the weights come first in a call, and the genotypes second."

columns_of <- function(rows, width) {
  cells <- matrix(as_text(as.character(unlist(lapply(rows, `[`, seq_len(width))))), width)
  lapply(seq_len(width), function(j) cells[j, ])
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
