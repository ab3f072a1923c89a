# Anything that `ld =` takes, opened. `tables` are the GWAS that it will serve.
ld_source <- function(x, tables = NULL) {
  if (is.logical(x) && !is.matrix(x)) abort("`ld` must be genotypes, an LD reference or NULL.")
  switch(ld_kind(x),
    genotypes = panel_source(genotype_source(open_genotypes(x), tables)),
    published = published_source(open_published(x)),
    matrix = reference_ld_source(matrix_reference(x), tables),
    file = reference_ld_source(read_ld_file(x), tables),
    reference = reference_ld_source(current_reference(x), tables)
  )
}

ld_kind <- function(x) {
  is_path <- is.character(x) && length(x) == 1 && !is.na(x)
  if (inherits(x, "pgs_ld")) {
    "reference"
  } else if (is_path && is_ld_file(x)) {
    "file"
  } else if (is_path && is_published(x)) {
    "published"
  } else if (is_block_list(x) || is_correlation_matrix(x)) {
    "matrix"
  } else {
    "genotypes"
  }
}

# * `kind`: "genotypes", "matrix" (which may be exact) or "reference".
# * `variants`: what align_variants() matches against, or NULL if they are matched by order.
# * `size`: the number of variants.
# * `frequencies(rows)`: of the counted allele, or NA.
# * `measure(gwas, store, as_given)`: gives a new_gwas_ld(), with any new bands in the `store`.
new_ld_source <- function(kind, variants, size, frequencies, measure) {
  list(kind = kind, variants = variants, size = size, frequencies = frequencies, measure = measure)
}

# The LD that suits a GWAS. That has a row for each matched `variant` of the source, with its own
# `freq` and `z` for the counted allele, `maf`, `se` per allele, `n`, `chr` and `pos`, any of which
# may be NA, and whether it is `favoured`: kept even if rare where variants are thinned.
# `as_given` takes a matrix of unknown `n` as exact, whatever the GWAS says.
ld_for_gwas <- function(source, gwas, as_given = FALSE, store = scratch_store()) {
  ld <- source$measure(gwas, store, as_given)
  if (is.na(ld$fst) && ld$people < Inf && !all(is.na(gwas$z))) check_decay(gwas, ld)
  ld
}

# The `gwas` of ld_for_gwas() for variants that come with no study.
blank_gwas <- function(variant) {
  data.frame(
    variant, freq = NA_real_, maf = NA_real_, z = NA_real_, se = NA_real_, n = NA_real_,
    chr = NA_character_, pos = NA_integer_, favoured = FALSE
  )
}

# * `blocks`: a new_ld_block() for each chromosome, independent of the others.
# * `status`: for each row of the GWAS, "used", "rare_in_panel" or "thinned".
# * `freq`: for each row of the GWAS, of the counted allele in those people, or NA.
# * `people`: the number of unrelated people that the correlations are worth, Inf if they are exact.
# * `fst`: between them and the GWAS's, or NA if the GWAS does not show it.
# * `envelope`: an exact matrix as src/model/exact.h takes it, or NULL.
# * `chosen`: a sentence on whose LD this is, or NULL.
# * `groups`: the new_groups() of those people, where a reference is to keep them.
new_gwas_ld <- function(gwas, blocks, freq, people, fst, envelope = NULL, chosen = NULL,
                        groups = NULL) {
  outcome <- rep(1L, max(gwas$variant))
  outcome[collect(blocks, "thinned")] <- 2L
  outcome[collect(blocks, "variant")] <- 3L
  blocks <- Filter(function(block) length(block$variant) > 0, blocks)
  list(
    blocks = blocks, status = c("rare_in_panel", "thinned", "used")[outcome[gwas$variant]],
    freq = freq, people = people, fst = fst, envelope = envelope, chosen = chosen, groups = groups
  )
}

# The places in each of some runs that have these `sizes`, and lie end to end.
runs_of <- function(sizes) Map(seq.int, cumsum(sizes) - sizes + 1L, length.out = sizes)

# For each row of the `band`: the source's `variant`, its `freq`, and the people `called`. The
# variants that were `thinned` have no row.
new_ld_block <- function(band = NULL, variant = integer(), freq = numeric(), called = numeric(),
                         thinned = integer()) {
  list(band = band, variant = variant, freq = freq, called = called, thinned = thinned)
}

reference_ld_source <- function(reference, tables) {
  variants <- reference$variants
  is_matrix <- !is.null(reference$envelope)
  named <- !is_matrix || !is.null(variants$pos) ||
    has_own_names(variants$id, collect(tables, "id"))
  new_ld_source(
    if (is_matrix) "matrix" else "reference", if (named) table_source(variants), nrow(variants),
    function(rows) variants$freq[rows] %||% rep(NA_real_, length(rows)),
    function(gwas, store, as_given) {
      if (is_matrix) matrix_ld(reference, gwas, store, as_given) else stored_ld(reference, gwas)
    }
  )
}

# Whether variants can be looked up by their `ids`. Names such as V1 are R's own, and say nothing.
has_own_names <- function(ids, gwas_ids) {
  ids <- stats::na.omit(ids)
  any(ids %in% gwas_ids) || (!all(is.na(gwas_ids)) && !all(grepl("^[VX]?[0-9]+$", ids)))
}

stored_ld <- function(reference, gwas) {
  variants <- reference$variants
  fst <- check_reference_suits(reference, gwas)
  wanted <- replace(logical(nrow(variants)), gwas$variant, TRUE)
  sizes <- vapply(reference$bands, function(band) length(band$first), 0L)
  blocks <- Map(function(band, at) {
    if (!any(wanted[at])) {
      return(new_ld_block())
    }
    check_band(band)
    new_ld_block(band, at, variants$freq[at], variants$called[at])
  }, reference$bands, runs_of(sizes))
  new_gwas_ld(gwas, blocks, variants$freq[gwas$variant], reference$people, fst)
}
