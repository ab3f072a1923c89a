dosage_fields <- c("DS", "HDS", "GP", "AP", "GT")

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

check_reference <- function(reference) {
  if (is.data.frame(reference)) {
    check_variant_table(reference, "reference", c("chr", "pos", "ref_allele"))
    return(as.data.frame(reference))
  }
  if (!inherits(reference, "pgs_genotypes")) check_string(reference, "reference")
  if (is_site_list(reference)) first_file(path.expand(reference)) else open_genotypes(reference)
}

# Only the .pgen beside a .pvar records that its REF alleles are provisional.
is_site_list <- function(path) {
  if (!is.character(path) || !is_file(path)) {
    return(FALSE)
  }
  path <- enc2native(path.expand(path))
  pgen <- sub("[.]pvar([.](gz|zst))?$", ".pgen", path)
  if (pgen != path) !is_file(pgen) else cpp_is_vcf(path) && source_dim(cpp_vcf_people(path))[1] == 0
}

absent_is_reference <- function(handle) identical(handle$vcf$absent, "reference")

lists_only_differences <- function(paths) {
  vapply(enc2native(paths), \(path) cpp_preview_vcf(path)$only_differences, NA, USE.NAMES = FALSE)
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

# As SiteEvidence in src/genotypes/views/implied.h. `records` joins the handle's parts, and `scans`
# are those of its VCFs.
new_site_evidence <- function(records, scans, handle) {
  blocks <- stats::setNames(lapply(scans, `[[`, "blocks"), sprintf("'%s'", vcf_paths(handle)))
  list(
    records = records, blocks = if (length(blocks) > 0) join_parts(blocks, handle, records),
    block_ends = as.integer(collect(scans, "block_ends")),
    absent_is_reference = length(blocks) > 0 && absent_is_reference(handle),
    records_seen = sum(collect(scans, "variants_seen"))
  )
}
