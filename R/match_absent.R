# The sites that a sequencing VCF leaves out, or that a gVCF puts in blocks.

# Adds the wanted variants that are implied to be homozygous reference. `in_panel` has the result
# of panel_alleles() for each wanted table.
with_absent_sites <- function(source, handle, wanted, in_panel) {
  scans <- handle$cache$scanned$scans
  has_blocks <- any(collect(scans, "has_blocks"))
  if (!has_blocks && !absent_is_reference(handle)) {
    if (is_taken_for_sequenced(handle) && any_unlisted(wanted, source)) refuse_sequenced(handle)
    return(source)
  }
  sites <- reference_sites(source, handle, wanted, in_panel, has_blocks)
  variants <- typed_variants(listed_and_absent(source, sites))
  implied <- cpp_imply_sites(new_site_evidence(source, scans, handle), variants)
  check_same_build(sites, source, implied, has_blocks, vcf_paths(handle)[1])
  implied
}

# The variants of `source`, and then the `sites` that it lacks.
listed_and_absent <- function(source, sites) {
  listed <- source_variants(source)
  if (nrow(sites) == 0) {
    return(listed)
  }
  # A record with no ALT allele, or no sure REF, gives way to the sites.
  vague <- is.na(listed$effect_allele) | !listed$other_is_ref & !is_indel(listed, TRUE)
  listed <- take_rows(listed, !vague | is.na(match_places(listed, sites)))
  variant <- rep(NA_integer_, nrow(sites))
  lacking <- rep(TRUE, nrow(sites))
  if (nrow(listed) > 0) {
    with_ref <- cbind(sites[variant_columns], ref_allele = sites$other_allele)
    match <- align_variants(with_ref, table_source(listed), "keep", no_frequencies)
    variant <- match$variant
    lacking <- match$status %in% c("absent", "allele_mismatch")
  }
  named <- which(!is.na(variant) & !is.na(sites$id))
  listed$id[variant[named]] <- sites$id[named]
  stack_rows(list(listed, take_rows(sites[names(listed)], lacking)))
}

# Whether a row of the tables has neither its ID nor its position in the source.
any_unlisted <- function(wanted, source) {
  any(vapply(wanted, function(table) {
    variants <- matchable_columns(table)
    keys <- list(position_key(variants), alternative_key(variants), id_key(variants))
    seen <- unlist(lapply(Filter(Negate(is.null), keys), \(key) key$pair(source)$row))
    min(tabulate(seen, nrow(table))) == 0
  }, NA))
}

is_taken_for_sequenced <- function(handle) {
  is.null(handle$vcf$absent) && all(lists_only_differences(vcf_paths(handle)))
}

refuse_sequenced <- function(handle) {
  abort(
    "'", vcf_paths(handle)[1], "' lists only sites that differ from the reference genome, as a ",
    "sequencing VCF does, so leaving out its absent sites would bias the score. To take them as ",
    "homozygous reference, give pgs_score() a `reference` panel or use ",
    '`open_genotypes(absent = "reference")`. If they are truly unknown, use `absent = "missing"`.'
  )
}

# On another genome build, or outside an exome, every site would be scored as reference.
check_same_build <- function(sites, source, implied, has_blocks, path) {
  listed <- source_variants(source, columns = c("chr", "pos", "effect_allele", "other_allele"))
  listed <- take_rows(listed, !is.na(listed$effect_allele))
  record <- match_places(sites, listed)
  agrees <- substr(listed$other_allele[record], 1, 1) == substr(sites$other_allele, 1, 1)
  covered <- !is.na(match_places(sites, source_variants(implied, columns = c("chr", "pos"))))
  least <- least_listed(sites$freq[covered], has_blocks)
  if (least > 0 && sum(agrees, na.rm = TRUE) < max(least, sum(!agrees, na.rm = TRUE))) {
    refuse_few_listed(path, sum(agrees, na.rm = TRUE), sum(covered))
  }
}

# The fewest of some sites, with ALT frequencies `freq`, at which a whole genome can differ from the
# reference: a quarter of those expected. Without frequencies it is more than an exome has, or, as a
# gVCF shows what it covers, more than another build does. 0 where the sites are too few to tell.
least_listed <- function(freq, has_blocks) {
  least <- sum(first_known((1 - (1 - freq)^2) / 4, if (has_blocks) 0.01 else 0.05))
  if (least >= 5 || sum(is.na(freq)) >= if (has_blocks) 200 else 50) least else 0
}

refuse_few_listed <- function(path, listed, sites) {
  abort(
    "'", path, "' differs from the reference at only ", format_count(listed), " of ",
    count_of(sites, "variant"), ", far fewer than a whole genome does, so the others cannot be ",
    "taken as reference. It holds an exome or gene panel, or is on another genome build: then use ",
    '`lift_over(weights, "<from>_to_<to>.chain.gz")`. If the variants are rare, give their `freq`.'
  )
}
