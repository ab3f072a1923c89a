# People who each have files of their own, VCFs or consumer downloads, are stacked into one source.
# A first pass unites the wanted variants that they list, and a second keeps each person's genotypes
# at those, so that time and memory are linear in the people.

stacked_source <- function(handle, wanted) {
  for (part in handle$parts) check_unchanged(part)
  cache <- handle$cache
  in_panel <- lapply(wanted, panel_alleles, reference_source(handle$vcf$reference, wanted))
  sites <- if (!is.null(wanted)) wanted_sites(c(wanted, in_panel))
  claims <- stack_rows(c(list(new_sites()), in_panel, lapply(wanted, declared_alleles)))
  claims <- distinct_rows(claims, c("chr", "pos"))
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
