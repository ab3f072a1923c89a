case_labels <- c("case", "cases", "yes", "y", "true", "affected", "disease", "diseased", "positive")
control_labels <- c(
  "control", "controls", "no", "n", "false", "unaffected", "healthy", "negative", "none", "normal"
)

# An outcome, for each row of the data. `y` is 0 or 1 unless it is quantitative, and `case` is the
# label of 1. `time` is a matrix: the time of exit, after that of entry if there is one.
new_response <- function(name, kind, y, case = NULL, time = NULL) {
  if (!is.null(time)) y[!is.finite(rowSums(time))] <- NA
  list(name = name, kind = kind, y = y, case = case, time = time)
}

# NULL is every row.
response_rows <- function(response, rows) {
  if (is.null(rows)) {
    return(response)
  }
  response$y <- response$y[rows]
  if (!is.null(response$time)) response$time <- response$time[rows, , drop = FALSE]
  response
}

read_response <- function(data, name, time, type, case) {
  values <- people_column(data, name, "outcome")
  if (inherits(values, "Surv") || !is.null(time)) {
    return(timed_response(data, values, name, time, type, case))
  }
  code_outcome(clean_variable(values, name), name, type, case)
}

code_outcome <- function(values, name, type, case) {
  if (is.numeric(values) && plink_coded(values, name, type, case)) values[values %in% 0] <- NA
  declared <- type == "binary" || !is.null(case)
  kinds <- outcome_kinds(values, all = declared)
  binary <- declared || type == "auto" && length(kinds) == 2
  if (!binary && is.numeric(values)) {
    return(new_response(name, "quantitative", values))
  }
  if (!binary || length(kinds) != 2) refuse_outcome(name, kinds, binary)
  case <- case_value(kinds, name, case, ordered = !is.character(values))
  new_response(name, "binary", as.numeric(values == case), as.character(case))
}

# Sorting every value of a quantitative outcome would take longer than the fit.
outcome_kinds <- function(values, all = FALSE) {
  if (is.factor(values)) {
    return(levels(droplevels(values)))
  }
  some <- if (is.numeric(values) && !all) sort(unique(evenly(values, 200)))
  if (length(some) > 4) some else sort(unique(values))
}

refuse_outcome <- function(name, kinds, binary) {
  if (length(kinds) == 0) abort("The outcome \"", name, "\" is missing for everyone.")
  text_first <- kinds[order(!is.na(suppressWarnings(as.numeric(kinds))))]
  abort(
    "The outcome \"", name, "\" must be ", if (binary) "binary" else "numeric, or else binary",
    ", but has ", count_of(length(kinds), "value"), ": ", first_few(text_first, 5), "."
  )
}

# Whether the values are PLINK's: 1 for a control, 2 for a case, and 0 for unknown.
plink_coded <- function(values, name, type, case) {
  if (type == "quantitative" || !setequal(outcome_kinds(values), 0:2)) {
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

case_value <- function(kinds, name, case, ordered) {
  labels <- lower_case(kinds)
  if (!is.null(case)) {
    if (length(case) == 1 && !case %in% kinds) case <- kinds[labels %in% lower_case(case)]
    if (length(case) != 1 || !case %in% kinds) {
      abort("`case` must be one of the outcome's values: ", toString(kinds), ".")
    }
    return(kinds[match(case, kinds)])
  }
  is_control <- labels %in% control_labels | matches("^(no|non|not|without)[ _-]", kinds)
  labelled <- labels %in% case_labels | rev(is_control)
  if (sum(labelled) == 1) {
    return(kinds[labelled])
  }
  if (!ordered) {
    abort("Say with `case =` which value of \"", name, "\" marks a case: ", toString(kinds), ".")
  }
  kinds[2]
}
