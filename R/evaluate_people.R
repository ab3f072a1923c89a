# The row of `table_ids` for each of `ids`, both from id_text(). A repeated ID would join the wrong
# person.
match_people <- function(ids, table_ids, argument) {
  # chmatch() needs no hash table, so this is several times faster than duplicated().
  again <- data.table::chmatch(table_ids, table_ids) != seq_along(table_ids)
  repeated <- setdiff(table_ids[again], NA)
  if (length(repeated) > 0) repeated <- intersect(repeated, ids)
  if (length(repeated) > 0) {
    abort(
      "`", argument, "` has more than one row for ", count_of(length(repeated), "ID"), " (",
      first_few(repeated), "). People are joined by ID, so each needs one row and a unique ID."
    )
  }
  rows <- if (identical(ids, table_ids)) seq_along(ids) else data.table::chmatch(ids, table_ids)
  if (anyNA(ids)) rows[is.na(ids)] <- NA
  rows
}

# The people who have every score, the outcome, every covariate and a stratum: their `scores`,
# `response`, covariate `terms` and `stratum`. `people` counts them and those who were lost.
join_people <- function(sets, data, id, response, covariates, by) {
  ids <- sets[[1]]$id
  if (length(sets) > 1 || anyNA(ids)) ids <- unique(unlist(lapply(sets, `[[`, "id"), FALSE, FALSE))
  scores <- lapply(sets, function(set) set$score[match_people(ids, set$id, "scores")])
  scores <- drop_empty_scores(scores)
  data_ids <- if (is.null(id)) data[[id_column(data, ids)]] else people_column(data, id, "id")
  rows <- rows_of_people(ids, id_text(data_ids), data, "data")
  response <- response_rows(response, rows)
  terms <- person_variables(covariates, data, rows, ids, "covariates")
  if (any(lower_case(names(terms)) %in% lower_case(response$name))) {
    abort("The outcome \"", response$name, "\" cannot also be a covariate.")
  }
  groups <- person_variables(by, data, rows, ids, "by")
  lost <- lost_people(c(
    list(
      not_in_data = list(rows), missing_score = scores, missing_outcome = list(response$y),
      missing_covariate = terms
    ),
    if (length(groups) > 0) list(missing_stratum = groups)
  ))
  people <- c(
    used = length(ids) - sum(lengths(lost)), lengths(lost),
    not_scored = nrow(data) - length(ids) + length(lost$not_in_data)
  )
  kept <- if (people[["used"]] < length(ids)) seq_along(ids)[-unlist(lost, FALSE, FALSE)]
  keep <- function(x) if (is.null(kept)) x else x[kept]
  list(
    scores = lapply(scores, keep), response = response_rows(response, kept),
    terms = lapply(terms, keep), by = names(groups),
    stratum = if (length(groups) > 0) as_strata(lapply(groups, keep)), people = people
  )
}

# The row of `table`, whose IDs are `table_ids`, for each of `ids`.
rows_of_people <- function(ids, table_ids, table, argument) {
  rows <- match_people(ids, table_ids, argument)
  if (all_missing(rows)) rows <- match_people(ids, with_family(table_ids, table), argument)
  if (all_missing(rows)) {
    abort(
      "`scores` and `", argument, "` share no ID. The scores have ", first_few(ids), " and `",
      argument, "` has ", first_few(table_ids), ". ",
      if (argument == "data") "Name the ID column with `id =`" else "Call the ID column `id`",
      ", and read it as text."
    )
  }
  rows
}

# PLINK's exports name people FID_IID.
with_family <- function(ids, data) {
  family <- stats::na.omit(match(family_columns, lower_case(names(data))))
  paste(if (length(family) > 0) id_text(data[[family[1]]]) else ids, ids, sep = "_")
}

# pgs_score() gives NA for a score that matched too few variants. The others can still be judged.
drop_empty_scores <- function(scores) {
  empty <- vapply(scores, all_missing, NA)
  if (all(empty)) abort("Every score is NA.")
  if (any(empty)) warn("Left out, as NA for everyone: ", first_few(names(scores)[empty]), ".")
  scores[!empty]
}

# For each list of columns, the rows with a gap there and in no earlier list.
lost_people <- function(columns) {
  gaps <- function(x) c(which_na(x), if (is.numeric(x)) which_infinite(x) else which(x %in% ""))
  lost <- list()
  for (reason in names(columns)) {
    lost[[reason]] <- setdiff(as.integer(unlist(lapply(columns[[reason]], gaps))), unlist(lost))
  }
  lost
}

describe_people <- function(people) {
  lost <- people[-1][people[-1] > 0]
  paste0("Joined ", count_of(people[["used"]], "person", "people"), " by ID", left_out(lost), ".")
}

# A named list of cleaned variables, each in the order of `ids`. `given` has names of columns of
# `data`, whose `rows` are these people's; or is a table of people or its path; or a list of those.
person_variables <- function(given, data, rows, ids, argument) {
  clean <- function(columns, rows) Map(\(...) clean_variable(...)[rows], columns, names(columns))
  given <- as_people_table(given, names(data))
  if (is.data.frame(given)) {
    table <- id_and_values(given, ids, argument)
    return(clean(table[-1], rows_of_people(ids, table$id, given, argument)))
  }
  if (is.list(given) || is.character(given) && length(given) > 1) {
    return(do.call(c, lapply(unname(given), person_variables, data, rows, ids, argument)))
  }
  if (length(given) == 0) {
    return(list())
  }
  if (!is.character(given)) {
    abort("`", argument, "` must be names of columns in `data`, or a table with an `id` column.")
  }
  clean(stats::setNames(list(people_column(data, given, argument)), given), rows)
}

# A matrix with IDs as row names, or a path that is not one of the `columns`, as a data frame.
as_people_table <- function(x, columns) {
  if (is.matrix(x) && !is.null(rownames(x))) {
    return(data.frame(id = rownames(x), x, check.names = FALSE))
  }
  is_path <- is.character(x) && length(x) == 1 && !lower_case(x) %in% lower_case(columns)
  if (is_path && isTRUE(is_file(x))) people_table(x, "IID", NULL) else x
}

most_strata <- 100

as_strata <- function(groups) {
  for (name in names(groups)) {
    if (length(unique(groups[[name]])) > most_strata) {
      abort(
        "`by` must divide people into groups, but \"", name, "\" has over ", most_strata,
        " values. Group them first, as cut() does."
      )
    }
  }
  interaction(lapply(unname(groups), factor), drop = TRUE, sep = ", ", lex.order = TRUE)
}
