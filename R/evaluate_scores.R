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
  check_one_center(scores)
  columns <- as.list(scores)[intersect(c("id", "score", "sd", "lower", "upper"), names(scores))]
  if (inherits(scores, "pgs_standardized")) columns <- list(id = scores$id, score = scores$z)
  columns$id <- id_text(columns$id)
  split_scores(list2DF(columns), scores[["name"]], attr(scores, "scoring"))
}

split_scores <- function(table, name, scoring) {
  variance <- function(name) scoring[["trait_variance"]][match(name, scoring$name)]
  if (!is_stacked(table$id, name)) {
    return(stats::setNames(list(structure(table, trait_variance = variance("score"))), ""))
  }
  rows <- split(seq_along(name), factor(name, unique(name)))
  variances <- variance(names(rows))
  Map(function(rows, k) {
    structure(list2DF(lapply(table, `[`, rows)), trait_variance = variances[k])
  }, rows, seq_along(rows))
}

# A column of people's names is not a column of scores' names.
is_stacked <- function(id, name) {
  !is.null(name) && !anyNA(name) && (anyDuplicated(name) > 0 || anyDuplicated(id) > 0)
}

listed_score_sets <- function(scores, argument) {
  sets <- do.call(c, lapply(scores, score_sets, argument))
  if (is.null(names(scores)) || !all(nzchar(names(scores))) || anyDuplicated(names(sets))) {
    abort("Each score in the list `", argument, "` needs a name of its own.")
  }
  sets
}

is_one_score <- function(sets) identical(names(sets), "")
