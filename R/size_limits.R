#' Size limits
#'
#' How large an input can be, and what it takes in memory and on disk. Beyond a limit, a call stops
#' with an error.
#'
#' @section Fixed limits:
#' | what | at most |
#' | --- | --- |
#' | variants in a cohort, and a position | 2,147,483,647 |
#' | a line, VCF record, header or index of a genotype file | 256 MB |
#' | one variant of a BGEN file, decompressed | 1 GB |
#' | ploidy | 63 |
#' | principal components | 200 |
#' | variants of an LD panel that have no positions and are out of order | 5,000 a chromosome |
#'
#' @section Memory and disk:
#' | what | takes |
#' | --- | --- |
#' | .bed, .pgen and BGEN files | only their tables of variants and people in memory |
#' | a VCF or BCF | 128 MB of genotypes, and the rest in [tempdir()]; see [open_genotypes()] |
#' | a GWAS or scoring file | all its rows in memory |
#' | [ld_reference()] of genotypes | 2 to 6 kB a kept variant, from at most 4,000 people |
#' | LD within [pgs()] | batches of chromosomes, each closed once it passes 600 MB |
#' | a joint fit | 0.3 kB a row of the GWAS, 0.3 kB a fitted variant, and a batch |
#' | a correlation matrix | 32 bytes an entry of its lower band |
#' | scores with joint intervals | 3 kB a person with 2 threads; up to 32 kB for a small GWAS |
#'
#' An LD reference, a correlation matrix, a joint fit or a set of scores that would not fit in
#' memory is refused before the work starts, with an estimate of what it needs. [pgs()] checks its
#' fit and its scoring once it has read and matched the GWAS. The limit is the machine's memory or,
#' on Linux, that of a container or a scheduler's job. An option in [pgsbayes-package] sets another.
#'
#' @name size_limits
NULL
