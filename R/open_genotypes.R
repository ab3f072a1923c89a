#' Open a cohort's genotypes
#'
#' Makes a light handle on genotypes in memory or in files. Every function that takes `genotypes`
#' calls this one, so call it yourself to set its options, or to read the tables of variants and
#' people once for several calls.
#'
#' @section Matrices and data frames:
#' Rows are people and columns are variants, with values from 0 to 2 and `NA` where missing. IDs
#' come from an ID column (`id`, `IID`, or the only column of text), else from the row names. A
#' plain vector is one person. The values count
#' * the `effect_allele` of `variants`, if that is given;
#' * else the allele that the column names give: `A` for `rs1_A`, as in PLINK's .raw files, and `G`
#'   for `1:1000:A:G`;
#' * else each weight's own effect allele. Columns without names are then paired with the weights
#'   in order.
#'
#' @section People:
#' Several files are joined by ID, in the order of the first, and must hold the same people. A
#' person's ID is PLINK's IID. If an IID recurs in another family, every ID is `FID_IID`.
#'
#' @param x A matrix, a data frame, or the paths of one or more files, such as one per chromosome.
#'   A PLINK fileset is named by any of its files or by their common prefix.
#' @param people IDs of the people to keep, who stay in file order. All by default.
#' @param variants For a matrix or a data frame, a data frame with a row for each variant and any
#'   of `id`, `chr`, `pos`, `effect_allele` (the counted one), `other_allele` and `cm`.
#' @return A `pgs_genotypes` handle. `dim()` gives the numbers of people and variants. It survives
#'   [saveRDS()], and using it after its files have changed is an error.
#' @examples
#' dosages <- rbind(ann = c(rs1_A = 2, rs2_G = 0.1), bob = c(1, NA))
#' genotypes <- open_genotypes(dosages)
#' genotypes
#' dim(open_genotypes(dosages, people = "bob"))
#' @export
open_genotypes <- function(x, people = NULL, variants = NULL) {
  if (inherits(x, "pgs_genotypes")) {
    if (nargs() > 1) abort("`x` is already open. Give the options when you first open it.")
    return(x)
  }
  if (is.character(x) && !is.matrix(x)) {
    if (!is.null(variants)) abort("`variants` is for a matrix or a data frame: files have theirs.")
    parts <- find_filesets(x)
  } else {
    parts <- list(matrix_part(x, variants))
  }
  handle <- list(parts = parts, people = check_people(people), cache = new.env(parent = emptyenv()))
  class(handle) <- "pgs_genotypes"
  genotype_source(handle)
  handle
}

check_people <- function(people) {
  if (is.null(people)) {
    return(NULL)
  }
  if (!is.atomic(people) || is.logical(people) || length(people) == 0 || anyNA(people)) {
    abort("`people` must be a vector of one or more IDs, with no NA.")
  }
  id_text(people)
}

#' @export
dim.pgs_genotypes <- function(x) source_dim(genotype_source(x))

#' @export
print.pgs_genotypes <- function(x, ...) {
  size <- dim(x)
  paths <- genotype_paths(x)
  cat(
    "Genotypes of ", count_of(size[1], "person", "people"), " at ", count_of(size[2], "variant"),
    ", in ", if (length(paths) > 0) first_few(basename(paths)) else "memory", "\n",
    sep = ""
  )
  invisible(x)
}

# The main file of each part; none for a matrix.
genotype_paths <- function(handle) as.character(unlist(lapply(handle$parts, \(x) x$files[[1]])))
