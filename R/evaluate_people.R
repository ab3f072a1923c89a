# Any accepted form of scores, as a named list of data frames with `id` and `score`. A lone score
# has the name "". Each carries the `trait_variance` of its GWAS, where that is known.
score_sets <- function(scores, argument) {
  if (inherits(scores, "pgs_fit")) {
    scores <- scores$scores
  } else if (is.list(scores) && !is.data.frame(scores)) {
    return(listed_score_sets(scores, argument))
  }
  if (!is.data.frame(scores) || !all(c("id", "score") %in% names(scores))) {
    abort(
      "`", argument, "` must be a result of pgs() or pgs_score(), ",
      "or a data frame with the columns `id` and `score`."
    )
  }
  if (!is.numeric(scores$score)) abort("The `score` column of `", argument, "` must be numeric.")
  if (nrow(scores) == 0) abort("`", argument, "` has no rows.")
  columns <- as.list(scores)[intersect(c("id", "score", "sd", "lower", "upper"), names(scores))]
  if (inherits(scores, "pgs_standardized")) columns <- list(id = scores$id, score = scores$z)
  columns$id <- id_text(columns$id)
  split_scores(list2DF(columns), scores[["name"]], attr(scores, "scoring"))
}

split_scores <- function(table, name, scoring) {
  variance <- function(name) scoring[["trait_variance"]][match(name, scoring$name)]
  # A column of people's names is not a column of scores' names.
  if (is.null(name) || anyNA(name) || !anyDuplicated(name) && !anyDuplicated(table$id)) {
    return(stats::setNames(list(structure(table, trait_variance = variance("score"))), ""))
  }
  sets <- split(table, factor(name, unique(name)))
  Map(function(set, name) structure(set, trait_variance = variance(name)), sets, names(sets))
}

listed_score_sets <- function(scores, argument) {
  sets <- do.call(c, lapply(scores, score_sets, argument))
  if (is.null(names(scores)) || !all(nzchar(names(scores))) || anyDuplicated(names(sets))) {
    abort("Each score in the list `", argument, "` needs a name of its own.")
  }
  sets
}

is_one_score <- function(sets) identical(names(sets), "")

# The row of `table_ids` for each of `ids`. A repeated ID would join the wrong person.
match_people <- function(ids, table_ids, argument) {
  table_ids <- id_text(table_ids)
  repeated <- intersect(table_ids[duplicated(table_ids, incomparables = NA)], ids)
  if (length(repeated) > 0) {
    abort(
      "`", argument, "` has more than one row for ", count_of(length(repeated), "ID"), " (",
      first_few(repeated), "). People are joined by ID, so each needs one row and a unique ID."
    )
  }
  match(ids, table_ids, incomparables = NA)
}

# The people who have every score, the outcome and every covariate.
join_study <- function(sets, data, outcome, covariates, id, type, case) {
  ids <- unique(unlist(lapply(sets, `[[`, "id"), use.names = FALSE))
  scores <- lapply(sets, function(set) set$score[match_people(ids, set$id, "scores")])
  scores <- drop_empty_scores(scores)
  data <- people_table(data, outcome)
  if (!is.null(id)) check_string(id, "id")
  data_ids <- if (is.null(id)) data[[id_column(data, ids)]] else people_column(data, id, "id")
  data_ids <- id_text(data_ids)
  rows <- match_people(ids, data_ids, "data")
  if (all(is.na(rows))) {
    abort(
      "`scores` and `data` share no ID. The scores have ", first_few(ids), " and `data` has ",
      first_few(data_ids), ". Name the ID column with `id =`, and read it as text."
    )
  }
  coded <- code_outcome(people_column(data, outcome, "outcome"), outcome, type, case)
  y <- coded$y[rows]
  terms <- covariate_terms(covariates, data, rows, ids)
  if (outcome %in% names(terms)) abort("The outcome \"", outcome, "\" cannot also be a covariate.")
  fate <- data.table::fcase(
    is.na(rows), "not_in_data", !all_known(scores, ids), "missing_score",
    !is.finite(y), "missing_outcome", !all_known(terms, ids), "missing_covariate",
    default = "used"
  )
  kinds <- c("used", "not_in_data", "missing_score", "missing_outcome", "missing_covariate")
  people <- c(table(factor(fate, kinds)), not_scored = nrow(data) - sum(!is.na(rows)))
  keep <- function(x) x[fate == "used"]
  study <- list(
    scores = lapply(scores, keep), y = keep(y), binary = coded$binary, case = coded$case,
    covariates = names(terms), people = people
  )
  with_design(study, lapply(terms, keep))
}

# pgs_score() gives NA for a score that matched too few variants. The others can still be judged.
drop_empty_scores <- function(scores) {
  empty <- vapply(scores, function(score) all(is.na(score)), NA)
  if (all(empty)) abort("Every score is NA.")
  if (any(empty)) warn("Left out, as NA for everyone: ", first_few(names(scores)[empty]), ".")
  scores[!empty]
}

all_known <- function(columns, ids) {
  known <- lapply(columns, function(x) if (is.numeric(x)) is.finite(x) else !is.na(x) & x != "")
  Reduce(`&`, known, rep(TRUE, length(ids)))
}

describe_people <- function(people) {
  lost <- people[-1][people[-1] > 0]
  paste0("Joined ", count_of(people[["used"]], "person", "people"), " by ID", left_out(lost), ".")
}

people_table <- function(data, outcome) {
  if (is.data.frame(data)) {
    return(data)
  }
  if (!is.character(data) || length(data) != 1 || !is_file(data)) {
    abort("`data` must be a data frame, or the path of a file that exists.")
  }
  read_people(data, outcome)
}

read_people <- function(file, outcome) {
  lines <- iconv(readLines(file, warn = FALSE), "UTF-8", "UTF-8", sub = "byte")
  lines <- lines[nzchar(trimws(lines)) & !startsWith(lines, "##")]
  # Titles may stand above the header, which has the outcome's name as a field.
  names_outcome <- \(line) tolower(outcome) %in% trimws(strsplit(line, "[\t,;\"]")[[1]])
  header <- Position(names_outcome, tolower(utils::head(lines, 20)), nomatch = 1)
  lines <- lines[seq_along(lines) >= header]
  if (length(lines) < 2) abort("'", file, "' has no rows below a header.")
  # Spreadsheets that write decimal commas separate the fields with semicolons or tabs.
  commas <- !grepl(",", lines[1]) && any(grepl("[0-9],([0-9]{1,2}\\b|[0-9]{4})", lines))
  table <- tryCatch(
    data.table::fread(
      text = paste(lines, collapse = "\n"), header = TRUE, dec = if (commas) "," else ".",
      keepLeadingZeros = TRUE, integer64 = "character", encoding = "UTF-8", data.table = FALSE
    ),
    warning = identity, error = identity
  )
  if (inherits(table, "condition")) abort("Cannot read '", file, "': ", conditionMessage(table))
  table
}

people_column <- function(data, name, argument) {
  at <- which(names(data) == name)
  if (length(at) == 0) at <- which(tolower(names(data)) == tolower(name))
  if (length(at) > 1) abort("`data` has several columns called \"", name, "\".")
  if (length(at) == 0) {
    abort(
      "`", argument, "` names \"", name, "\", which is not a column of `data`. It has ",
      first_few(names(data), 12), "."
    )
  }
  data[[at]]
}

id_column <- function(data, ids, argument = "data") {
  usual <- match(c("id", "iid", "#iid", "x.iid"), tolower(names(data)))
  if (!all(is.na(usual))) {
    return(usual[!is.na(usual)][1])
  }
  holds_ids <- vapply(data, function(x) !is.numeric(x) && any(x %in% ids), NA)
  if (sum(holds_ids) != 1) {
    abort(
      "Cannot tell which column of `", argument, "` holds the IDs: ", first_few(names(data), 12),
      ". Call it `id`", if (argument == "data") ", or name it with `id =`", "."
    )
  }
  which(holds_ids)
}

# A table of people as a list: `id`, and then every column that names neither them nor their family.
id_and_values <- function(table, ids, argument) {
  column <- id_column(table, ids, argument)
  values <- as.list(table)[-column]
  c(list(id = id_text(table[[column]])), values[!tolower(names(values)) %in% family_columns])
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
    column <- numbers_if_possible(people_column(data, name, "covariates"))
    refuse_stray_text(column, name)
    (if (is.numeric(column)) without_plink_missing(column) else column)[rows]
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
  study$qr <- qr(study$design)
  study$df <- n - study$qr$rank - 1
  study$y_residual <- qr.resid(study$qr, study$y)
  if (!varies(study$y_residual, study$y)) {
    abort("The outcome is the same for everyone joined, or is fixed by the covariates.")
  }
  if (study$binary && study$qr$rank > 1) {
    study$baseline_auc <- delong_auc(logistic_fit(study$design, study$y)$linear.predictors, study$y)
  }
  study
}
