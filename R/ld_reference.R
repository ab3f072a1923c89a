#' An LD reference
#'
#' Measures the correlations among variants once, for use with any number of traits. The `ld` of
#' [pgs()] and [pgs_weights()] takes all that `x` does, so call this to keep the result, or to say
#' more about a matrix. Nothing is downloaded.
#'
#' @section From genotypes:
#' LD must be that of the GWAS's people, whoever is to be scored. From a panel or cohort of several
#' ancestries, the people who match the GWAS are used, and a meta-analysis gets a mix in its own
#' proportions. The GWAS's frequencies decide, or else its standard errors, or else its z values. A
#' message says who was chosen. If nobody is within an Fst of 0.02, the fit stops; neighbouring
#' populations are within that. z values alone show only the wrong continent, and need some 20,000
#' variants for it, so give frequencies if you can. At least 100 people are needed, and at most
#' 4,000 are used.
#'
#' A reference cannot choose again once it is made. To make one from a mixed panel, give a GWAS as
#' `variants`: it then serves every GWAS of that ancestry. Without one it pools everyone, and a GWAS
#' that matches only some of them is refused.
#'
#' Correlations are measured within ancestries, and tapered over a window that follows their own
#' decay, so no genetic map is needed. Dosages are rounded, and missing calls are filled from a
#' neighbouring variant. Relatives and repeated samples count as the number of unrelated people that
#' they are worth. Variants with under four copies of an allele, or called in under half of the
#' people, are left out (status `rare_in_panel`). Where variants are very dense, those under 1%
#' frequency go too, and near-duplicates are `thinned`. Variants with no positions, here or in the
#' GWAS, are sorted by their LD if they are out of order; over about 5,500 such are refused.
#'
#' @section From a correlation matrix:
#' `x` may be a dense or sparse matrix of signed r, or a list of them for independent blocks. No
#' variant is filtered. A panel's matrix has noise, so give its `n`: it is then tapered as genotypes
#' are, and the fit allows for the noise. `n = Inf` says that it is exact, as the GWAS's own is.
#'
#' Without `n`, a matrix is taken as exact unless it shows noise that the GWAS does not share. Then
#' `n` is estimated, and a message says so. Under 15 variants cannot show noise. With `file`, there
#' is no GWAS to ask, so any noise is taken as a panel's.
#'
#' Without `variants`, a matrix must count the GWAS's effect alleles, and is matched to the GWAS by
#' its row names, or else by order. Names such as `rs1_A`, from PLINK's .raw files, give the counted
#' alleles.
#'
#' @section From a published reference:
#' Give the folder, as it was unpacked. It is tapered as genotypes are, and refused for a GWAS of
#' another ancestry. Converting it takes minutes, so keep the result with `file`.
#'
#' | made for | the folder has | needs |
#' | --- | --- | --- |
#' | PRS-CS, PRS-CSx | `ldblk_*_chr1.hdf5` and so on, with `snpinfo_*` in it or beside it | hdf5r |
#' | PRS-CSx | `snpinfo_mult_*` and each population's folder, of which a GWAS picks one | hdf5r |
#' | LDpred2 | `LD_with_blocks_chr1.rds` or `LD_chr1.rds` and so on, and the map | Matrix |
#' | SBayesRC, GCTB | `snp.info`, and `block1.eigen.bin` and so on | |
#'
#' @section On disk:
#' A reference takes 1 to 5 kB a variant, and holds no person's genotypes. With `file`, it is
#' written there, whole or not at all, and fits read it from there. Any number of processes can
#' share it: pass them the path or the object. A damaged file is refused. When a fit measures LD
#' itself, and that is over about 250 MB, it goes to [tempdir()]. Beyond a quarter of the memory,
#' the panel's genotypes go there in its place, at about a tenth of the size.
#'
#' @param x Genotypes, as [open_genotypes()] takes them; a correlation matrix or a list of them; the
#'   folder of a published reference; or an LD reference or the path of its file.
#' @param variants For a matrix, a data frame that describes its columns: `id` or `chr` and `pos`,
#'   `effect_allele` (the counted one), `other_allele` and optionally `freq`. For files, the
#'   variants to keep, such as a GWAS or its path; all by default.
#' @param n The number of people behind a matrix or a published reference. Estimated by default.
#' @param file A path at which to keep the reference. An LD file that is there is replaced.
#' @return An object of class `pgs_ld`, which survives [saveRDS()]. With `file`, it points to that.
#' @seealso [pgs_model]
#' @examples
#' cohort <- system.file("extdata", "cohort.bed", package = "pgsbayes")
#' path <- tempfile(fileext = ".ld")
#' ld_reference(cohort, file = path)
#' pgs_weights(system.file("extdata", "gwas.tsv.gz", package = "pgsbayes"), ld = path)
#' @export
ld_reference <- function(x, variants = NULL, n = NULL, file = NULL) {
  check_given()
  if (!is.null(n)) check_number(n, "n", function(n) n >= 10, "of people, at least 10")
  if (!is.null(file)) check_ld_target(file)
  kind <- ld_kind(x)
  if (kind %in% c("reference", "file") && !is.null(variants %||% n)) {
    abort("`x` is an LD reference already, so it takes no `variants` or `n`.")
  }
  if (kind == "genotypes" && !is.null(n)) abort("`n` is for a matrix: genotypes show their people.")
  if (is.character(variants)) variants <- as_sumstats(variants)
  build <- function(store) {
    switch(kind,
      reference = current_reference(x),
      file = open_checked(x),
      matrix = settle_matrix(matrix_reference(x, variants, n), store, is_final = !is.null(file)),
      published = measure_reference(published_source(open_published(x), n), variants, store),
      genotypes = panel_reference(x, variants, store)
    )
  }
  if (is.null(file)) build(memory_store()) else write_ld_file(file, build)
}

ld_format <- 2L

# It has either `bands`, whose rows are the `variants` with their `freq` and `called`, or an
# `envelope`: a matrix that is exact if `people` is Inf, and is judged at each fit if that is NULL.
# `axes` counts those projected out, `groups` is the new_groups() of a panel, and `file` is
# where it lives.
new_reference <- function(variants, log, people = NULL, bands = NULL, envelope = NULL, axes = 0L,
                          groups = NULL, file = NULL) {
  reference <- list(
    format = ld_format, variants = variants, people = people, bands = bands, envelope = envelope,
    axes = axes, groups = groups, file = file
  )
  with_log(structure(reference, class = "pgs_ld"), log)
}

# Format 1 had no groups and no file.
current_reference <- function(x) {
  if (identical(x$format, ld_format)) {
    return(x)
  }
  if (!identical(x$format, 1L)) refuse_later_format()
  new_reference(x$variants, attr(x, "variant_log"), x$people, x$bands, x$envelope, x$axes %||% 0L)
}

refuse_later_format <- function() {
  abort("This LD reference is from a later version of pgsbayes. Please upgrade.")
}

# A small file is checked whole at once. A large one is checked by each fit, to open quickly.
open_checked <- function(file) {
  reference <- read_ld_file(file)
  if (file.size(file) < ld_budget) lapply(reference$bands, check_band)
  reference
}

panel_reference <- function(x, variants, store) {
  if (!is.null(variants)) check_variant_table(variants, "variants")
  in_memory <- !is.character(x) && !inherits(x, "pgs_genotypes")
  genotypes <- if (in_memory) open_genotypes(x, variants = variants) else open_genotypes(x)
  if (in_memory && !is_gwas(variants)) variants <- NULL
  source <- genotype_source(genotypes, if (!is.null(variants)) list(variants))
  reference <- measure_reference(panel_source(source, keep_groups = TRUE), variants, store)
  if (length(reference$groups$size) > 1 && !is_gwas(variants)) {
    inform(
      "The panel has groups of unlike ancestry or family, so this reference suits only a GWAS of ",
      "the same mix. For another, give it as `variants`, or pass the genotypes as `ld`."
    )
  }
  reference
}

is_gwas <- function(table) all(c("beta", "se") %in% names(table))

# The reference of a source's variants that are in the table `given`, or of all of them.
measure_reference <- function(source, given, store) {
  if (is.null(given)) {
    given <- source_variants(source$variants, columns = variant_columns)
    match <- list(variant = seq_len(source$size), status = rep("used", source$size))
    gwas <- blank_gwas(match$variant)
  } else {
    check_variant_table(given, "variants")
    aligned <- align_variants(given, source$variants, "keep", source$frequencies)
    match <- unmatch_duplicates(aligned, given)
    if (all(is.na(match$variant))) abort("`x` has none of the `variants`.")
    gwas <- matched_gwas(given, match)
  }
  ld <- ld_for_gwas(source, gwas, store = store)
  if (length(ld$blocks) == 0) abort("No variant varies enough in the panel to measure its LD.")
  if (!is.null(ld$chosen)) inform(ld$chosen)
  variants <- source_variants(source$variants, collect(ld$blocks, "variant"), variant_columns)
  status <- replace(match$status, !is.na(match$variant), ld$status)
  banded_reference(variants, new_log(given, status), ld)
}

# The `gwas` of ld_for_gwas(), for the rows of a table that `match`.
matched_gwas <- function(table, match) {
  rows <- which(!is.na(match$variant))
  gwas <- blank_gwas(match$variant[rows])
  if (!is_gwas(table)) {
    return(gwas)
  }
  for (name in intersect(c("freq", "maf", "se", "n", "chr", "pos"), names(table))) {
    gwas[[name]] <- table[[name]][rows]
  }
  gwas$freq <- abs(gwas$freq - match$swapped[rows])
  gwas$z <- table$beta[rows] / gwas$se * (1 - 2 * match$swapped[rows])
  gwas$se[which(table[["per_sd"]][rows] %in% TRUE)] <- NA
  gwas
}

banded_reference <- function(variants, log, ld) {
  variants[c("freq", "called")] <- list(collect(ld$blocks, "freq"), collect(ld$blocks, "called"))
  bands <- lapply(ld$blocks, `[[`, "band")
  new_reference(
    variants, log, ld$people, bands, axes = ncol(bands[[1]]$loadings), groups = ld$groups
  )
}

# A panel's matrix with positions is tapered now. Another waits for what a GWAS can say of its noise
# and order, unless this `is_final` and it has names to be matched by afterwards.
settle_matrix <- function(reference, store, is_final) {
  variants <- reference$variants
  is_placed <- !is.null(variants$pos)
  is_due <- if (is_final) {
    is_placed || has_own_names(variants$id, "any")
  } else {
    is_placed && !is.null(reference$people)
  }
  if (!is_due || identical(reference$people, Inf)) {
    return(reference)
  }
  ld <- matrix_ld(reference, blank_gwas(seq_len(nrow(variants))), store)
  if (ld$people == Inf) {
    return(reference)
  }
  if (!is.null(ld$chosen)) inform(ld$chosen)
  in_order <- take_rows(variants, collect(ld$blocks, "variant"))
  banded_reference(in_order, attr(reference, "variant_log"), ld)
}

#' @export
print.pgs_ld <- function(x, ...) {
  origin <- "a correlation matrix"
  if (isTRUE(x$people < Inf)) origin <- count_of(x$people, "person", "people")
  writeLines(paste0("LD among ", count_of(nrow(x$variants), "variant"), ", from ", origin))
  if (length(x$bands) > 0) {
    width <- sum(vapply(x$bands, band_bytes, 0)) / 2 / nrow(x$variants)
    writeLines(paste0(
      "Mean window: ", count_of(round(width), "variant"), "; axes of ancestry projected out: ",
      x$axes
    ))
  }
  if (!is.null(x$file)) writeLines(paste("Kept in", x$file))
  invisible(x)
}
