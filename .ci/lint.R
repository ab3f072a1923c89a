# Runs lintr on the files given. The package's functions and the tests' helpers are attached from
# source, so that lintr knows them without a build.
library(testthat)
known <- attach(list(.data = NULL), name = "sources")
for (file in Sys.glob(c("R/*.R", "tests/testthat/helper-*.R"))) sys.source(file, known)

lints <- do.call(c, lapply(commandArgs(trailingOnly = TRUE), function(file) {
  vapply(lintr::lint(file), function(lint) {
    sprintf("%s:%d:%d: %s", file, lint$line_number, lint$column_number, lint$message)
  }, "")
}))
writeLines(as.character(lints))
quit(status = as.integer(length(lints) > 0))
