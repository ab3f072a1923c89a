.onLoad <- function(libname, pkgname) { # nolint: object_name_linter.
  cpp_locate_zstd(zstd::zstd_version()$path)
}
