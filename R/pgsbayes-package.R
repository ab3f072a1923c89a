#' @section Threads:
#' `options(pgsbayes.threads = )` sets the number of threads, 2 by default. No result depends on it.
#'
#' @section Conditions:
#' Errors have the class `pgsbayes_error`, warnings `pgsbayes_warning` and messages
#' `pgsbayes_message`.
#'
#' @keywords internal
#' @useDynLib pgsbayes, .registration = TRUE
#' @importFrom Rcpp evalCpp
"_PACKAGE"
