# Tables with a row for each person: outcomes, covariates and principal components.

people_table <- function(data, outcome, id) {
  if (is.data.frame(data)) {
    return(data)
  }
  if (!is.character(data) || length(data) != 1 || !is_file(data)) {
    abort("`data` must be a data frame, or the path of a file that exists.")
  }
  read_people(data, outcome, id)
}

id_names <- c("id", "iid", "#iid", "x.iid")

read_people <- function(path, outcome, id) {
  scratch <- local_scratch()
  text <- open_table_text(path, scratch)
  # An ID may begin with one #.
  file <- inspect_file(text, function(head, label) people_shape(head, label, outcome), "##", "NA")
  columns <- load_columns(table_of_files(list(file)), seq_len(file$width), rep(TRUE, file$width))
  if (length(columns[[1]]) == 0) abort(file$label, " has no rows below a header.")
  is_id <- lower_case(file$names) %in% c(id_names, lower_case(id))
  # A row of units below the header is nobody's.
  first_ids <- vapply(columns[is_id], `[`, "", 1)
  if (all_missing(first_ids)) columns <- lapply(columns, `[`, -1)
  sample <- lapply(columns[!is_id], function(x) as_text(utils::head(x, 200)))
  decimal <- certain_decimal_mark(Filter(is_numeric_sample, sample))
  typed <- function(text, is_id) if (is_id) spelled_out(text) else typed_cells(text, decimal)
  list2DF(stats::setNames(Map(typed, columns, is_id), file$names))
}

# Titles may stand above the header, which has the outcome's name as a field.
people_shape <- function(head, label, outcome) {
  found <- header_candidates(head)
  if (length(found$line) == 0) abort(label, " needs a column of IDs and one of outcomes.")
  has_outcome <- vapply(found$names, function(names) lower_case(outcome) %in% lower_case(names), NA)
  tried <- which(if (any(has_outcome)) has_outcome else found$line == min(found$line))
  best_shape(c(head, any_row_names = TRUE), found, tried)
}

# NULL where the only marks are as in 1,234, which could be a thousand or one.
certain_decimal_mark <- function(samples) {
  text <- unlist(samples)
  text <- text[matches("[.,]", text) & !is_grouped_or_decimal(text)]
  if (length(text) > 0) decimal_mark(list(text))
}

# Beside 950 and 980, 1.010 is a thousand and ten, and the decimal mark is the other one.
decimal_by_size <- function(text) {
  doubtful <- is_grouped_or_decimal(text)
  size <- function(numbers) stats::median(abs(as_number(numbers)), na.rm = TRUE)
  if (any(doubtful) &&
    isTRUE(size(text[!doubtful]) > 10 * size(chartr(",", ".", text[doubtful])))) {
    if (any(matches("[.]", text[doubtful]))) "," else "."
  }
}

# write.csv() saves the ID 100000 as 1e+05.
spelled_out <- function(ids) {
  short <- grep("^[1-9]([.][0-9]+)?e[+][01][0-9]$", ids, perl = TRUE, useBytes = TRUE)
  replace(ids, short, id_text(as.double(ids[short])))
}

date_pattern <- paste0(
  "^([0-9]{4}([-/.][0-9]{1,2}){2}|", "[0-9]{1,2}[-/. ]([0-9]{1,2}|[a-z]{3,9})[-/. ][0-9]{4})$"
)

# NULL unless the dates can be read in just one way, which 01/02/2020 alone cannot.
as_dates <- function(text) {
  if (!all(is.na(text) | matches(date_pattern, text))) {
    return(NULL)
  }
  plain <- gsub("[-/. ]", "-", lower_case(text))
  named <- grepl("[a-z]", plain)
  month <- match(sub(".*-([a-z]{3}).*", "\\1", plain[named]), lower_case(month.abb))
  plain[named] <- paste0(sub("-.*", "-", plain[named]), month, sub(".*-", "-", plain[named]))
  year_first <- any(grepl("^[0-9]{4}", plain))
  formats <- if (year_first) "%Y-%m-%d" else c("%d-%m-%Y", if (!any(named)) "%m-%d-%Y")
  readings <- lapply(formats, function(format) as.Date(plain, format))
  readings <- unique(Filter(function(dates) identical(which_na(dates), which_na(text)), readings))
  if (length(readings) == 1) readings[[1]]
}

# Dates, numbers, or else text.
typed_cells <- function(text, decimal) {
  first <- stats::na.omit(text[seq_len(min(length(text), 200))])
  dates <- if (length(first) > 0 && all(matches(date_pattern, first))) as_dates(text)
  if (!is.null(dates)) {
    return(dates)
  }
  decimal <- decimal %||% decimal_by_size(evenly(text, 2000))
  as_numbers <- function(x) as_number(x, decimal %||% ".", count = !is.null(decimal))
  # Digits with a leading zero, or more than a double holds, are labels.
  if (any(matches("^(0[0-9]+|[0-9]{16,})$|:", first), is.nan(as_numbers(first)))) {
    return(text)
  }
  numbers <- as_numbers(text)
  if (any(is.nan(numbers), text[which_na(numbers)] %in% "None")) text else numbers
}

people_column <- function(data, name, argument) {
  at <- which(names(data) == name)
  if (length(at) == 0) at <- which(lower_case(names(data)) == lower_case(name))
  if (length(at) > 1) abort("`data` has several columns called \"", name, "\".")
  if (length(at) == 0) {
    abort(
      "`", argument, "` names \"", name, "\", which is not a column of `data`. It has ",
      first_few(names(data), 12), "."
    )
  }
  data[[at]]
}

id_column <- function(data, ids, argument = "data") {
  usual <- match(id_names, lower_case(names(data)))
  if (!all(is.na(usual))) {
    return(usual[!is.na(usual)][1])
  }
  holds_ids <- vapply(data, function(x) !is.numeric(x) && any(x %in% ids), NA)
  if (sum(holds_ids) != 1) {
    abort(
      "Cannot tell which column of `", argument, "` holds the IDs: ", first_few(names(data), 12),
      ". Call it `id`", if (argument == "data") ", or name it with `id =`", "."
    )
  }
  which(holds_ids)
}

# A table of people as a list: `id`, and then every column that names neither them nor their family.
id_and_values <- function(table, ids, argument) {
  column <- id_column(table, ids, argument)
  values <- as.list(table)[-column]
  c(list(id = id_text(table[[column]])), values[!lower_case(names(values)) %in% family_columns])
}
