# One source from the sources of a handle's parts, with the handle's people, in the order of `like`
# or of the first. Their names are for errors.
join_parts <- function(sources, handle, like = sources[[1]]) {
  if (length(handle$parts) == 1 && is.null(handle$people)) {
    return(sources[[1]])
  }
  first <- people_of(stats::setNames(list(like), names(sources)[1]), 1, handle$people)
  rows <- lapply(seq_along(sources), \(k) pair_people(first, people_of(sources, k, handle$people)))
  cpp_join_sources(sources, rows)
}

people_of <- function(sources, k, kept) {
  name <- names(sources)[k] %||% "the genotypes"
  ids <- source_ids(sources[[k]])
  row <- kept_rows(ids, kept, name)
  family <- cpp_source_people(sources[[k]], "family")[row]
  # PLINK writes 0, or the ID again, for a person who has no family.
  family[family == "0" | family == ids[row]] <- NA
  list(name = name, row = row, id = ids[row], family = family)
}

# The row in `other` of each person in `first`.
pair_people <- function(first, other) {
  order <- seq_along(first$id)
  if (!identical(first$id, other$id)) {
    check_same_people(first, other)
    check_same_people(other, first)
    order <- match(first$id, other$id)
  }
  clash <- which(first$family != other$family[order])[1]
  if (!is.na(clash)) {
    abort(
      "The files must hold the same people, but ", first$id[clash], " is of family ",
      first$family[clash], " in ", first$name, " and of family ", other$family[order[clash]],
      " in ", other$name, "."
    )
  }
  other$row[order]
}

check_same_people <- function(one, other) {
  absent <- setdiff(one$id, other$id)
  if (length(absent) > 0) {
    abort(
      "The files must hold the same people, but ", other$name, " lacks ",
      count_of(length(absent), "person", "people"), " of ", one$name, ": ", first_few(absent),
      ". Name those to keep with `open_genotypes(people = )`."
    )
  }
  if (anyDuplicated(one$id)) {
    abort(
      "The files list their people in different orders and cannot be joined, because ", one$name,
      " repeats the ID ", one$id[anyDuplicated(one$id)], "."
    )
  }
}

# Sex by ID, in PLINK's codes.
check_sex <- function(sex, ids) {
  if (is.data.frame(sex)) {
    names(sex) <- lower_case(names(sex))
    id <- intersect(id_columns, names(sex))[1]
    sex <- if (!is.na(id) && !is.null(sex[["sex"]])) stats::setNames(sex$sex, id_text(sex[[id]]))
  }
  if (!is.atomic(sex) || is.null(names(sex))) {
    abort("`sex` must be a vector named by ID, or a data frame with `id` and `sex`.")
  }
  codes <- c("1" = 1L, m = 1L, male = 1L, "2" = 2L, f = 2L, female = 2L)
  text <- lower_case(as.character(sex))
  bad <- unique(sex[!is.na(text) & !text %in% names(codes)])
  if (length(bad) > 0) {
    abort("`sex` must be 1, M or male, 2, F or female, or NA, not ", first_few(bad), ".")
  }
  if (!any(names(sex) %in% ids)) abort("`sex` names nobody in the genotypes: ", first_few(ids), ".")
  stats::setNames(codes[text], names(sex))
}

# 1 for males, 2 for females and NA where unknown. What the user gave overrides the files.
source_sex <- function(source, handle) {
  sex <- cpp_source_people(source, "sex")
  if (is.null(handle$sex)) {
    return(sex)
  }
  given <- match(source_ids(source), names(handle$sex))
  ifelse(is.na(given), sex, handle$sex[given])
}
