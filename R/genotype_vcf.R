dosage_fields <- c("DS", "HDS", "GP", "GT")

is_vcf_part <- function(handle) vapply(handle$parts, \(part) part$format == "vcf", NA)

vcf_paths <- function(handle) genotype_paths(handle)[is_vcf_part(handle)]

vcf_options <- function(handle, dosage_field, absent, reference) {
  given <- Filter(Negate(is.null), list(
    dosage_field = dosage_field, absent = absent, reference = reference
  ))
  if (length(given) > 0 && !any(is_vcf_part(handle))) {
    abort("`", names(given)[1], "` is for VCF and BCF files.")
  }
  list(
    field = if (!is.null(dosage_field)) check_choice(dosage_field, "dosage_field", dosage_fields),
    absent = if (!is.null(absent)) check_choice(absent, "absent", c("missing", "reference")),
    reference = if (!is.null(reference)) check_reference(reference)
  )
}

# `opened` has a source for each part, in which a VCF has no variants yet.
scanned_source <- function(handle, opened, wanted, once) {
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
  list(
    chr = as.character(unlist(lapply(places, \(place) place$chr))),
    pos = as.integer(unlist(lapply(places, \(place) place$pos))),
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

# The first row of `table` at each chromosome and position of `x`.
match_places <- function(x, table) {
  keys <- unique(chromosome_keys(table$chr))
  code <- function(places) match(chromosome_keys(places$chr), keys) * 2^32 + places$pos
  match(code(x), code(table), incomparables = NA)
}

# An index knows positions only. If they find little, they may be on another genome build while
# the IDs would match, so then the whole file is read. So it is when absence means something.
scan_wanted <- function(handle, sites, scan) {
  indexes <- vapply(vcf_paths(handle), function(path) {
    c(Filter(is_file, paste0(path, c(".csi", ".tbi"))), "")[1]
  }, "")
  if (isTRUE(sites$all_placed) && any(nzchar(indexes)) && !absent_is_reference(handle)) {
    scans <- scan(handle, sites, indexes)
    found <- sum(vapply(scans, function(scan) {
      held <- source_variants(scan$source, columns = c("chr", "pos"))
      sum(!is.na(match_places(held, sites))) + length(scan$block_ends)
    }, 0))
    if (found >= sites$variants / 2) {
      return(check_field_found(scans, handle))
    }
  }
  check_field_found(scan(handle, sites), handle)
}

decode_vcfs <- function(handle, sites, indexes = "", run = workers("Reading genotypes")) {
  store <- list(
    path = enc2native(tempfile("genotypes", tempdir(check = TRUE))),
    memory = getOption("pgsbayes.vcf_memory", 2^27)
  )
  files <- vcf_pieces(handle, indexes)
  cpp_scan_vcfs(files, field_code(handle), site_lookup(sites), store, run)
}

# Many files may share one.
site_lookup <- function(sites) sites$lookup %||% if (!is.null(sites)) cpp_wanted_sites(sites)

# A row for each piece of each file. Only an index shows where a file can be cut.
vcf_pieces <- function(handle, indexes, each = 1) {
  paths <- vcf_paths(handle)
  indexes <- rep_len(indexes, length(paths))
  pieces <- ifelse(nzchar(indexes), each, 1)
  file <- rep(seq_along(paths), pieces)
  list2DF(list(
    file = file, path = enc2native(paths)[file], index = enc2native(indexes)[file],
    piece = sequence(pieces), pieces = pieces[file]
  ))
}

field_code <- function(handle) match(handle$vcf$field %||% NA, dosage_fields) - 1L

check_field_found <- function(scans, handle) {
  field <- handle$vcf$field
  for (k in seq_along(scans)) {
    used <- dosage_fields[scans[[k]]$fields_used]
    if (!is.null(field) && length(used) > 0 && !field %in% used) {
      abort("'", vcf_paths(handle)[k], "' has no ", field, " field, which `dosage_field` asks for.")
    }
  }
  scans
}

count_vcf_variants <- function(handle) {
  cache <- handle$cache
  if (is.null(cache$vcf_variants)) {
    scans <- decode_vcfs(handle, list(chr = character(), pos = integer(), id = character()))
    cache$vcf_variants <- as.integer(sum(vapply(scans, \(scan) scan$variants_seen, 0)))
  }
  cache$vcf_variants
}

# Such as "DS", or "DS, GT" where records differ. NA for other formats.
fields_read <- function(handle) {
  used <- Reduce(`|`, lapply(handle$cache$scanned$scans, \(scan) scan$fields_used))
  if (any(used)) toString(dosage_fields[used]) else NA_character_
}
