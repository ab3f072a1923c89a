# What install.R and test.R share. They use base R alone, so that they run on a fresh machine.

# The packages that these fields of DESCRIPTION name, with the least version of each.
declared_packages <- function(fields) {
  entries <- trimws(unlist(strsplit(read.dcf("DESCRIPTION", fields), ",")))
  versions <- ifelse(grepl(">=", entries), sub(".*>= *([^)]+)\\)", "\\1", entries), "0.0")
  stats::setNames(versions, sub("[ (].*", "", entries))
}

lacking_packages <- function(packages) {
  has <- function(name, version) {
    nzchar(system.file(package = name)) && utils::packageVersion(name) >= version
  }
  names(packages)[!mapply(has, names(packages), packages)]
}

# R finds the personal library by itself once the folder exists.
use_writable_library <- function() {
  if (file.access(.libPaths()[1], mode = 2) != 0) {
    personal <- path.expand(strsplit(Sys.getenv("R_LIBS_USER"), .Platform$path.sep)[[1]][1])
    dir.create(personal, recursive = TRUE, showWarnings = FALSE)
    use_library(personal)
  }
}

# Puts `folder` first, for this process and for those it starts.
use_library <- function(folder) {
  .libPaths(c(folder, .libPaths()))
  Sys.setenv(R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep))
}

cran <- function() {
  repos <- getOption("repos")
  replace(repos, repos == "@CRAN@", "https://cloud.r-project.org")
}

install_dependencies <- function(packages) {
  use_writable_library()
  if (!nzchar(Sys.getenv("MAKEFLAGS"))) Sys.setenv(MAKEFLAGS = "-j2")
  lacking <- lacking_packages(packages)
  if (length(lacking) == 0) {
    return(invisible())
  }
  # testthat needs fs, which otherwise fails on a machine without libuv's headers.
  Sys.setenv(USE_BUNDLED_LIBUV = "1")
  options(timeout = max(600, getOption("timeout")))
  utils::install.packages(lacking, repos = cran())
  failed <- lacking_packages(packages)
  if (length(failed) > 0) stop("Could not install ", toString(failed), ".", call. = FALSE)
}

install_checkout <- function() {
  arguments <- c("CMD", "INSTALL", shQuote(paste0("--library=", .libPaths()[1])), ".")
  if (system2(file.path(R.home("bin"), "R"), arguments) != 0) {
    stop("pgsbayes did not install. It needs a C++17 compiler and zlib's headers.", call. = FALSE)
  }
}
