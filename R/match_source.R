# The engine's view of a handle, for a job. With `wanted`, a list of variant tables, the source may
# leave out variants that none of them could match, and adds those that a VCF implies. The handle
# keeps the last one, and serves from it any request that it covers. `once` says that most variants
# will be read at most once.
genotype_source <- function(handle, wanted = NULL, once = FALSE) {
  if (has_person_files(handle)) {
    stacked_source(handle, wanted)
  } else if (any(is_vcf_part(handle))) {
    scanned_source(handle, wanted, once)
  } else {
    whole_source(handle)
  }
}

scanned_source <- function(handle, wanted, once) {
  opened <- opened_parts(handle)
  cache <- handle$cache
  in_panel <- lapply(wanted, panel_alleles, reference_source(handle$vcf$reference, wanted))
  sites <- if (!is.null(wanted)) wanted_sites(c(wanted, in_panel))
  if (!covers(cache$scanned, sites) || (is_listed(handle) && !once)) {
    cache$scanned <- list(sites = sites)
  }
  if (!cpp_source_is_open(cache$scanned$scans[[1]]$source)) {
    sites <- cache$scanned$sites
    scan <- if (once && should_list(handle, opened, sites)) list_vcfs else decode_vcfs
    scans <- scan_wanted(handle, sites, scan)
    for (part in handle$parts) check_unchanged(part)
    cache$scanned$scans <- scans
  }
  scans <- cache$scanned$scans
  opened[is_vcf_part(handle)] <- lapply(scans, \(scan) scan$source)
  source <- join_parts(opened, handle)
  if (!is.null(wanted)) source <- with_absent_sites(source, handle, wanted, in_panel)
  source <- with_diploid_scale(source, handle)
  unlisted <- vapply(scans, \(scan) scan$variants_seen - source_dim(scan$source)[2], 0)
  structure(source, listing = list(
    size = source_dim(source)[2] + sum(unlisted), placed = TRUE,
    id = vapply(scans, \(scan) scan$example_id, "")
  ))
}

# The positions and IDs under which a file could hold a variant of any of the tables.
wanted_sites <- function(tables) {
  tables <- lapply(Filter(\(table) NROW(table) > 0, tables), matchable_columns)
  ids <- unlist(lapply(tables, \(table) enc2utf8(table$id)))
  places <- lapply(tables, places_of)
  sites <- list2DF(list(
    chr = as.character(collect(places, "chr")), pos = as.integer(collect(places, "pos"))
  ))
  # Thousands of scores may share their variants.
  if (length(tables) > 1) sites <- distinct_rows(sites, c("chr", "pos"))
  list(
    chr = sites$chr, pos = sites$pos,
    id = as.character(ids[!is.na(ids)]),
    all_placed = all(vapply(places, \(place) place$all_placed, NA)),
    variants = max(0L, vapply(tables, \(table) length(table$id), 0L))
  )
}

places_of <- function(table) {
  chr <- pos <- NULL
  placed <- logical(length(table$id))
  for (prefix in c("", "alt_")) {
    own_chr <- table[[paste0(prefix, "chr")]]
    own_pos <- table[[paste0(prefix, "pos")]]
    if (is.null(own_chr) || is.null(own_pos)) next
    known <- !is.na(own_chr) & !is.na(own_pos)
    # Trimming shared bases can move a variant anywhere within its alleles.
    span <- pmax(allele_length(table$effect_allele[known]), 1L, na.rm = TRUE)
    chr <- c(chr, rep(own_chr[known], span))
    pos <- c(pos, sequence(span, from = own_pos[known]))
    placed <- placed | known
  }
  list(chr = chr, pos = pos, all_placed = all(placed))
}

# NULL sites stand for all.
covers <- function(scanned, sites) {
  if (is.null(scanned$scans) || is.null(scanned$sites) || is.null(sites)) {
    return(!is.null(scanned$scans) && is.null(scanned$sites))
  }
  held <- scanned$sites
  identical(held, sites) ||
    (all(sites$id %in% held$id) && !anyNA(match_places(sites, held)) &&
       (sites$all_placed || !held$all_placed))
}

source_on_worker <- function(handle) {
  handle$cache <- new.env(parent = emptyenv())
  handle$cache$scanned <- list(scans = lapply(handle$listings, open_listing))
  genotype_source(handle, once = TRUE)
}
