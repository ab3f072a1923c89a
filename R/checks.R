# Refuses a call of the calling function that leaves out an argument with no default.
check_given <- function(frame = parent.frame(), arguments = formals(sys.function(sys.parent()))) {
  for (name in setdiff(names(arguments), "...")) {
    required <- is.symbol(arguments[[name]]) && !nzchar(arguments[[name]])
    if (required && eval(call("missing", as.symbol(name)), frame)) abort("`", name, "` is needed.")
  }
}

check_flag <- function(x, name) {
  if (!isTRUE(x) && !isFALSE(x)) abort("`", name, "` must be TRUE or FALSE.")
}

check_string <- function(x, name) {
  if (!is.character(x) || length(x) != 1 || is.na(x)) abort("`", name, "` must be one string.")
}

# `valid` is a predicate on the number, and `must` says the same in words.
check_number <- function(x, name, valid, must) {
  if (!is.numeric(x) || length(x) != 1 || !isTRUE(valid(x))) {
    abort("`", name, "` must be one number, ", must, ".")
  }
}

check_level <- function(level) {
  check_number(level, "level", function(x) x > 0 && x < 1, "above 0 and below 1")
}

# `valid` must describe an interval: then a long vector is cleared by its extremes alone.
check_numbers <- function(x, name, valid, must) {
  if (!is.numeric(x)) abort("`", name, "` must be numeric, not ", class(x)[1], ".")
  if (length(x) == 0 || isTRUE(all(valid(cpp_range(x))))) {
    return(invisible())
  }
  bad <- which(!valid(x) | is.na(x))
  abort(
    "`", name, "` must be ", must, ", but ",
    first_few(paste0(name, "[", utils::head(bad, 3), "] is ", x[utils::head(bad, 3)])),
    if (length(bad) > 3) paste0(" (", format_count(length(bad)), " values in all)"), "."
  )
}

# match.arg(), with this package's error class.
check_choice <- function(x, name, choices) {
  if (identical(x, choices)) {
    return(choices[1])
  }
  if (!is.character(x) || length(x) != 1 || !x %in% choices) {
    abort("`", name, "` must be one of ", paste0('"', choices, '"', collapse = ", "), ".")
  }
  x
}

check_installed <- function(package, purpose) {
  if (!requireNamespace(package, quietly = TRUE)) {
    abort("Install ", package, " to ", purpose, ': install.packages("', package, '").')
  }
}
