#' Open a cohort's genotypes
#'
#' Makes a light handle on genotypes in memory or in files. Every function that takes `genotypes`
#' calls this one, so call it yourself to set its options, or to read the tables of variants and
#' people once for several calls.
#'
#' @section Files:
#' | Format | Read |
#' |---|---|
#' | PLINK 1 | .bed, .bim and .fam |
#' | PLINK 2 | .pgen with calls or dosages, .pvar or .pvar.zst, and .psam |
#' | BGEN | 1.1 to 1.3, with IDs inside or in a .sample file; with neither, people are numbered |
#' | VCF | plain, gzip or bgzip, and BCF; `DS`, `HDS`, `GP`, `AP1` with `AP2`, or `GT` |
#' | Downloads | 23andMe, AncestryDNA, MyHeritage and FamilyTreeDNA, zipped or not |
#'
#' A multiallelic site gives one variant for each ALT allele. A half call such as `./1` is missing,
#' as is a call with no reads or a `0/0` whose `GQ` is 0. As in PLINK, `FILTER` is not applied. `DS`
#' runs from 0 to the ploidy of its `GT`. Without a `GT`, the values show whether haploid genotypes
#' on X, Y and MT run to 1 or to 2; on X this may need `sex`. A file that changes while in use is an
#' error.
#'
#' A VCF or BCF is read once for each job, and only the job's variants are decoded. They are kept
#' in memory up to 128 MB, and beyond that in [tempdir()], at two bits a call or two to four bytes a
#' dosage. A .tbi or .csi index beside the file is used when the job's variants have positions.
#' To score over 10 billion genotypes, or on the workers of a future plan, a plain or bgzip file is
#' read twice instead, and nothing is stored.
#'
#' @section Sequencing VCFs:
#' A VCF from sequencing one person lists only the sites where they differ from the reference
#' genome, so an absent site is most likely homozygous for the reference allele. Such a file stops
#' a job until `absent` says what absent sites are, or [pgs_score()] has a `reference`. A gVCF needs
#' no such choice: a site in a reference block has the block's genotype.
#'
#' Neither file says which allele is the reference at those sites. That comes from `reference`, else
#' from the weights' `ref_allele` column, and is checked against the sites that the file lists.
#' Provisional REF alleles, such as PLINK gives to a .bed's variants, are refused: keep a .pvar
#' beside its .pgen, which records them. A file that lists far fewer of the variants than a whole
#' genome would, as an exome or another genome build does, is refused too.
#' A chromosome that a genome's files have no record on is lost, not reference.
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
#' Where the names leave the counted allele to be assumed, the weights' frequencies are compared
#' with the columns, and a contradiction is an error.
#'
#' @section People:
#' Files of different variants, such as one for each chromosome, are joined by ID in the order of
#' the first, and must hold the same people. A person's ID is PLINK's IID. If an IID recurs in
#' another family, every ID is `FID_IID`.
#'
#' Each person may instead have a VCF, a gVCF or a consumer download of their own: pass all the
#' paths. Downloads, and VCFs that give several people the same name, take their IDs from the names
#' of `x`, or else from their file names. The job's genotypes are then held in memory, at two bits
#' a call or two bytes a dosage.
#'
#' @param x A matrix, a data frame, or the paths of one or more files, such as one for each
#'   chromosome or person. A PLINK fileset is named by any of its files or by their common prefix.
#' @param people IDs of the people to keep, who stay in file order, or the path of a file that
#'   lists them, as for PLINK's `--keep`. All by default.
#' @param variants For a matrix or a data frame, a data frame with a row for each variant and any
#'   of `id`, `chr`, `pos`, `effect_allele` (the counted one), `other_allele` and `cm`.
#' @param sample_file The .sample file of BGEN files, or one for each. By default, the one with the
#'   same name beside each file.
#' @param dosage_field The VCF field to read: `"DS"`, `"HDS"`, `"GP"`, `"AP"` (Beagle's `AP1` and
#'   `AP2`) or `"GT"`. By default, the first of these that each record has. Where a person has no
#'   value in it, `GT` stands in.
#' @param absent What a site that a VCF does not list is: `"missing"`, or homozygous for the
#'   `"reference"` allele. By default it is missing, unless the file looks like a sequencing VCF.
#' @param reference A panel that says which allele of each variant is the reference: a .pvar file,
#'   a VCF, a .pgen fileset, or a data frame of variants with `ref_allele`.
#' @param male_x How many copies a male's allele on X counts as: 2, as in PLINK 2, or 1. See
#'   [pgs_score()].
#' @param sex People's sex, where the files lack it: a vector named by ID, or a data frame with `id`
#'   and `sex`. Males are `1`, `"M"` or `"male"`, and females `2`, `"F"` or `"female"`.
#' @return A `pgs_genotypes` handle. `dim()` gives the numbers of people and variants. It survives
#'   [saveRDS()], and using it after its files have changed is an error.
#' @examples
#' dosages <- rbind(ann = c(rs1_A = 2, rs2_G = 0.1), bob = c(1, NA))
#' genotypes <- open_genotypes(dosages)
#' genotypes
#' dim(open_genotypes(dosages, people = "bob"))
#' @export
open_genotypes <- function(x, people = NULL, variants = NULL, sample_file = NULL,
                           dosage_field = NULL, absent = NULL, reference = NULL, male_x = 2,
                           sex = NULL) {
  check_given()
  if (inherits(x, "pgs_genotypes")) {
    if (nargs() > 1) abort("`x` is already open. Give the options when you first open it.")
    return(x)
  }
  check_number(male_x, "male_x", \(copies) copies %in% 1:2, "1 or 2")
  handle <- new_handle(find_parts(x, variants, sample_file), check_people(people), male_x)
  handle$vcf <- vcf_options(handle, dosage_field, absent, reference)
  handle <- with_keep_file(handle)
  source <- people_source(handle)
  if (!is.null(sex)) handle$sex <- check_sex(sex, source_ids(source))
  # Reading a matrix checks its values.
  if (is_in_memory(handle)) source_moments(source, seq_len(source_dim(source)[2]))
  handle
}

new_handle <- function(parts, people = NULL, male_x = 2) {
  cache <- new.env(parent = emptyenv())
  stacked <- length(parts) > 1 && length(collect(parts, "person")) == length(parts)
  handle <- list(parts = parts, people = people, male_x = male_x, stacked = stacked, cache = cache)
  structure(handle, class = "pgs_genotypes")
}

# For a job that reads its variants once. Checking a matrix beforehand would double its time.
open_for_one_pass <- function(x) {
  in_memory <- is.numeric(x) || is.data.frame(x)
  if (in_memory) new_handle(list(matrix_part(x, NULL))) else open_genotypes(x)
}

find_parts <- function(x, variants, sample_file) {
  if (is.character(x) && !is.matrix(x)) {
    if (!is.null(variants)) abort("`variants` is for a matrix or a data frame: files have theirs.")
    return(find_filesets(x, sample_file))
  }
  if (!is.null(sample_file)) abort("`sample_file` is for BGEN files.")
  list(matrix_part(x, variants))
}

#' @export
dim.pgs_genotypes <- function(x) {
  if (has_person_files(x)) {
    people <- person_handles(x)
    return(c(length(people), source_dim(unite_variants(people, NULL)$source)[2]))
  }
  source_dim(people_source(x)) + c(0L, if (any(is_vcf_part(x))) count_vcf_variants(x) else 0L)
}

# Counting the variants of a VCF takes a pass over it, which printing should not.
#' @export
print.pgs_genotypes <- function(x, ...) {
  size <- source_dim(people_source(x))
  paths <- genotype_paths(x)
  cat(
    "Genotypes of ", count_of(size[1], "person", "people"),
    if (!any(is_vcf_part(x), has_person_files(x))) paste(" at", count_of(size[2], "variant")),
    ", in ", if (length(paths) > 0) first_few(basename(paths)) else "memory", "\n",
    sep = ""
  )
  invisible(x)
}

# The main file of each part; none for a matrix.
genotype_paths <- function(handle) as.character(unlist(lapply(handle$parts, \(x) x$files[[1]])))
