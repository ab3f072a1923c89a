# Builds pgsbayes into a temporary library and runs its tests, or those whose file matches REGEX.
# With --installed, it tests the pgsbayes that R finds instead.
# Run from the top of the repository: Rscript tools/test.R [--installed] [REGEX]
source("tools/setup.R")
arguments <- commandArgs(trailingOnly = TRUE)
if (!"--installed" %in% arguments) {
  packages <- declared_packages(c("Imports", "LinkingTo", "Suggests"))
  for_vignettes <- c("knitr", "rmarkdown")
  # hdf5r builds only against a system's HDF5 headers. Its tests skip without it.
  install_dependencies(packages[!names(packages) %in% c(for_vignettes, "hdf5r")])

  scratch <- tempfile("library")
  dir.create(scratch)
  use_library(scratch)
  install_checkout()
}

real_data <- file.path("..", "shared", "data")
if (!nzchar(Sys.getenv("PGSBAYES_DATA")) && dir.exists(real_data)) {
  Sys.setenv(PGSBAYES_DATA = normalizePath(real_data))
}
Sys.setenv(NOT_CRAN = "true")
regex <- setdiff(arguments, "--installed")
# Under a sanitizer or an emulator, the output should show how far a long run has come.
reporter <- if ("--installed" %in% arguments) "summary" else "check"
results <- as.data.frame(testthat::test_dir(
  "tests/testthat",
  filter = if (length(regex) > 0) regex[1], reporter = reporter, stop_on_failure = FALSE,
  package = "pgsbayes", load_package = "installed"
))
failed <- results$failed > 0 | results$error
skipped <- results$skipped & !failed
passed <- !failed & !skipped
cat(sprintf("%d passed, %d failed, %d skipped\n", sum(passed), sum(failed), sum(skipped)))
quit(status = as.integer(any(failed)))
