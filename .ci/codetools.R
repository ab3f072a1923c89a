# Looks for undefined names, names defined twice, unused variables and bad calls in R/. Only base R
# is in reach, as in the installed package.
generated <- new.env(parent = baseenv())
sys.source("R/RcppExports.R", generated)
written <- new.env(parent = generated)
for (file in setdiff(Sys.glob("R/*.R"), "R/RcppExports.R")) sys.source(file, written)

findings <- utils::capture.output(codetools::checkUsageEnv(
  written, skipWith = TRUE, suppressPartialMatchArgs = FALSE, suppressUndefined = ".data"
))
assigned <- function(call) if (is.call(call) && call[[1]] == quote(`<-`)) deparse(call[[2]])
defined <- unlist(lapply(Sys.glob("R/*.R"), function(file) lapply(parse(file), assigned)))
findings <- c(findings, sprintf("%s is defined twice", defined[duplicated(defined)]))
writeLines(findings)
quit(status = as.integer(length(findings) > 0))
