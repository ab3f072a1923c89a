case_labels <- c("case", "cases", "yes", "y", "true", "affected", "disease", "diseased", "positive")
control_labels <- c(
  "control", "controls", "no", "n", "false", "unaffected", "healthy", "negative", "none", "normal"
)

# A list of `y` (0 or 1 if binary), `binary`, and the label of the `case`.
code_outcome <- function(values, name, type, case) {
  values <- as_variable(values, name)
  if (is.numeric(values)) {
    values <- as.numeric(values)
    values <- without_far_codes(values)
    if (plink_coded(values, name, type, case)) values[values %in% 0] <- NA
    values <- without_plink_missing(values)
  }
  declared <- type == "binary" || !is.null(case)
  kinds <- outcome_kinds(values, all = declared)
  binary <- declared || type == "auto" && length(kinds) == 2
  if (!binary && is.numeric(values)) {
    return(list(y = values, binary = FALSE))
  }
  if (!binary || length(kinds) != 2) refuse_outcome(name, kinds, binary)
  case <- case_value(kinds, name, case, ordered = !is.character(values))
  list(y = as.numeric(values == case), binary = TRUE, case = as.character(case))
}

# Sorting every value of a quantitative outcome would take longer than the fit.
outcome_kinds <- function(values, all = FALSE) {
  if (is.factor(values)) {
    return(levels(droplevels(values)))
  }
  some <- if (is.numeric(values) && !all) sort(unique(evenly(values, 200)))
  if (length(some) > 4) some else sort(unique(values))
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
  keys <- sub("[.]$", "", tolower(labels))
  doubtful <- keys %in% keys[duplicated(keys)] & nchar(keys) < 3
  if (any(doubtful)) {
    abort(
      "The values ", first_few(labels[doubtful]), " of \"", name, "\" may or may not be one ",
      "category. Spell them alike, or make the column a factor."
    )
  }
  labels[match(keys, keys)]
}

refuse_outcome <- function(name, kinds, binary) {
  if (length(kinds) == 0) abort("The outcome \"", name, "\" is missing for everyone.")
  text_first <- kinds[order(!is.na(suppressWarnings(as.numeric(kinds))))]
  abort(
    "The outcome \"", name, "\" must be ", if (binary) "binary" else "numeric, or else binary",
    ", but has ", count_of(length(kinds), "value"), ": ", first_few(text_first, 5), "."
  )
}

# Whether the values are PLINK's: 1 for a control, 2 for a case, and 0 or -9 for unknown.
plink_coded <- function(values, name, type, case) {
  if (type == "quantitative" || !setequal(setdiff(outcome_kinds(values), -9), 0:2)) {
    return(FALSE)
  }
  if (type == "auto" && is.null(case)) {
    abort(
      "The outcome \"", name, "\" has the values 0, 1 and 2. Pass `type = \"binary\"` if 0 means ",
      "missing, as in PLINK, or `type = \"quantitative\"` if it is a count."
    )
  }
  TRUE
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

case_value <- function(kinds, name, case, ordered) {
  if (!is.null(case)) {
    if (length(case) == 1 && !case %in% kinds) case <- kinds[tolower(kinds) %in% tolower(case)]
    if (length(case) != 1 || !case %in% kinds) {
      abort("`case` must be one of the outcome's values: ", toString(kinds), ".")
    }
    return(kinds[match(case, kinds)])
  }
  is_control <- tolower(kinds) %in% control_labels | matches("^(no|non|not|without)[ _-]", kinds)
  labelled <- tolower(kinds) %in% case_labels | rev(is_control)
  if (sum(labelled) == 1) {
    return(kinds[labelled])
  }
  if (!ordered) {
    abort("Say with `case =` which value of \"", name, "\" marks a case: ", toString(kinds), ".")
  }
  kinds[2]
}
