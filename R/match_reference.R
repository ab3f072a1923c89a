# Which allele is the reference, at sites that a VCF does not list.

# The handle, taking from `panel` the reference alleles that its VCFs need. With those at hand, the
# sites that a sequencing VCF leaves out are homozygous reference unless the user said otherwise.
with_reference_alleles <- function(handle, panel) {
  if (!any(is_vcf_part(handle))) {
    return(handle)
  }
  if (is_taken_for_sequenced(handle)) handle$vcf$absent <- "reference"
  handle$vcf$reference <- handle$vcf$reference %||% panel
  handle$cache <- new.env(parent = emptyenv())
  handle
}

reference_source <- function(reference, wanted) {
  if (is.data.frame(reference)) {
    table_source(if (is.null(reference$ref_allele)) reference else declared_alleles(reference))
  } else if (is.character(reference)) {
    with_text_files(reference, cpp_open_sites)
  } else if (!is.null(reference)) {
    genotype_source(reference, wanted)
  }
}

no_frequencies <- function(rows) rep(NA_real_, length(rows))

# Sites count their ALT allele, whose `freq` may be known, and have REF as the other.
new_sites <- function(id = character(), chr = character(), pos = integer(), alt = character(),
                      ref = character(), freq = numeric()) {
  columns <- list(
    id = id, chr = chr, pos = pos, cm = 0, effect_allele = alt, other_allele = ref,
    other_is_ref = TRUE, freq = freq
  )
  list2DF(lapply(columns, rep_len, length(id)))
}

# The sites of the panel that match rows of `table`, where it vouches for their reference allele.
panel_alleles <- function(table, panel) {
  if (is.null(panel)) {
    return(new_sites())
  }
  match <- align_variants(table, panel, "keep", no_frequencies)
  rows <- which(!is.na(match$variant))
  found <- source_variants(panel, match$variant[rows])
  ours <- matchable_columns(table)
  freq <- if (is.null(ours$freq)) {
    # Only their sum is used, so a sample stands for all.
    cohort_frequencies(panel)(evenly(match$variant[rows], 500))
  } else {
    abs(match$swapped[rows] - ours$freq[rows])
  }
  sites <- new_sites(
    first_known(ours$id[rows], found$id), found$chr, found$pos, found$effect_allele,
    found$other_allele, freq
  )
  take_rows(sites, found$other_is_ref)
}

# The sites of the rows of `table` whose `ref_allele` fits their alleles. With two sets of
# positions, `source` shows which is its own.
declared_alleles <- function(table, source = NULL) {
  ours <- matchable_columns(table)
  if (is.null(ours$ref_allele) || is.null(ours$chr) || is.null(ours$pos)) {
    return(new_sites())
  }
  if (!is.null(source) && !is.null(ours$alt_pos)) {
    found <- function(key) length(key$pair(source)$row)
    if (found(alternative_key(ours)) > found(position_key(ours))) ours <- on_other_build(ours)
  }
  alleles <- ours[c("effect_allele", "other_allele", "ref_allele")]
  alleles <- lapply(alleles, convert_distinct, upper_case)
  is_ref <- equal(alleles$effect_allele, alleles$ref_allele)
  fits <- is_ref | equal(alleles$other_allele, alleles$ref_allele) | is.na(alleles$other_allele)
  sites <- new_sites(
    ours$id, ours$chr, ours$pos, ifelse(is_ref, alleles$other_allele, alleles$effect_allele),
    alleles$ref_allele, abs(is_ref - (ours$freq %||% NA_real_))
  )
  take_rows(sites, fits & stats::complete.cases(sites[c("chr", "pos", "other_allele")]))
}

# The wanted sites whose reference allele is known: from the panel, and else from their own table.
# The records of `source` check both.
reference_sites <- function(source, handle, wanted, in_panel, has_blocks) {
  listed <- source_variants(source, columns = c("chr", "pos", "other_allele", "other_is_ref"))
  listed <- take_rows(listed, listed$other_is_ref)
  is_needed <- absent_is_reference(handle) || (is.null(handle$vcf$absent) && has_blocks)
  sites <- Map(credible_sites, wanted, in_panel, list(source), list(listed))
  refuted <- vapply(sites, is.null, NA)
  if (is_needed && any_unlisted(wanted[refuted], source)) refuse_refuted(vcf_paths(handle)[1])
  sites <- stack_rows(c(list(new_sites()), sites))
  if (is_needed && nrow(sites) == 0 && any_unlisted(wanted, source)) {
    refuse_unknown_reference(handle)
  }
  distinct_rows(sites, c("chr", "pos", "effect_allele", "other_allele"))
}

# NULL if the `listed` records refute all that is claimed about the table's reference alleles.
credible_sites <- function(table, in_panel, source, listed) {
  claims <- list(panel = in_panel, own = declared_alleles(table, source))
  refuted <- vapply(claims, is_refuted, NA, listed)
  claims[refuted] <- list(new_sites())
  panel_ref <- claims$panel$other_allele[match_places(claims$own, claims$panel)]
  overruled <- (panel_ref != claims$own$other_allele) %in% TRUE
  sites <- stack_rows(list(claims$panel, take_rows(claims$own, !overruled)))
  if (nrow(sites) > 0 || !any(refuted)) sites
}

# PLINK calls the major allele REF where it knows no better, and that is wrong at a quarter or so of
# the sites that a person's VCF lists. Two genome builds disagree at about 1% of them.
is_refuted <- function(sites, listed) {
  ref <- listed$other_allele[match_places(sites, listed)]
  telling <- (complement(sites$effect_allele) != sites$other_allele) %in% TRUE
  sum(equal(ref, sites$effect_allele)[telling]) > 0.05 * sum(equal(ref, sites$other_allele))
}

refuse_refuted <- function(path) {
  abort(
    "The reference alleles that were given contradict the REF of '", path, "', so they cannot ",
    "fill the sites that it leaves out. They are provisional, as those of a .bed are, or of ",
    "another genome build. Name a panel with true REF alleles in `open_genotypes(reference = )`."
  )
}

refuse_unknown_reference <- function(handle) {
  abort(
    "'", vcf_paths(handle)[1], "' does not say which allele is the reference at the sites that it ",
    "leaves out or puts in blocks. ",
    if (!is.null(handle$vcf$reference)) {
      "The panel lacks them, or its REF alleles are provisional, as those made from a .bed are. "
    },
    "Give the variants `chr`, `pos` and `ref_allele` columns, or name a panel with true REF ",
    "alleles, such as a .pvar file, in `open_genotypes(reference = )`."
  )
}
