# What later steps may ask of a handle without knowing its format.

is_in_memory <- function(handle) length(genotype_paths(handle)) == 0

# Whether another process can read the genotypes for itself. A matrix would have to be sent, and so
# would a VCF that is already decoded, or a stack of people.
is_shareable <- function(handle) {
  !is_in_memory(handle) && !has_person_files(handle) &&
    (!any(is_vcf_part(handle)) || is_listed(handle))
}

# The handle as plain data, which keeps no file open and no genotypes alive.
without_cache <- function(handle) {
  if (inherits(handle$vcf$reference, "pgs_genotypes")) {
    handle$vcf$reference <- without_cache(handle$vcf$reference)
  }
  handle$cache <- NULL
  handle
}

with_cache <- function(handle) {
  if (inherits(handle$vcf$reference, "pgs_genotypes")) {
    handle$vcf$reference <- with_cache(handle$vcf$reference)
  }
  handle$cache <- new.env(parent = emptyenv())
  handle
}
