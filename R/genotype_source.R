# A source is the engine's view of genotypes. That of a handle with no VCF has all its variants.
whole_source <- function(handle) {
  opened <- opened_parts(handle)
  cache <- handle$cache
  if (!cpp_source_is_open(cache$source)) {
    cache$source <- join_parts(opened, handle)
    attr(cache$source, "alleles_assumed") <- handle$parts[[1]]$alleles_assumed
  }
  cache$source
}

opened_parts <- function(handle) {
  for (part in handle$parts) check_unchanged(part)
  cache <- handle$cache
  if (!cpp_source_is_open(cache$opened[[1]])) {
    opened <- lapply(handle$parts, open_part)
    for (part in handle$parts) check_unchanged(part)
    cache$opened <- opened
    if (length(handle$parts) > 1) names(cache$opened) <- paste0("'", genotype_paths(handle), "'")
  }
  cache$opened
}

# A VCF opens as its people alone.
open_part <- function(part) {
  files <- enc2native(as.character(part$files))
  source <- switch(part$format,
    matrix = cpp_open_matrix(part$values, part$variants, part$people),
    bed = with_text_files(files[2:3], \(bim, fam) cpp_open_bed(files[1], bim, fam)),
    pgen = with_text_files(files[2:3], \(pvar, psam) cpp_open_pgen(files[1], pvar, psam)),
    bgen = with_text_files(files[-1], function(sample = "") {
      cpp_open_bgen(files[1], sample, part$sample_overrides, workers("Opening"))
    }),
    vcf = cpp_vcf_people(files[1]),
    consumer = open_consumer_file(part)
  )
  if (source_dim(source)[1] == 0) abort("'", part$files[[1]], "' holds no people.")
  source
}

open_consumer_file <- function(part, wanted = NULL) {
  with_text_files(part$files, \(path) cpp_open_consumer_file(path, enc2utf8(part$person), wanted))
}

# A source that is sure to have the people, and costs no pass over a VCF.
people_source <- function(handle) {
  if (has_person_files(handle)) {
    return(stacked_people(handle))
  }
  if (!any(is_vcf_part(handle))) {
    return(whole_source(handle))
  }
  join_parts(opened_parts(handle), handle)
}

source_dim <- function(source) cpp_source_dim(source)

# The number of variants in the files, some of their IDs, and whether they have positions, even if
# the source leaves variants out.
source_listing <- function(source) {
  size <- source_dim(source)[2]
  some <- source_variants(source, evenly(seq_len(size), 100), c("id", "pos"))
  attr(source, "listing") %||% list(size = size, id = some$id, placed = !all(is.na(some$pos)))
}

# To check the strings one by one would take half as long as to make them.
source_ids <- function(source) {
  ids <- cpp_source_people(source, "id")
  if (cpp_source_has_ascii_ids(source)) ids else valid_text(ids)
}

source_variants <- function(source, rows = NULL, columns = names(blank_variant)) {
  rows <- rows %||% seq_len(source_dim(source)[2])
  values <- lapply(stats::setNames(nm = columns), \(name) cpp_source_variants(source, rows, name))
  list2DF(values, nrow = length(rows))
}

# A source with no people, for matching against a table of variants.
table_source <- function(variants) cpp_table_source(typed_variants(variants))

# New variants made from rows of `source`: each of `rows` is added `into` one of `variants`, which
# is missing where any of its rows is.
derived_source <- function(source, variants, rows, into) {
  cpp_derive_source(source, rows, into, typed_variants(variants))
}

chromosome_keys <- function(chr) {
  spellings <- unique(chr)
  cpp_chromosome_keys(id_text(spellings))[match(chr, spellings)]
}

# The columns of a source's table, in the types that the engine takes, or NULL where there is none.
typed_variants <- function(variants) {
  columns <- Map(function(name, blank) {
    values <- variants[[name]]
    if (is.null(values) || is.character(blank)) {
      return(if (!is.null(values)) id_text(values))
    }
    if (!is.numeric(values) && !is.logical(values)) abort("`variants$", name, "` must be numeric.")
    as.vector(values, typeof(blank))
  }, names(blank_variant), blank_variant)
  if (!is.null(variants[["ref_allele"]])) {
    columns$other_is_ref <- (columns$other_allele %||% NA) == variants[["ref_allele"]]
  }
  if (anyNA(columns$cm)) columns$cm[is.na(columns$cm)] <- 0
  c(columns, count = nrow(variants))
}

# The frequency of a cohort smaller than this is too noisy to use.
min_called <- 50

source_moments <- function(source, rows) {
  ascending <- order(rows)
  moments <- cpp_moments(source, rows[ascending], workers("Counting alleles"))
  list2DF(lapply(moments, function(values) replace(values, ascending, values)))
}

cohort_frequencies <- function(source) {
  function(rows) {
    if (source_dim(source)[1] < min_called) {
      return(rep(NA_real_, length(rows)))
    }
    moments <- source_moments(source, rows)
    replace(moments$freq, moments$called < min_called, NA)
  }
}

# Each `row` of `variants` with each `variant` of the source at its position, and the `kinds` of
# their alleles. `variants` has `chr`, `pos`, `effect_allele` and `other_allele`.
pair_places <- function(variants, source) {
  codes <- chromosome_codes(variants$chr, source)
  cpp_pair_by_position(source, variants, codes$ours, variants$pos, codes$theirs)
}

# The first row of `table` at each chromosome and position of `x`.
match_places <- function(x, table) {
  unknown <- rep(NA_character_, length(x$pos))
  places <- list(chr = x$chr, pos = x$pos, effect_allele = unknown, other_allele = unknown)
  pairs <- pair_places(places, table_source(list2DF(table[c("chr", "pos")])))
  last_first <- order(pairs$variant, decreasing = TRUE)
  replace(as.integer(unknown), pairs$row[last_first], pairs$variant[last_first])
}
