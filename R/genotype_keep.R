# Which people of the genotypes to keep.

check_people <- function(people) {
  if (is.null(people)) {
    return(NULL)
  }
  if (!is.atomic(people) || is.logical(people) || length(people) == 0 || anyNA(people)) {
    abort("`people` must be a vector of one or more IDs, with no NA, or the path of a keep file.")
  }
  id_text(people)
}

# The places among `ids` of those `kept`, which must all be there.
kept_rows <- function(ids, kept, name) {
  unknown <- setdiff(kept, ids)
  if (length(unknown) > 0) {
    abort(
      "`people` has ", count_of(length(unknown), "ID"), " not in ", name, ": ", first_few(unknown),
      ". The IDs there are ", first_few(ids), "."
    )
  }
  if (is.null(kept)) seq_along(ids) else which(ids %in% kept)
}

# A person's ID comes before a file of that name.
with_keep_file <- function(handle) {
  path <- handle$people
  if (length(path) != 1 || !is_file(path)) {
    return(handle)
  }
  handle$people <- NULL
  sources <- if (has_person_files(handle)) list(stacked_people(handle)) else opened_parts(handle)
  ids <- Reduce(intersect, lapply(sources, source_ids))
  handle$people <- if (path %in% ids) path else read_keep_file(path, ids)
  handle
}

# Those of `ids` that a file lists: by IID alone, by FID and IID as for PLINK's --keep, or in a
# column with a name such as `id`. As in PLINK, it may list other people too.
read_keep_file <- function(path, ids) {
  rows <- read_text_table(path, header = FALSE, text = TRUE, comment = "##")
  named <- match(id_columns, lower_case(unlist(rows[1, ])))
  column <- c(named[!is.na(named)], NA)[1]
  if (!is.na(column)) rows <- rows[-1, , drop = FALSE]
  rows[] <- lapply(rows, spelled_out)
  own <- if (is.na(column)) min(2, length(rows)) else column
  readings <- list(rows[[own]])
  if (own > 1) readings <- c(readings, list(paste(rows[[1]], rows[[own]], sep = "_")))
  if (own > 1 && is.na(column)) readings <- c(readings, list(rows[[1]], do.call(paste, rows)))
  listed <- unique(readings[[which.max(vapply(readings, \(x) sum(ids %in% x), 0))]])
  kept <- intersect(listed, ids)
  if (length(kept) == 0) {
    abort(
      "'", path, "' lists nobody in the genotypes. It has ", first_few(listed), ", and they have ",
      first_few(ids), "."
    )
  }
  if (length(kept) < length(listed)) {
    inform(
      "The genotypes lack ", count_of(length(listed) - length(kept), "person", "people"), " of '",
      path, "': ", first_few(setdiff(listed, kept)), "."
    )
  }
  kept
}
