#' Annotation files
#'
#' What `prior_mixture(annotations = )` takes: facts about each variant, such as whether it is
#' coding or how conserved its base is, from which a fit learns where effects are likely.
#'
#' @section Annotations that are read:
#' Give a data frame, paths, or a list of these. Files may be plain or compressed.
#'
#' | kind | layout |
#' | --- | --- |
#' | a data frame or table | `id`, or `chr` and `pos`, by any usual name; then the annotations |
#' | LDSC's `.annot` | `CHR BP SNP CM`, then the annotations; all the files of one or more sets |
#' | LDSC's thin `.annot` | only annotations; `x.22.annot.gz` needs `x.22.bim` beside it |
#' | SBayesRC's table | `SNP Intercept`, then the annotations |
#' | BED | one annotation a file: 1 where start < position <= end, and 0 elsewhere |
#' | bedGraph | the number in the fourth column, and 0 elsewhere |
#'
#' A BED file is named after its name in the vector, as in `c(enhancer = "E116.bed.gz")`, or else
#' after the file. One of four columns is read as a bedGraph, unless the fourth holds text or only
#' positive whole numbers and neither its ending nor its `track` line says so. Where intervals
#' overlap, the highest value counts. Intervals may also come as a table with the columns `chr`,
#' `start` and `end`, whose other numeric columns are annotations; `as.data.frame()` of a `GRanges`
#' is one.
#'
#' Annotations are numbers or `TRUE` and `FALSE`. A continuous one is kept in 256 steps, with its
#' most extreme 0.5% at each end drawn in. `CM`, alleles and constant columns are left out. A
#' missing value is taken as the annotation's mean, and a variant that is in none of the tables gets
#' the average prior.
#'
#' @section Genome builds:
#' Tables are matched as in [match_alleles()], so those with rsIDs serve on any build. A table that
#' matches under a tenth of the variants that it could is refused.
#'
#' BED files have only positions, and must be on the GWAS's build. One is refused if it is seen not
#' to be: by a build in its name or `track` line, such as `hg38`, or by positions past the ends of a
#' human build's chromosomes. That settles most genome-wide files, but **a small file that names no
#' build cannot be checked**. A GWAS from [lift_over()] has positions on two builds, and takes files
#' of either.
#'
#' @section Size:
#' Matched annotations take a byte for each variant and annotation. Tables are read in pieces, and
#' meanwhile take about their uncompressed size in [tempdir()].
#'
#' @name annotation_files
NULL

# `values` is a raw matrix with a row for each annotation and a column for each variant. A variant
# is `known` if any source has it. `annotations` has each one's `name`, whether it is `binary`, the
# `mean` and `sd` of its bytes over the known variants, and its own `unit` in one step of a byte.
new_annotations <- function(values, known, annotations) {
  list(values = values, known = known, annotations = annotations)
}

# Annotations from one source, which `title` tells from others. They are known at the variants `at`,
# and `column(j)` gives the values of `names[j]` there.
new_annotation_set <- function(title, names, at, column) {
  list(title = title, names = names, at = at, column = column)
}

check_annotations <- function(x) {
  scratch <- local_scratch()
  for (input in if (!is.null(x)) annotation_inputs(x)) {
    # To look into an archive is to unpack it all.
    if (!is_file_in_archive(input$value)) inspect_annotations(input, scratch)
  }
  invisible(x)
}

match_annotations <- function(x, variants) {
  scratch <- local_scratch()
  sources <- lapply(annotation_inputs(x), inspect_annotations, scratch)
  is_regions <- vapply(sources, `[[`, NA, "is_regions")
  placements <- if (any(is_regions)) variant_placements(variants)
  columns <- list()
  known <- logical(nrow(variants))
  for (group in group_annotation_sources(sources)) {
    set <- if (group[[1]]$is_regions) {
      match_regions(group[[1]], placements)
    } else {
      match_annotation_tables(group, variants, scratch)
    }
    quantised <- quantise_set(set, nrow(variants), scratch)
    columns <- c(columns, quantised$columns)
    known[quantised$known] <- TRUE
  }
  columns <- without_constants(columns)
  values <- matrix(raw(1), length(columns), nrow(variants))
  for (j in seq_along(columns)) values[j, ] <- columns[[j]]$bytes()
  new_annotations(values, known, describe_annotations(columns, sum(known)))
}

without_constants <- function(columns) {
  constant <- vapply(columns, function(column) is.null(column$bytes), NA)
  names <- first_few(unique(collect(columns[constant], "name")))
  if (all(constant)) {
    abort(
      "No annotation differs between the GWAS's variants: ", names, ". A table must also list ",
      "the variants that lack an annotation, with 0, and intervals must hold some of the variants."
    )
  }
  if (any(constant)) inform("Left out annotations that are the same at every variant: ", names, ".")
  columns[!constant]
}

describe_annotations <- function(columns, known) {
  name <- collect(columns, "name")
  shared <- name %in% name[duplicated(name)]
  name[shared] <- paste0(collect(columns[shared], "title"), ":", name[shared])
  moments <- vapply(columns, byte_moments, c(mean = 0, sd = 0), known)
  data.frame(
    name = make.unique(name), binary = collect(columns, "binary"), t(moments),
    unit = collect(columns, "unit")
  )
}
