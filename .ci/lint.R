# Runs lintr on the files given. What each may call is attached from source, so that lintr knows it
# without a build.
library(testthat)

# The names that files assign at their top level. Only functions are evaluated.
definitions <- function(patterns) {
  code <- do.call(c, lapply(Sys.glob(patterns), parse))
  is_call_to <- function(x, name) is.call(x) && identical(x[[1]], as.name(name))
  known <- list()
  for (line in Filter(\(x) is_call_to(x, "<-") && is.name(x[[2]]), code)) {
    value <- if (is_call_to(line[[3]], "function")) eval(line[[3]]) else function(...) NULL
    known[[as.character(line[[2]])]] <- value
  }
  known
}

lint_file <- function(file) {
  shares_code <- dirname(file) %in% c("inst/bench", "tools/fuzz")
  neighbours <- if (shares_code) file.path(dirname(file), "*.R") else "tests/testthat/helper*"
  attach(definitions(neighbours), name = "neighbours", warn.conflicts = FALSE)
  on.exit(detach("neighbours"))
  vapply(lintr::lint(file), function(lint) {
    sprintf("%s:%d:%d: %s", file, lint$line_number, lint$column_number, lint$message)
  }, "")
}

attach(c(definitions("R/*.R"), list(.data = NULL)), name = "sources", warn.conflicts = FALSE)
lints <- as.character(unlist(lapply(commandArgs(trailingOnly = TRUE), lint_file)))
writeLines(lints)
quit(status = as.integer(length(lints) > 0))
