# Looks for undefined names, unused variables and bad calls in R/. Only base R is in reach, as in
# the installed package.
generated <- new.env(parent = baseenv())
sys.source("R/RcppExports.R", generated)
written <- new.env(parent = generated)
for (file in setdiff(Sys.glob("R/*.R"), "R/RcppExports.R")) sys.source(file, written)

findings <- utils::capture.output(codetools::checkUsageEnv(
  written, skipWith = TRUE, suppressPartialMatchArgs = FALSE, suppressUndefined = ".data"
))
writeLines(findings)
quit(status = as.integer(length(findings) > 0))
