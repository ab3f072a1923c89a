# The row of `table_ids` for each of `ids`, both from id_text(). A repeated ID would join the wrong
# person.
match_people <- function(ids, table_ids, argument) {
  repeated <- unique(table_ids[duplicated(table_ids, incomparables = NA)])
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

# The people who have every score, the outcome and every covariate.
join_study <- function(sets, data, outcome, covariates, id, type, case) {
  ids <- sets[[1]]$id
  if (length(sets) > 1 || anyNA(ids)) ids <- unique(unlist(lapply(sets, `[[`, "id"), FALSE, FALSE))
  scores <- lapply(sets, function(set) set$score[match_people(ids, set$id, "scores")])
  scores <- drop_empty_scores(scores)
  if (!is.null(id)) check_string(id, "id")
  data <- people_table(data, outcome, id)
  data_ids <- if (is.null(id)) data[[id_column(data, ids)]] else people_column(data, id, "id")
  data_ids <- id_text(data_ids)
  rows <- match_people(ids, data_ids, "data")
  if (all_missing(rows)) rows <- match_people(ids, with_family(data_ids, data), "data")
  if (all_missing(rows)) {
    abort(
      "`scores` and `data` share no ID. The scores have ", first_few(ids), " and `data` has ",
      first_few(data_ids), ". Name the ID column with `id =`, and read it as text."
    )
  }
  coded <- code_outcome(people_column(data, outcome, "outcome"), outcome, type, case)
  y <- coded$y[rows]
  terms <- covariate_terms(covariates, data, rows, ids)
  if (outcome %in% names(terms)) abort("The outcome \"", outcome, "\" cannot also be a covariate.")
  lost <- lost_people(list(
    not_in_data = list(rows), missing_score = scores, missing_outcome = list(y),
    missing_covariate = terms
  ))
  people <- c(
    used = length(ids) - sum(lengths(lost)), lengths(lost),
    not_scored = nrow(data) - length(ids) + length(lost$not_in_data)
  )
  keep <- function(x) if (people[["used"]] < length(ids)) x[-unlist(lost, FALSE, FALSE)] else x
  study <- list(
    scores = lapply(scores, keep), y = keep(y), binary = coded$binary, case = coded$case,
    covariates = names(terms), people = people
  )
  with_design(study, lapply(terms, keep))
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

# A named list of covariates, each in the order of `ids`.
covariate_terms <- function(covariates, data, rows, ids) {
  if (is.data.frame(covariates)) {
    table <- id_and_values(covariates, ids, "covariates")
    return(lapply(table[-1], `[`, match_people(ids, table$id, "covariates")))
  }
  if (is.list(covariates)) {
    return(do.call(c, lapply(unname(covariates), covariate_terms, data, rows, ids)))
  }
  if (!is.null(covariates) && !is.character(covariates)) {
    abort("`covariates` must be names of columns in `data`, or a data frame with an `id` column.")
  }
  lapply(stats::setNames(nm = covariates), function(name) {
    column <- as_variable(people_column(data, name, "covariates"), name)
    refuse_stray_text(column, name)
    (if (is.numeric(column)) without_plink_missing(without_far_codes(column)) else column)[rows]
  })
}

# Otherwise one "unknown" among ages would make a category of every age.
refuse_stray_text <- function(column, name) {
  kinds <- if (is.character(column)) stats::na.omit(unique(column))
  text <- kinds[is.na(suppressWarnings(as.numeric(kinds)))]
  if (length(kinds) > 10 && length(text) < length(kinds) / 2) {
    abort(
      "The covariate \"", name, "\" has text among its numbers: ", first_few(text),
      ". Make that NA, or make the column a factor."
    )
  }
}

with_design <- function(study, terms) {
  n <- length(study$y)
  columns <- lapply(terms, function(x) {
    if (is_text(x)) x else as.numeric(x) - mean(as.numeric(x))
  })
  width <- vapply(columns, function(x) if (is.numeric(x)) 1 else length(unique(x)) - 1, 0)
  if (n < sum(width) + 5) {
    abort("Too few people to judge a score with ", count_of(sum(width), "covariate term"), ". ",
      describe_people(study$people))
  }
  if (study$binary && min(sum(study$y), sum(1 - study$y)) < 2) {
    abort("A binary outcome needs at least 2 cases and 2 controls among the people joined.")
  }
  indicators <- function(x) outer(as.character(x), unique(as.character(x))[-1], `==`)
  columns <- lapply(unname(columns), function(x) if (is.numeric(x)) x else indicators(x))
  study$design <- do.call(cbind, c(list(rep(1, n)), columns))
  fit <- stats::.lm.fit(study$design, do.call(cbind, c(list(study$y), unname(study$scores))))
  study$df <- n - fit$rank - 1
  study$y_residual <- fit$residuals[, 1]
  study$residuals <- lapply(seq_along(study$scores), function(k) fit$residuals[, k + 1])
  names(study$residuals) <- names(study$scores)
  if (!varies(study$y_residual, study$y)) {
    abort("The outcome is the same for everyone joined, or is fixed by the covariates.")
  }
  if (study$binary && fit$rank > 1) {
    study$baseline_auc <- delong_auc(logistic_fit(study$design, study$y)$linear.predictors, study$y)
  }
  study
}
