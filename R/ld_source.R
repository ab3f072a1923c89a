# Anything that `ld =` takes, opened. `tables` are the GWAS that it will serve.
ld_source <- function(x, tables = NULL) {
  if (is.logical(x) && !is.matrix(x)) abort("`ld` must be genotypes, an LD reference or NULL.")
  if (is_correlation_matrix(x)) x <- ld_reference(x)
  if (!inherits(x, "pgs_ld")) {
    genotypes <- genotype_source(open_genotypes(x), tables)
    return(new_ld_source(
      "genotypes", genotypes, source_dim(genotypes)[2], cohort_frequencies(genotypes),
      function(gwas, as_given) panel_ld(genotypes, gwas)
    ))
  }
  if (!identical(x$format, 1L)) {
    abort("This LD reference is from a later version of pgsbayes. Please upgrade.")
  }
  named <- is.null(x$envelope) || has_own_names(x$variants, collect(tables, "id"))
  new_ld_source(
    if (is.null(x$envelope)) "reference" else "matrix",
    if (named) table_source(x$variants), nrow(x$variants),
    function(rows) x$variants$freq[rows] %||% no_frequencies(rows),
    function(gwas, as_given) {
      if (is.null(x$envelope)) stored_ld(x, gwas) else matrix_ld(x, gwas, as_given)
    }
  )
}

# * `kind`: "genotypes", "matrix" (as the user gave it) or "reference".
# * `variants`: what align_variants() matches against, or NULL if they are matched by order.
# * `size`: the number of variants.
# * `frequencies(rows)`: of the counted allele, or NA.
# * `measure(gwas, as_given)`: see ld_for_gwas().
new_ld_source <- function(kind, variants, size, frequencies, measure) {
  list(kind = kind, variants = variants, size = size, frequencies = frequencies, measure = measure)
}

# The LD that suits a GWAS, which has a row for each matched `variant` of the source, with its own
# `freq` and `z` for the counted allele, and `maf`, `se`, `n`, `chr`, `pos` and `favoured`.
# `as_given` takes a matrix of unknown `n` as exact, whatever the GWAS says.
ld_for_gwas <- function(source, gwas, as_given = FALSE) source$measure(gwas, as_given)

# * `status`: for each row of the GWAS, "used", "rare_in_panel" or "thinned".
# * `people`: the effective number behind the correlations, Inf if they are exact.
# * `blocks`: of new_ld_block(), independent of each other.
# * `envelope`: an exact matrix as src/model/exact.h takes it, or NULL.
# * `chosen`: a sentence on whose LD this is, or NULL.
new_gwas_ld <- function(status, people, blocks, envelope = NULL, chosen = NULL) {
  list(status = status, people = people, blocks = blocks, envelope = envelope, chosen = chosen)
}

# For each row of the `band`: the source's `variant`, its `freq`, and the people `called`.
new_ld_block <- function(band, variant, freq, called) {
  band$loadings <- band$loadings %||% matrix(0, length(variant), 0)
  band$tapered_r2 <- band$tapered_r2 %||% 0
  list(band = band, variant = variant, freq = freq, called = called)
}

panel_ld <- function(genotypes, gwas) {
  panel <- plan_panel(genotypes, gwas$variant, gwas[c("chr", "pos")])
  segments <- lapply(panel$chromosomes, function(variants) {
    panel_segment(panel, variants, gwas$favoured[match(variants, gwas$variant)])
  })
  status <- collect(segments, "status")[match(gwas$variant, unlist(panel$chromosomes))]
  blocks <- lapply(segments, function(x) new_ld_block(x$band, x$variant, x$freq, x$called))
  new_gwas_ld(status, length(panel$people), Filter(function(x) length(x$variant) > 0, blocks))
}

stored_ld <- function(reference, gwas) {
  sizes <- vapply(reference$bands, function(band) length(band$first), 0L)
  blocks <- Map(function(band, before) {
    at <- before + seq_along(band$first)
    new_ld_block(band, at, reference$variants$freq[at], reference$variants$called[at])
  }, reference$bands, cumsum(sizes) - sizes)
  new_gwas_ld(rep("used", nrow(gwas)), reference$people, blocks)
}

matrix_ld <- function(reference, gwas, as_given) {
  gwas <- gwas[order(gwas$variant), ]
  noisy <- if (!as_given) denoise_matrix(reference$envelope, gwas$variant, list(gwas$z))
  variant <- if (is.null(noisy)) seq_len(nrow(reference$variants)) else gwas$variant[noisy$order]
  people <- noisy$people %||% Inf
  block <- new_ld_block(
    cpp_envelope_band(noisy$envelope %||% reference$envelope), variant,
    reference$variants$freq[variant] %||% no_frequencies(variant), rep(people, length(variant))
  )
  exact <- if (is.null(noisy)) reference$envelope
  new_gwas_ld(rep("used", nrow(gwas)), people, list(block), exact)
}

# Whether a matrix's variants can be looked up. Names such as V1 are R's own, and say nothing.
has_own_names <- function(variants, gwas_ids) {
  ids <- stats::na.omit(variants$id)
  !is.null(variants$pos) || any(ids %in% gwas_ids) ||
    (!all(is.na(gwas_ids)) && !all(grepl("^[VX]?[0-9]+$", ids)))
}
