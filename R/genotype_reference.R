# Which allele is the reference, at sites that a VCF does not list.

check_reference <- function(reference) {
  if (is.data.frame(reference)) {
    check_variant_table(reference, "reference", c("chr", "pos", "ref_allele"))
    return(declared_alleles(reference))
  }
  if (!inherits(reference, "pgs_genotypes")) check_string(reference, "reference")
  if (is_site_list(reference)) first_file(path.expand(reference)) else open_genotypes(reference)
}

is_site_list <- function(path) {
  if (!is.character(path) || !is_file(path)) {
    return(FALSE)
  }
  path <- enc2native(path.expand(path))
  grepl("[.]pvar([.](gz|zst))?$", path) ||
    (cpp_is_vcf(path) && source_dim(cpp_vcf_people(path))[1] == 0)
}

reference_source <- function(reference, wanted) {
  if (is.data.frame(reference)) {
    table_source(reference)
  } else if (is.character(reference)) {
    cpp_open_sites(enc2native(reference))
  } else if (!is.null(reference)) {
    genotype_source(reference, wanted)
  }
}

no_frequencies <- function(rows) rep(NA_real_, length(rows))

# The panel's variants that match rows of `table`, where it vouches for their reference allele.
# Like those of declared_alleles(), they count the other one.
panel_alleles <- function(table, panel) {
  if (is.null(panel)) {
    return(NULL)
  }
  variant <- align_variants(table, panel, "keep", no_frequencies)$variant
  rows <- which(!is.na(variant))
  found <- source_variants(panel, variant[rows])
  found$id <- first_known(matchable_columns(table)$id[rows], found$id)
  take_rows(found, found$other_is_ref)
}

# The rows of `table` whose `ref_allele` fits their alleles. With two sets of positions, `source`
# shows which is its own.
declared_alleles <- function(table, source = NULL) {
  ours <- matchable_columns(table)
  if (is.null(ours$ref_allele)) {
    return(NULL)
  }
  if (!is.null(source) && !is.null(ours$alt_pos)) {
    theirs <- source_variants(source, columns = c("chr", "pos"))
    found <- function(chr, pos) sum(!is.na(match_places(list(chr = chr, pos = pos), theirs)))
    if (found(ours$alt_chr, ours$alt_pos) > found(ours$chr, ours$pos)) {
      ours[c("chr", "pos")] <- ours[c("alt_chr", "alt_pos")]
    }
  }
  alleles <- lapply(ours[c("effect_allele", "other_allele", "ref_allele")], toupper)
  is_ref <- equal(alleles$effect_allele, alleles$ref_allele)
  fits <- is_ref | equal(alleles$other_allele, alleles$ref_allele) | is.na(alleles$other_allele)
  declared <- data.frame(
    id = ours$id, chr = ours$chr %||% NA, pos = ours$pos %||% NA, cm = 0,
    effect_allele = ifelse(is_ref, alleles$other_allele, alleles$effect_allele),
    other_allele = alleles$ref_allele, other_is_ref = TRUE
  )
  take_rows(declared, fits & stats::complete.cases(declared[c("chr", "pos", "other_allele")]))
}

# The handle, taking from `panel` the reference alleles that its VCFs need. With those at hand, the
# sites that a sequencing VCF leaves out are homozygous reference unless the user said otherwise.
with_reference_alleles <- function(handle, panel) {
  if (!any(is_vcf_part(handle))) {
    return(handle)
  }
  sequenced <- is.null(handle$vcf$absent) && all(lists_only_differences(handle))
  handle$vcf$reference <- handle$vcf$reference %||% panel
  if (sequenced) handle$vcf$absent <- "reference"
  handle$cache <- new.env(parent = emptyenv())
  handle
}

lists_only_differences <- function(handle) {
  vapply(enc2native(vcf_paths(handle)), cpp_lists_only_differences, NA, USE.NAMES = FALSE)
}
