# The engine's view of a handle. With `wanted`, a list of variant tables, the source may leave out
# variants that none of them could match.
genotype_source <- function(handle, wanted = NULL) {
  for (part in handle$parts) check_unchanged(part)
  cache <- handle$cache
  if (!cpp_source_is_open(cache$source)) {
    cache$source <- join_parts(lapply(handle$parts, open_part), handle)
  }
  cache$source
}

open_part <- function(part) {
  files <- enc2native(as.character(part$files))
  source <- switch(part$format,
    matrix = cpp_open_matrix(part$values, part$variants, part$people),
    bed = cpp_open_bed(files[1], files[2], files[3])
  )
  if (source_dim(source)[1] == 0) abort("'", part$files[[1]], "' holds no people.")
  source
}

source_dim <- function(source) cpp_source_dim(source)

source_ids <- function(source) cpp_source_people(source, "id")

source_variants <- function(source, rows = NULL, columns = names(blank_variant)) {
  rows <- rows %||% seq_len(source_dim(source)[2])
  values <- lapply(stats::setNames(nm = columns), \(name) cpp_source_variants(source, rows, name))
  list2DF(values, nrow = length(rows))
}

# A source with no people, for matching against a table of variants.
table_source <- function(variants) cpp_table_source(typed_variants(variants))

blank_variant <- list(
  id = NA_character_, chr = NA_character_, pos = NA_integer_, cm = 0,
  effect_allele = NA_character_, other_allele = NA_character_, other_is_ref = FALSE
)

# Every column of a source's table, in the types that the engine takes.
typed_variants <- function(variants) {
  columns <- Map(function(name, blank) {
    values <- variants[[name]] %||% rep_len(blank, nrow(variants))
    if (is.character(blank)) {
      return(id_text(values))
    }
    if (!is.numeric(values) && !is.logical(values)) abort("`variants$", name, "` must be numeric.")
    as.vector(values, typeof(blank))
  }, names(blank_variant), blank_variant)
  if (!is.null(variants[["ref_allele"]])) {
    columns$other_is_ref <- columns$other_allele == variants[["ref_allele"]]
  }
  columns$cm[is.na(columns$cm)] <- 0
  columns
}

# as.character() would write the ID 100000 as "1e+05".
id_text <- function(x) {
  if (!is.double(x) || inherits(x, "integer64")) {
    return(enc2utf8(as.character(x)))
  }
  replace(sprintf("%.16g", x), is.na(x), NA)
}
