# For each format, the endings of its main file and then of each file that it needs.
fileset_endings <- list(
  pgen = list(".pgen", c(".pvar", ".pvar.zst", ".pvar.gz"), c(".psam", ".psam.gz")),
  bed = list(".bed", c(".bim", ".bim.zst", ".bim.gz"), c(".fam", ".fam.gz")),
  bgen = list(".bgen"),
  vcf = list(c(".vcf", ".vcf.gz", ".vcf.bgz", ".vcf.zst", ".bcf"))
)

find_filesets <- function(paths, sample_file) {
  if (length(paths) == 0 || anyNA(paths)) abort("`genotypes` must name at least one file, not NA.")
  parts <- lapply(path.expand(unname(paths)), find_fileset)
  main <- vapply(parts, \(part) part$files[[1]], "")
  if (anyDuplicated(main)) abort("'", main[anyDuplicated(main)], "' is given twice.")
  parts <- lapply(with_sample_files(parts, sample_file), function(part) {
    part$stamps <- file_stamps(part$files)
    part
  })
  name_people(parts, names(paths) %||% character(length(paths)))
}

is_file <- function(path) file.exists(path) & !dir.exists(path)

first_file <- function(candidates) {
  found <- Find(is_file, candidates) %||% abort("Cannot find '", candidates[1], "'.")
  # A link keeps its own name, because its companions lie beside it and not beside its target.
  file.path(normalizePath(dirname(found), winslash = "/"), basename(found))
}

find_fileset <- function(path) {
  for (format in names(fileset_endings)) {
    endings <- fileset_endings[[format]]
    ending <- Filter(\(ending) endsWith(path, ending), unlist(endings))
    if (length(ending) == 0) next
    if (ending %in% endings[[1]]) endings[[1]] <- ending
    return(new_fileset(format, substr(path, 1, nchar(path) - nchar(ending)), endings))
  }
  if (is_file(path) && cpp_is_vcf(enc2native(path))) {
    return(list(format = "vcf", files = first_file(path)))
  }
  fileset_by_prefix(path)
}

fileset_by_prefix <- function(prefix) {
  mains <- lapply(fileset_endings, \(endings) Filter(is_file, paste0(prefix, endings[[1]])))
  found <- unlist(mains, use.names = FALSE)
  if (length(found) > 1) {
    abort("'", prefix, "' could mean ", toString(basename(found)), ". Give one with its ending.")
  }
  if (length(found) == 1) {
    return(find_fileset(found))
  }
  if (!is_file(prefix)) abort("Cannot find '", prefix, "', as a file or as a fileset's prefix.")
  if (with_text_files(prefix, cpp_is_consumer_file)) {
    return(list(format = "consumer", files = first_file(prefix)))
  }
  abort(
    "'", prefix, "' is not a .bed, .pgen, .bgen, VCF or BCF file, or a consumer test's download. ",
    order_hint, " A table of dosages, such as a .raw file, can be passed as a data frame."
  )
}

# Calls `read` on text files, unpacking those that the engine cannot read as they are. Errors name
# the files, and not their unpacked copies.
with_text_files <- function(paths, read) {
  scratch <- local_scratch()
  texts <- vapply(paths, \(path) open_text(path, scratch)$path, "", USE.NAMES = FALSE)
  tryCatch(do.call(read, as.list(texts)), pgsbayes_error = function(error) {
    for (k in seq_along(paths)) {
      error$message <- gsub(texts[k], paths[k], error$message, fixed = TRUE, useBytes = TRUE)
    }
    stop(error)
  })
}

new_fileset <- function(format, prefix, endings) {
  list(format = format, files = vapply(endings, \(any) first_file(paste0(prefix, any)), ""))
}

# A BGEN file takes the .sample file that the user names, else the one beside it, if any.
with_sample_files <- function(parts, sample_file) {
  bgen <- which(vapply(parts, \(part) part$format == "bgen", NA))
  if (!is.null(sample_file)) {
    if (length(bgen) == 0) abort("`sample_file` is for BGEN files.")
    if (!is.character(sample_file) || !length(sample_file) %in% c(1, length(bgen))) {
      abort("`sample_file` must be one path, or one for each BGEN file.")
    }
  }
  parts[bgen] <- Map(function(part, given) {
    beside <- Filter(is_file, sub("bgen$", "sample", part$files))
    part$sample_overrides <- !is.na(given)
    part$files <- c(part$files, if (is.na(given)) beside else first_file(path.expand(given)))
    part
  }, parts[bgen], rep_len(sample_file %||% NA, length(bgen)))
  parts
}

file_stamps <- function(files) {
  info <- file.info(files, extra_cols = FALSE)
  cbind(info$size, as.numeric(info$mtime))
}

check_unchanged <- function(part) {
  if (is.null(part$files)) {
    return(invisible())
  }
  changes <- rowSums(file_stamps(part$files) != part$stamps)
  if (anyNA(changes)) {
    abort("'", part$files[is.na(changes)][1], "' has been moved or deleted since it was opened.")
  }
  if (any(changes > 0)) {
    abort(
      "'", part$files[changes > 0][1], "' has changed since it was opened. ",
      "Call open_genotypes() on it again."
    )
  }
}
