# For each format, the endings of its main file and then of each file that it needs.
fileset_endings <- list(
  bed = list(".bed", c(".bim", ".bim.zst", ".bim.gz"), c(".fam", ".fam.gz"))
)

find_filesets <- function(paths) {
  if (length(paths) == 0 || anyNA(paths)) abort("`genotypes` must name at least one file, not NA.")
  parts <- lapply(path.expand(unname(paths)), find_fileset)
  main <- vapply(parts, \(part) part$files[[1]], "")
  if (anyDuplicated(main)) abort("'", main[anyDuplicated(main)], "' is given twice.")
  parts
}

is_file <- function(path) file.exists(path) & !dir.exists(path)

find_fileset <- function(path) {
  for (format in names(fileset_endings)) {
    endings <- unlist(fileset_endings[[format]])
    ending <- endings[endsWith(path, endings)]
    if (length(ending) > 0) {
      return(new_fileset(format, substr(path, 1, nchar(path) - nchar(ending))))
    }
  }
  for (format in names(fileset_endings)) {
    if (any(is_file(paste0(path, fileset_endings[[format]][[1]])))) {
      return(new_fileset(format, path))
    }
  }
  if (!is_file(path)) abort("Cannot find '", path, "', as a file or as the prefix of a fileset.")
  abort("'", path, "' is not a PLINK .bed file.")
}

new_fileset <- function(format, prefix) {
  files <- vapply(fileset_endings[[format]], function(endings) {
    candidates <- paste0(prefix, endings)
    if (!any(is_file(candidates))) abort("Cannot find '", candidates[1], "'.")
    normalizePath(candidates[is_file(candidates)][1], winslash = "/")
  }, "")
  list(format = format, files = files, stamps = file_stamps(files))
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
