# A large job on VCF files takes two passes. The first lists where the wanted variants lie, and the
# second decodes them as they are read. Workers can share both, and no genotypes are stored.

should_list <- function(handle, opened, sites) {
  genotypes <- as.double(source_dim(opened[[1]])[1]) * (sites$variants %||% 0)
  most <- getOption("pgsbayes.vcf_genotypes", 1e10)
  check_number(most, "options(pgsbayes.vcf_genotypes)", \(x) x >= 0, "0 or more")
  (genotypes > most || worker_count(genotypes) > 1) && !absent_is_reference(handle) &&
    all(vapply(enc2native(vcf_paths(handle)), cpp_is_seekable, NA))
}

is_listed <- function(handle) !is.null(handle$cache$scanned$scans[[1]]$in_file)

# As decode_vcfs(), to which it leaves gVCFs, since their blocks are read many times.
list_vcfs <- function(handle, sites, indexes = "") {
  people <- source_dim(people_source(handle))[1]
  count <- max(1, worker_count(as.double(people) * sites$variants))
  pieces <- vcf_pieces(handle, indexes, ceiling(count / length(vcf_paths(handle))))
  runs <- split(pieces, ceiling(seq_len(nrow(pieces)) * count / nrow(pieces)))
  jobs <- lapply(unname(runs), \(run) list(pieces = run, field = field_code(handle), sites = sites))
  listings <- if (length(jobs) == 1) {
    list_pieces(jobs[[1]], workers("Reading genotypes"))
  } else {
    on_workers(list_pieces, jobs, "Reading genotypes", list(), \(all, more, k) c(all, more))
  }
  if (any(vapply(listings, \(listing) listing$has_blocks, NA))) {
    return(decode_vcfs(handle, sites, indexes))
  }
  unname(lapply(split(listings, pieces$file), \(file) open_listing(join_listings(file))))
}

# Plain data, which can pass between processes.
list_pieces <- function(job, workers = quiet_workers()) {
  scans <- cpp_scan_vcfs(job$pieces, job$field, site_lookup(job$sites), NULL, workers)
  Map(function(scan, path) {
    in_file <- list(
      path = path, field = job$field, rows = scan$listed,
      chromosomes = cpp_source_chromosomes(scan$source)
    )
    c(
      scan[c("variants_seen", "has_blocks", "example_id", "fields_used")],
      list(variants = source_variants(scan$source), in_file = in_file)
    )
  }, scans, job$pieces$path)
}

join_listings <- function(listings) {
  joined <- listings[[1]]
  joined$variants <- stack_rows(lapply(listings, `[[`, "variants"))
  joined$variants_seen <- sum(collect(listings, "variants_seen"))
  joined$fields_used <- Reduce(`|`, lapply(listings, `[[`, "fields_used"))
  joined$in_file$rows <- collect(listings, c("in_file", "rows"))
  joined$in_file$chromosomes <- unique(collect(listings, c("in_file", "chromosomes")))
  joined
}

# A scan, in which a source stands in for the table of `variants`.
open_listing <- function(listing) {
  file <- listing$in_file
  has_dosages <- any(listing$fields_used[dosage_fields != "GT"])
  source <- cpp_open_listed_vcf(
    file$path, typed_variants(listing$variants), file$chromosomes, file$rows, file$field,
    has_dosages
  )
  c(listing[names(listing) != "variants"], source = source)
}

# What a worker needs to open the same source. It matches nothing, so IDs and alleles stay here.
handle_for_worker <- function(handle) {
  listings <- lapply(handle$cache$scanned$scans, function(scan) {
    variants <- source_variants(scan$source, columns = c("chr", "pos"))
    c(scan[names(scan) != "source"], list(variants = variants))
  })
  handle[c("cache", "listings")] <- list(NULL, listings)
  handle
}
