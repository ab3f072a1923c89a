absent_is_reference <- function(handle) identical(handle$vcf$absent, "reference")

# Adds the wanted variants that a sequencing VCF or a gVCF implies to be homozygous reference.
# `source` joins `parts`, and `in_panel` has the result of panel_alleles() for each wanted table.
with_absent_sites <- function(source, parts, handle, wanted, in_panel) {
  scans <- handle$cache$scanned$scans
  is_gvcf <- any(vapply(scans, \(scan) scan$has_blocks, NA))
  if (!is_gvcf && !absent_is_reference(handle)) {
    if (is.null(handle$vcf$absent)) check_not_sequenced(source, handle, wanted)
    return(source)
  }
  # Rows of `base` are those of `source`, and then the blocks.
  blocks <- lapply(scans, \(scan) scan$blocks)
  base <- join_parts(c(parts, stats::setNames(blocks, names(parts)[is_vcf_part(handle)])), handle)
  listed <- source_variants(source)
  spans <- stack_rows(lapply(blocks, source_variants, columns = c("chr", "pos")))
  spans$end <- unlist(lapply(scans, \(scan) scan$block_ends))

  sites <- stack_rows(c(in_panel, lapply(wanted, declared_alleles, base)))
  if (nrow(sites) == 0) {
    check_needs_no_reference(handle, wanted, listed, spans)
    return(source)
  }
  fill_sites(base, listed, spans, distinct_sites(sites), absent_is_reference(handle))
}

# These two spare the row names that make rbind() and `[` slow.
stack_rows <- function(tables) data.table::setDF(data.table::rbindlist(tables, use.names = TRUE))

take_rows <- function(table, rows) list2DF(lapply(table, `[`, rows))

distinct_sites <- function(sites) {
  copy <- data.table::rowid(
    chromosome_keys(sites$chr), sites$pos, sites$effect_allele, sites$other_allele
  )
  take_rows(sites, copy == 1)
}

any_unlisted <- function(wanted, listed) {
  any(vapply(wanted, function(table) {
    ours <- matchable_columns(table)
    placed <- function(chr, pos) {
      !is.na(match_places(list(chr = chr %||% NA, pos = pos %||% NA), listed))
    }
    named <- !is.na(ours$id) & ours$id %in% c(listed$id, unlist(strsplit(listed$id, ";")))
    !all(named | placed(ours$chr, ours$pos) | placed(ours$alt_chr, ours$alt_pos))
  }, NA))
}

check_not_sequenced <- function(source, handle, wanted) {
  paths <- vcf_paths(handle)
  if (!all(vapply(enc2native(paths), cpp_lists_only_differences, NA))) {
    return(invisible())
  }
  if (any_unlisted(wanted, source_variants(source, columns = c("id", "chr", "pos")))) {
    abort(
      "'", paths[1], "' lists only sites that differ from the reference genome, as a sequencing ",
      "VCF does, so leaving out its absent sites would bias the score. To take them as homozygous ",
      'reference, use `open_genotypes(absent = "reference")`. If they are truly unknown, use ',
      '`absent = "missing"`.'
    )
  }
}

check_needs_no_reference <- function(handle, wanted, listed, spans) {
  fills <- absent_is_reference(handle) || (is.null(handle$vcf$absent) && nrow(spans) > 0)
  if (fills && any_unlisted(wanted, listed)) {
    abort(
      "'", vcf_paths(handle)[1], "' does not say which allele is the reference at the sites that ",
      "it leaves out or puts in blocks. Give the variants `chr`, `pos` and `ref_allele` columns, ",
      "or name a panel that has them and declares its REF alleles, such as a .pvar file, in ",
      "`open_genotypes(reference = )`."
    )
  }
}

# `sites` count their ALT allele, of which a person has none where the file shows reference or
# another allele, or, with `everywhere`, shows nothing.
fill_sites <- function(base, listed, spans, sites, everywhere) {
  # A record with no ALT allele gives way to the sites, which name one.
  kept <- which(!is.na(listed$effect_allele) | is.na(match_places(listed, sites)))
  match <- list(variant = NA_integer_, status = rep("absent", nrow(sites)))
  if (length(kept) > 0) {
    with_ref <- cbind(sites, ref_allele = sites$other_allele)
    records <- table_source(take_rows(listed, kept))
    match <- align_variants(with_ref, records, "keep", no_frequencies)
  }
  found <- which(!is.na(match$variant) & !is.na(sites$id))
  listed$id[kept[match$variant[found]]] <- sites$id[found]

  record <- match_places(sites, listed)
  first_base <- function(allele) substr(allele, 1, 1)
  conflicts <- (first_base(listed$other_allele[record]) != first_base(sites$other_allele)) %in% TRUE
  evidence <- first_known(record, nrow(listed) + covering_span(sites, spans))
  implied <- if (everywhere) on_sequenced_chromosome(sites, base) else FALSE
  unlisted <- match$status %in% c("absent", "allele_mismatch")
  added <- which(unlisted & !conflicts & (!is.na(evidence) | implied))
  if (everywhere) check_same_build(sites, record, conflicts, spans)

  rows <- c(kept, evidence[added])
  known <- which(!is.na(rows))
  variants <- stack_rows(list(take_rows(listed, kept), take_rows(sites, added)))
  derived_source(base, variants, rows[known], known, sums = known <= length(kept))
}

# The reference block that holds each site, or NA.
covering_span <- function(sites, spans) {
  keys <- unique(chromosome_keys(spans$chr))
  offset <- function(places) match(chromosome_keys(places$chr), keys) * 2^32
  ascending <- order(offset(spans) + spans$pos)
  before <- findInterval(offset(sites) + sites$pos, (offset(spans) + spans$pos)[ascending])
  span <- c(NA, ascending)[before + 1]
  replace(span, which(offset(sites) + sites$pos > (offset(spans) + spans$end)[span]), NA)
}

# Nobody has the reference genotype all along a chromosome: then its file is missing.
on_sequenced_chromosome <- function(sites, source) {
  chr <- chromosome_keys(sites$chr)
  crowded <- names(which(table(chr) >= 20))
  !chr %in% setdiff(crowded, chromosome_keys(cpp_source_chromosomes(source)))
}

# On another genome build every site would seem absent, and so be scored as reference.
check_same_build <- function(sites, record, conflicts, spans) {
  agreeing <- sum(!is.na(record) & !conflicts)
  if (nrow(sites) >= 50 && nrow(spans) == 0 && agreeing < max(0.01 * nrow(sites), sum(conflicts))) {
    abort(
      "The VCF lists only ", format_count(agreeing), " of the ", count_of(nrow(sites), "variant"),
      ", where a person differs from the reference at a third or so of common ones. They are ",
      "likely on another genome build, so their absence cannot be taken as the reference genotype."
    )
  }
}
