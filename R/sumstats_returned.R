# What read_sumstats() has returned in this session need not be read again, unless it was edited.
# Only fingerprints are kept, and not on the tables, which would then differ by their last digits.
returned_tables <- new.env()

table_fingerprint <- function(table) cpp_fingerprint(c(list(names(table)), table))

remember_table <- function(table) assign(table_fingerprint(table), TRUE, returned_tables)

is_as_returned <- function(x) {
  if (!identical(class(x), "data.frame") || !inherits(attr(x, "variant_log"), "pgs_log")) {
    return(FALSE)
  }
  plain <- all(nrow(x) > 0, !has_named_rows(x), lengths(lapply(x, attributes)) == 0)
  plain && !is.null(returned_tables[[table_fingerprint(x)]])
}

# What a second reading of such a table would give.
as_read_again <- function(x) {
  table <- list2DF(c(x))
  for (note in c("trait", "genome_build", "effect_allele_assumed")) {
    attr(table, note) <- attr(x, note, exact = TRUE)
  }
  with_log(table, new_log(list2DF(nrow = nrow(table))))
}
