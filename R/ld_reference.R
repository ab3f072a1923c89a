#' An LD reference
#'
#' Measures the correlations among variants once, for use with any number of traits. [pgs()] and
#' [pgs_weights()] do this themselves when given genotypes. Nothing is downloaded.
#'
#' @section From genotypes:
#' The panel should have the ancestry of the GWAS, and needs at least 100 people; of a larger
#' cohort, 4,000 are used. Dosages are rounded, and missing calls are filled from a neighbouring
#' variant. Differences between ancestries are found as principal components and projected out.
#' Correlations are kept within a window that follows the panel's own decay of LD, so no genetic map
#' is needed. Variants with under four copies of an allele, or called in under half of the people,
#' are left out (status `rare_in_panel`). Where variants are so dense that a window would hold over
#' 3,000, those under 1% frequency go too, and near-duplicates are `thinned`.
#'
#' If the variants have no positions, here or in the GWAS, their order is checked against their LD.
#' Up to 5,000 that are out of order are sorted by it; more are refused.
#'
#' The reference takes 2 to 4 kB a variant, and holds no person's genotypes.
#'
#' @section From a correlation matrix:
#' A dense or sparse matrix is taken as exact, and no variant is filtered. The exception is a matrix
#' of over 20 variants with sampling noise that the GWAS does not share, such as `cor()` of a panel.
#' The fit then tapers it, allows for the noise, and says so; see [pgs_model].
#'
#' Without `variants`, a matrix must count the GWAS's effect alleles, and is matched to the GWAS by
#' its row names, or else by order. Names such as `rs1_A`, from PLINK's .raw files, give the counted
#' alleles.
#'
#' @param x Genotypes, as [open_genotypes()] takes them, or a correlation matrix.
#' @param variants For a matrix, a data frame that describes its columns: `id` or `chr` and `pos`,
#'   `effect_allele` (the counted one) and `other_allele`. For genotype files, the variants to keep,
#'   such as a GWAS or its path; all by default.
#' @return An object of class `pgs_ld`, which survives [saveRDS()].
#' @seealso [pgs_model]
#' @examples
#' ld <- ld_reference(system.file("extdata", "cohort.bed", package = "pgsbayes"))
#' ld
#' pgs_weights(system.file("extdata", "gwas.tsv.gz", package = "pgsbayes"), prior_mixture(), ld)
#' @export
ld_reference <- function(x, variants = NULL) {
  check_given()
  if (inherits(x, "pgs_ld")) {
    if (!is.null(variants)) abort("`x` is an LD reference already, so it takes no `variants`.")
    return(x)
  }
  if (is_correlation_matrix(x)) {
    return(matrix_reference(x, variants))
  }
  if (is.null(variants)) {
    return(panel_reference(genotype_source(open_genotypes(x))))
  }
  if (is.character(variants)) variants <- as_sumstats(variants)
  check_variant_table(variants, "variants")
  if (is.matrix(x) || is.data.frame(x)) {
    return(panel_reference(genotype_source(open_genotypes(x, variants = variants))))
  }
  source <- genotype_source(open_genotypes(x), list(variants))
  match <- unmatch_duplicates(align_variants(variants, source, "keep"), variants)
  panel_reference(source, match, variants)
}

# `match` chooses some of the source's variants, for the rows of `given`.
panel_reference <- function(source, match = NULL, given = source_variants(source)) {
  wanted <- match$variant %||% seq_len(nrow(given))
  status <- ifelse(is.na(wanted), match$status, "used")
  panel <- plan_panel(source, wanted[!is.na(wanted)])
  footprint <- panel_footprint(panel)
  check_memory(
    sum(footprint$bytes) + footprint$building + row_bytes * length(wanted), "This LD reference"
  )
  segments <- lapply(panel$chromosomes, function(rows) panel_segment(panel, rows))
  status[match(unlist(panel$chromosomes), wanted)] <- collect(segments, "status")
  if (!any(status == "used")) abort("No variant varies enough in the panel to measure its LD.")
  variants <- source_variants(source, collect(segments, "variant"), variant_columns)
  variants[c("freq", "called")] <- list(collect(segments, "freq"), collect(segments, "called"))
  bands <- Filter(function(band) length(band$first) > 0, lapply(segments, `[[`, "band"))
  new_reference(
    variants, new_log(given, status), bands = bands, people = length(panel$people),
    axes = ncol(panel$axes)
  )
}

new_reference <- function(variants, log, ...) {
  with_log(structure(list(format = 1L, variants = variants, ...), class = "pgs_ld"), log)
}

#' @export
print.pgs_ld <- function(x, ...) {
  origin <- if (is.null(x$people)) {
    "a correlation matrix"
  } else {
    count_of(x$people, "person", "people")
  }
  writeLines(paste0("LD among ", count_of(nrow(x$variants), "variant"), ", from ", origin))
  if (!is.null(x$people)) {
    width <- mean(unlist(lapply(x$bands, function(band) band$end - band$first)))
    writeLines(paste0(
      "Mean window: ", count_of(round(width), "variant"), "; axes of ancestry projected out: ",
      x$axes
    ))
  }
  invisible(x)
}
