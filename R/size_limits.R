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
#' | GWAS in one fit, related traits included | 8 |
#' | principal components | 200 |
#' | strata of [pgs_evaluate()] | 100 |
#' | variants of an LD panel, out of order and with no positions | about 5,500 a chromosome |
#'
#' @section Memory and disk:
#' | what | takes |
#' | --- | --- |
#' | .bed, .pgen and BGEN files | only their tables of variants and people in memory |
#' | a VCF or BCF | 128 MB of genotypes, and the rest in [tempdir()]; see [open_genotypes()] |
#' | a file for each person | two bits a call, or two bytes a dosage, of the job's variants |
#' | a GWAS or scoring file | all its rows in memory; if compressed, its plain size in [tempdir()] |
#' | annotations | a byte for each variant and annotation; a table's plain size in [tempdir()] |
#' | [ld_reference()] | 1 to 5 kB a kept variant, in memory or in its `file` |
#' | LD within a fit | the same for each GWAS; what is over about 250 MB goes to [tempdir()] |
#' | a joint fit | for each variant, 0.6 kB a GWAS and 0.3 kB more a GWAS of the trait itself |
#' | a correlation matrix | 24 bytes an entry of its lower band |
#' | scores with joint intervals | 3 kB a person and ancestry; up to 13 kB for a small GWAS |
#'
#' The last row is for two threads. Where that is quicker, LD is measured again when it is needed,
#' and only part of it is written. Set the environment variable `TMPDIR`, before R
#' starts, to put [tempdir()] on a larger disk.
#'
#' An LD reference, a correlation matrix, a joint fit or a set of scores that would not fit in
#' memory is refused before the work starts, with an estimate of what it needs. [pgs()] checks its
#' fit and its scoring once it has read and matched the GWAS. The limit is the machine's memory or,
#' on Linux, that of a container or a scheduler's job. An option in [pgsbayes-package] sets another.
#'
#' @name size_limits
NULL
