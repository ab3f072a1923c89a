#' @section Where to start:
#' [pgs()] does the whole job, and `vignette("pgsbayes")` walks through it. To apply a published
#' score, use [pgs_score()].
#'
#' @section Options:
#' | option | default | sets |
#' | --- | --- | --- |
#' | `pgsbayes.threads` | 2 | the number of threads; no result depends on it |
#' | `pgsbayes.memory` | the machine's or cgroup's | the bytes that a job may take |
#' | `pgsbayes.vcf_memory` | 2^27 | the bytes of decoded VCF genotypes kept in memory, not on disk |
#' | `pgsbayes.vcf_genotypes` | 1e10 | the genotypes above which scoring reads a VCF twice |
#' | `pgsbayes.worker_genotypes` | 1e9 | the least work for a worker; see `vignette("cluster")` |
#' | `pgsbayes.catalog` | the PGS Catalog | a mirror to fetch scores from; see [downloads] |
#'
#' @section Size limits:
#' See [size_limits].
#'
#' @section Conditions:
#' Errors have the class `pgsbayes_error`, warnings `pgsbayes_warning` and messages
#' `pgsbayes_message`.
#'
#' @keywords internal
#' @useDynLib pgsbayes, .registration = TRUE
#' @importFrom Rcpp evalCpp
"_PACKAGE"
