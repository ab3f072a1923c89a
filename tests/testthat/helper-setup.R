# Real public files are kept outside the project, in the folder that PGSBAYES_DATA names.
real_file <- function(...) {
  path <- file.path(Sys.getenv("PGSBAYES_DATA"), ...)
  testthat::skip_if(!nzchar(Sys.getenv("PGSBAYES_DATA")), "PGSBAYES_DATA is not set")
  path
}

run_tool <- function(tool, ...) {
  testthat::skip_if(!nzchar(Sys.which(tool)), paste(tool, "is not installed"))
  output <- suppressWarnings(system2(tool, shQuote(c(...)), stdout = TRUE, stderr = TRUE))
  if (!is.null(attr(output, "status"))) stop(paste(output, collapse = "\n"))
  invisible(output)
}

plink2 <- function(...) run_tool("plink2", ..., "--threads", 2, "--memory", 2000)

quietly <- function(expr) suppressMessages(expr)

expect_refusal <- function(object, regexp) {
  testthat::expect_error(quietly(object), regexp, class = "pgsbayes_error")
}

# Calls `check` once on each vector path that this processor runs.
for_each_simd <- function(check) {
  on.exit(cpp_limit_simd(2))
  for (path in 0:cpp_limit_simd(2)) {
    cpp_limit_simd(path)
    check()
  }
}

# What a new R process prints when it runs `code` with this package, after the shell's `setup`.
run_apart <- function(code, setup = ":") {
  testthat::skip_on_os("windows")
  testthat::skip_if_not(nzchar(system.file("Meta", package = "pgsbayes")), "not installed")
  script <- withr::local_tempfile(lines = c("library(pgsbayes)", deparse(code)))
  withr::local_envvar(R_LIBS = paste(.libPaths(), collapse = ":"), R_TESTS = "")
  rscript <- shQuote(file.path(R.home("bin"), "Rscript"))
  system(paste(setup, "&&", rscript, shQuote(script)), intern = TRUE, ignore.stderr = TRUE)
}
