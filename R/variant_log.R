used_statuses <- c("used", "matched", "swapped", "flipped", "flipped_swapped")

#' What became of each variant
#'
#' Every result of this package remembers the outcome of each variant that was given to the call
#' that made it.
#'
#' @param x A result of [read_sumstats()], [read_scorefile()], [match_alleles()], [lift_over()],
#'   [ld_reference()], [pgs_weights()], [pgs_threshold()], [pgs_score()] or [pgs()].
#' @return A data frame with one row per input variant, in input order: `id`, `chr`, `pos`,
#'   `effect_allele`, `other_allele`, `used` and `status`. For several scores or GWAS, the rows are
#'   stacked with a `name` column. The help page of each function lists the statuses that it gives.
#' @examples
#' gwas <- data.frame(id = c("a", "b"), effect_allele = "A", beta = c(0.1, NA), se = 0.05)
#' variant_log(pgs_weights(gwas, prior_normal(0.1)))
#' @export
variant_log <- function(x) {
  check_given()
  log <- attr(x, "variant_log", exact = TRUE)
  if (is.null(log)) {
    abort("`x` has no variant log. Pass a result of this package, as it was returned.")
  }
  if (inherits(log, "pgs_log")) expand_log(log) else stack_named(lapply(log, expand_log))
}

# The log has its own copy of each column, since data.table changes columns in place. `status` has
# one entry, or one per row of `variants`. `skipped` holds the input rows that are not in
# `variants`: their variant columns, their `status` and their `row` in the input.
new_log <- function(variants, status = "used", skipped = NULL) {
  columns <- .subset(variants, intersect(variant_columns, names(variants)))
  log <- list(variants = columns, rows = nrow(variants), status = status, skipped = skipped)
  structure(data.table::copy(log), class = "pgs_log")
}

with_log <- function(x, log) {
  attr(x, "variant_log") <- log
  x
}

expand_log <- function(log) {
  blank <- c(blank_variant[variant_columns], status = NA_character_)
  kept <- c(log$variants, list(status = log$status))
  skipped <- log$skipped$row
  total <- log$rows + length(skipped)
  columns <- lapply(stats::setNames(nm = names(blank)), function(name) {
    values <- rep_len(kept[[name]] %||% blank[[name]], log$rows)
    if (length(skipped) == 0) {
      return(data.table::copy(values))
    }
    all <- rep_len(blank[[name]], total)
    all[-skipped] <- values
    all[skipped] <- log$skipped[[name]] %||% NA
    all
  })
  used <- columns$status %in% used_statuses
  list2DF(c(columns[variant_columns], list(used = used, status = columns$status)))
}

# The places of a result's rows among the `size` that it was made from. NULL if it was made from
# another number, or has been subset or sorted since.
input_rows <- function(x, size) {
  log <- attr(x, "variant_log", exact = TRUE)
  if (!inherits(log, "pgs_log") || !identical(attr(x, "row.names"), seq_len(nrow(x)))) {
    return(NULL)
  }
  log <- expand_log(log)
  rows <- which(log$used)
  same <- function(name) identical(log[[name]][rows], x[[name]])
  if (nrow(log) == size && all(vapply(variant_columns, same, NA))) rows
}

stack_named <- function(tables) {
  data.table::setDF(data.table::rbindlist(tables, idcol = "name"))
}

# "Matched 95 of 100 variants (3 swapped); left out: 4 absent, 1 ambiguous."
summarise_statuses <- function(verb, status) {
  kinds <- distinct_values(status)
  counts <- tabulate(data.table::chmatch(status, kinds), length(kinds))
  summarise_counts(verb, stats::setNames(counts, kinds))
}

summarise_counts <- function(verb, counts) {
  counts <- sort(counts, decreasing = TRUE)
  used <- names(counts) %in% used_statuses
  changed <- counts[used & !names(counts) %in% c("used", "matched")]
  paste0(
    verb, " ", format_count(sum(counts[used])), " of ", count_of(sum(counts), "variant"),
    if (length(changed) > 0) paste0(" (", list_counts(changed), ")"), left_out(counts[!used]), "."
  )
}

list_counts <- function(n) toString(paste(format_count(n), chartr("_", " ", names(n))))

left_out <- function(counts) if (length(counts) > 0) paste0("; left out: ", list_counts(counts))
