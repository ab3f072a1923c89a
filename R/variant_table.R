# Tables with a row for each variant.

variant_columns <- c("id", "chr", "pos", "effect_allele", "other_allele")

blank_variant <- list(
  id = NA_character_, chr = NA_character_, pos = NA_integer_, cm = 0,
  effect_allele = NA_character_, other_allele = NA_character_, other_is_ref = FALSE
)

check_variant_table <- function(variants, name, needed = NULL) {
  if (!is.data.frame(variants)) {
    abort(
      "`", name, "` must be a data frame, not ", class(variants)[1], ".",
      if (is.character(variants)) " Read a file with read_sumstats() or read_scorefile()."
    )
  }
  lacking <- setdiff(c("effect_allele", needed), names(variants))
  if (length(lacking) > 0) {
    abort("`", name, "` has no column ", first_few(paste0("`", lacking, "`")), ".")
  }
  if (nrow(variants) == 0) abort("`", name, "` has no rows.")
}

# These spare the row names that make rbind() and `[` slow.
stack_rows <- function(tables) data.table::setDF(data.table::rbindlist(tables, use.names = TRUE))

take_rows <- function(table, rows) list2DF(lapply(table, `[`, rows))

distinct_rows <- function(table, columns) take_rows(table, data.table::rowidv(table, columns) == 1L)

# as.character() would write the ID 100000 as "1e+05".
id_text <- function(x) {
  if (!is.double(x) || inherits(x, "integer64")) {
    return(enc2utf8(as.character(x)))
  }
  distinct <- unique(x)
  replace(sprintf("%.16g", distinct), is.na(distinct), NA)[match(x, distinct)]
}
