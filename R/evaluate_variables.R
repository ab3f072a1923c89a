# The one way from a column about people, as it was typed, to its values.
clean_variable <- function(x, name) {
  if (NCOL(x) != 1 || is.list(x) && !inherits(x, "POSIXlt")) {
    abort("\"", name, "\" must have one number or label for each person.")
  }
  x <- as_variable(if (is.matrix(x)) as.vector(x) else x, name)
  refuse_stray_text(x, name)
  if (is.numeric(x)) without_plink_missing(without_far_codes(as.numeric(x))) else x
}

# One word such as "." among numbers makes a whole column text.
as_variable <- function(x, name) {
  # "None" is an answer to many a question about people.
  absent <- c("", "-9", setdiff(missing_words, "None"))
  if (is.factor(x)) levels(x)[levels(x) %in% absent] <- NA
  if (!is.character(x)) {
    return(x)
  }
  x <- convert_distinct(x, function(values) {
    utils::type.convert(trimws(valid_text(values)), na.strings = absent, as.is = TRUE)
  })
  if (is.character(x)) convert_distinct(x, function(labels) one_spelling(labels, name)) else x
}

# "Female" and "female." are one category, but Aa and aa may be two.
one_spelling <- function(labels, name) {
  keys <- sub("[.]$", "", lower_case(labels))
  doubtful <- keys %in% keys[duplicated(keys)] & nchar(keys) < 3
  if (any(doubtful)) {
    abort(
      "The values ", first_few(labels[doubtful]), " of \"", name, "\" may or may not be one ",
      "category. Spell them alike, or make the column a factor."
    )
  }
  labels[match(keys, keys)]
}

# Otherwise one "unknown" among ages would make a category of every age.
refuse_stray_text <- function(column, name) {
  kinds <- if (is.character(column)) stats::na.omit(unique(column))
  text <- kinds[is.na(suppressWarnings(as.numeric(kinds)))]
  if (length(kinds) > 10 && length(text) < length(kinds) / 2) {
    abort(
      "The column \"", name, "\" has text among its numbers: ", first_few(text),
      ". Make that NA, or make the column a factor."
    )
  }
}

# Codes such as -999 or 99 are missing where they lie far from all the other values.
without_far_codes <- function(x) {
  codes <- c(9, 99, 999, 9999, -99, -999, -9999)
  if (all_missing(x) || !any(c(min(x, na.rm = TRUE), max(x, na.rm = TRUE)) %in% codes)) {
    return(x)
  }
  others <- x[!x %in% c(codes, -9, NA)]
  if (length(others) == 0 || min(others) == max(others)) {
    return(x)
  }
  reach <- 3 * (max(others) - min(others))
  replace(x, x %in% codes & (x < min(others) - reach | x > max(others) + reach), NA)
}

# A real -9 has neighbours, and is about as common as they are.
without_plink_missing <- function(x) {
  low <- which(x < -8)
  coded <- low[x[low] == -9]
  if (length(coded) == 0) {
    return(x)
  }
  neighbours <- sum(abs(x + 9) <= 1, na.rm = TRUE) - length(coded)
  whole <- mean(x == round(x), na.rm = TRUE) > 0.9
  spike <- length(coded) > (if (isTRUE(whole)) 3 * neighbours else neighbours / 2) + 2
  if (spike || !any(x <= -8 & x != -9, na.rm = TRUE)) x[coded] <- NA
  x
}
