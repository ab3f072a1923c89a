# People who each have files of their own: VCFs or consumer downloads.

has_person_files <- function(handle) isTRUE(handle$stacked)

# Gives each consumer file its `person`, and each VCF too if the files are of several people, one
# in each. `labels` are the names of the paths.
name_people <- function(parts, labels) {
  formats <- collect(parts, "format")
  unnamed <- formats == "consumer"
  may_be_persons <- all(length(parts) > 1, formats %in% c("vcf", "consumer"))
  if (!any(may_be_persons, unnamed)) {
    return(parts)
  }
  paths <- vapply(parts, \(part) part$files[[1]], "")
  ids <- rep(NA_character_, length(parts))
  if (may_be_persons) ids[!unnamed] <- only_people(paths[!unnamed])
  for (files in split(seq_along(ids), ids)) {
    unnamed[files] <- length(files) > 1 && are_several_people(paths[files], ids[files[1]])
  }
  ids[unnamed] <- ids_from_paths(paths[unnamed], labels[unnamed])
  if (!any(unnamed) && length(unique(ids)) == 1) {
    return(parts)
  }
  Map(\(part, id) c(part, if (!is.na(id)) list(person = id)), parts, ids)
}

# The ID of the one person in each VCF, or all NA if any has more.
only_people <- function(paths) {
  ids <- rep(NA_character_, length(paths))
  for (k in seq_along(paths)) {
    people <- source_ids(cpp_vcf_people(enc2native(paths[k])))
    if (length(people) != 1) {
      return(replace(ids, TRUE, NA))
    }
    ids[k] <- people
  }
  ids
}

# Files with one ID are parts of one genome, unless they list the same sites, or begin on the same
# chromosome under a name that callers give to anybody.
are_several_people <- function(paths, id) {
  firsts <- lapply(enc2native(paths), \(path) source_variants(cpp_preview_vcf(path)$first_sites))
  if (matches("^(sample|unknown|default|tumor|normal)[ _]?0*1?$", id)) {
    starts <- chromosome_keys(unlist(lapply(firsts, \(sites) utils::head(sites$chr, 1))))
    if (anyDuplicated(starts) > 0) {
      return(TRUE)
    }
  }
  sites <- stack_rows(lapply(firsts, \(sites) unique(sites[c("chr", "pos")])))
  # A few indels lie where a file of the same person's SNPs has one.
  isTRUE(mean(data.table::rowid(chromosome_keys(sites$chr), sites$pos) > 1) > 0.02)
}

ids_from_paths <- function(paths, labels) {
  ids <- sub("([.](g|txt|csv|tsv|vcf|bcf|gvcf|gz|bgz|zst|zip|bz2|xz))+$", "", basename(paths), TRUE)
  if (anyDuplicated(ids)) ids <- paths
  given <- which(!is.na(labels) & nzchar(labels))
  replace(ids, given, labels[given])
}

stacked_people <- function(handle) {
  ids <- unique(collect(handle$parts, "person"))
  ids <- ids[kept_rows(ids, handle$people, "the files")]
  cpp_open_matrix(list(), typed_variants(data.frame()), list(
    family = NULL, id = id_text(ids), sex = NULL, count = length(ids)
  ))
}

# A handle for each person who is kept.
person_handles <- function(handle) {
  ids <- source_ids(stacked_people(handle))
  groups <- split(handle$parts, factor(collect(handle$parts, "person"), ids))
  lapply(unname(groups), function(parts) {
    person <- new_handle(parts)
    person$vcf <- handle$vcf
    person
  })
}

# A `source` with no people, and what the files hold.
unite_variants <- function(people, sites) {
  has_blocks <- logical(length(people))
  fields_used <- logical(length(dosage_fields))
  records_of <- function(k) {
    found <- scan_person(people[[k]], sites)
    has_blocks[k] <<- any(collect(found$scans, "has_blocks"))
    fields_used <<- Reduce(`|`, lapply(found$scans, `[[`, "fields_used"), fields_used)
    found$evidence
  }
  union <- cpp_unite_variants(length(people), records_of, workers("Listing variants"))
  c(union, list(has_blocks = has_blocks, fields_used = fields_used))
}

scan_person <- function(person, sites) {
  is_vcf <- is_vcf_part(person)
  decode <- function(...) decode_vcfs(..., run = quiet_workers())
  scans <- if (any(is_vcf)) scan_wanted(person, sites, decode)
  sources <- vector("list", length(is_vcf))
  sources[is_vcf] <- lapply(scans, `[[`, "source")
  sources[!is_vcf] <- lapply(person$parts[!is_vcf], open_consumer_file, sites$lookup)
  for (part in person$parts) check_unchanged(part)
  records <- sources[[1]]
  if (length(sources) > 1) records <- cpp_join_sources(sources, rep(list(1L), length(sources)))
  list(scans = scans, evidence = new_site_evidence(records, scans, person))
}
