# People who each have files of their own, VCFs or consumer downloads, are stacked into one source.
# A first pass unites the wanted variants that they list, and a second keeps each person's genotypes
# at those, so that time and memory are linear in the people.

has_person_files <- function(handle) isTRUE(handle$stacked)

# Gives each consumer file its `person`, and each VCF too if the files are of several people, one
# in each. `labels` are the names of the paths.
name_people <- function(parts, labels) {
  formats <- collect(parts, "format")
  paths <- vapply(parts, \(part) part$files[[1]], "")
  ids <- rep(NA_character_, length(parts))
  unnamed <- formats == "consumer"
  if (length(parts) > 1 && all(formats %in% c("vcf", "consumer"))) {
    for (k in which(!unnamed)) {
      people <- source_ids(cpp_vcf_people(enc2native(paths[k])))
      if (length(people) != 1) break
      ids[k] <- people
    }
    if (anyNA(ids[!unnamed])) ids[] <- NA
  }
  for (files in split(seq_along(ids), ids)) {
    unnamed[files] <- length(files) > 1 && are_several_people(paths[files], ids[files[1]])
  }
  ids[unnamed] <- ids_from_paths(paths[unnamed], labels[unnamed])
  if (!any(unnamed) && length(unique(ids)) == 1) {
    return(parts)
  }
  Map(\(part, id) c(part, if (!is.na(id)) list(person = id)), parts, ids)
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
  isTRUE(mean(match_places(sites, sites) < seq_len(nrow(sites))) > 0.02)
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

stacked_source <- function(handle, wanted) {
  for (part in handle$parts) check_unchanged(part)
  cache <- handle$cache
  in_panel <- lapply(wanted, panel_alleles, reference_source(handle$vcf$reference, wanted))
  sites <- if (!is.null(wanted)) wanted_sites(c(wanted, in_panel))
  claims <- stack_rows(c(list(new_sites()), in_panel, lapply(wanted, declared_alleles)))
  is_held <- cpp_source_is_open(cache$source) && covers(cache$scanned, sites) &&
    !anyNA(match_places(claims, cache$claims))
  if (!is_held) {
    cache$source <- NULL
    cache$claims <- claims
    cache$source <- with_diploid_scale(stack_people(handle, wanted, in_panel, sites), handle)
  }
  cache$source
}

stack_people <- function(handle, wanted, in_panel, sites) {
  people <- person_handles(handle)
  lookup <- if (!is.null(sites)) c(sites, lookup = cpp_wanted_sites(sites))
  union <- unite_variants(people, lookup)
  has_blocks <- any(union$has_blocks)
  absent <- new_sites()
  if (!is.null(wanted) && (has_blocks || absent_is_reference(handle))) {
    absent <- reference_sites(union$source, handle, wanted, in_panel, has_blocks)
  }
  variants <- listed_and_absent(union$source, absent)
  check_memory(
    as.double(length(people)) * nrow(variants) * if (union$has_dosages) 2 else 0.25,
    paste("Holding the genotypes of", count_of(length(people), "person", "people"))
  )
  stack <- cpp_stack_people(
    stacked_people(handle), typed_variants(variants), union$has_dosages,
    \(k) scan_person(people[[k]], lookup)$evidence, workers("Reading genotypes")
  )
  lacking <- stack$unknown > 0 | any_unlisted(wanted, union$source)
  for (k in which(!union$has_blocks & lacking)) {
    if (any(is_vcf_part(people[[k]])) && is_taken_for_sequenced(people[[k]])) {
      refuse_sequenced(people[[k]])
    }
  }
  check_people_on_build(people, stack$listed, absent, variants, union$has_blocks)
  handle$cache$scanned <- list(sites = sites, scans = list(list(fields_used = union$fields_used)))
  stack$source
}

check_people_on_build <- function(people, listed, absent, variants, has_blocks) {
  freq <- if (nrow(absent) > 0) absent$freq else rep(NA_real_, nrow(variants))
  implied <- has_blocks |
    vapply(people, \(person) absent_is_reference(person) && any(is_vcf_part(person)), NA)
  few <- which(implied & listed < least_listed(freq, any(has_blocks)))[1]
  if (!is.na(few)) refuse_few_listed(vcf_paths(people[[few]])[1], listed[few], length(freq))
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
  list(scans = scans, evidence = new_evidence(records, scans, person))
}
