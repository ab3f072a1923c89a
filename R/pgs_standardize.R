#' Scores as z values and percentiles
#'
#' Says where each score lies among those of people like its owner: in the panel that
#' `pgs_score(reference = )` was given, or else in the cohort.
#'
#' @section Ancestry:
#' Allele frequencies shift the mean and the spread of a score between ancestries, whatever the
#' trait does. So both are fitted as smooth functions of the axes of ancestry, and each person is
#' compared with people of like ancestry. This does not make the score equally accurate for all.
#'
#' By default, up to ten axes of genome-wide structure are looked for in the panel, or else in the
#' cohort's genotypes. Large files must still be in place for that, and scores of a large matrix
#' keep it in memory until they are saved. An axis counts only if, found in one half of the genome,
#' it also explains variance throughout the other. So nothing is taken from the scores of a
#' homogeneous cohort, or for a region of strong LD. Large families count as structure. A plain data
#' frame, or a comparison with other scores as `reference`, is adjusted only by `pcs`. Someone whose
#' genotypes lie far from everyone's in the panel gets no rank.
#'
#' @section Intervals:
#' `percentile` is the rank of a person's score among the group's scores. Its interval and
#' `prob_above` are about the rank of their true genetic value among the group's true values, which
#' spread more widely than their estimates. So `prob_above` averages 0.1 for the top tenth. Error
#' that everyone shares changes no rank, and is left out.
#'
#' @param scores A result of [pgs()] or [pgs_score()], or any data frame with `id` and `score`.
#' @param reference Another group to compare with: the IDs of some of the scored people, such as the
#'   controls, or other people's scores from the same weights.
#' @param pcs A result of [ancestry_pcs()], a data frame of `id` and numeric columns, or a matrix
#'   with a row for each person; `FALSE` for no adjustment. It must cover the reference group too,
#'   as `ancestry_pcs(genotypes, reference)` does.
#' @param above The percentile, from 1 to below 100, that `prob_above` refers to.
#' @return A data frame with the rows of `scores`: `id`, `score`, `z`, `z_lower`, `z_upper`,
#'   `percentile`, `percentile_lower`, `percentile_upper`, and `prob_above`, the posterior
#'   probability of lying above the percentile `above`. Percentiles run from 0 to 100 and are ranks
#'   in the reference group, so they assume no normal distribution.
#' @examples
#' set.seed(1)
#' scores <- data.frame(id = paste0("p", 1:200), score = rnorm(200), sd = runif(200, 0.2, 0.6))
#' pgs_standardize(scores, above = 95)
#' pgs_standardize(scores, reference = scores$id[1:100])
#' @export
pgs_standardize <- function(scores, reference = NULL, pcs = NULL, above = 90) {
  check_given()
  check_number(above, "above", function(x) x >= 1 && x < 100, "a percentile from 1 to below 100")
  if (inherits(scores, "pgs_standardized")) abort("`scores` is already standardized.")
  placed <- place_scores(scores, reference, pcs, above)
  shown <- c(
    "id", "score", "z", "z_lower", "z_upper", "percentile", "percentile_lower", "percentile_upper",
    "prob_above"
  )
  table <- stack_named(lapply(placed$sets, `[`, shown))
  structure(
    if (is_one_score(placed$sets)) table[-1] else table,
    class = c("pgs_standardized", "data.frame"),
    standardization = list(
      above = above, pcs = placed$axes, level = scoring_field(scores, "level"),
      reference = placed$people, own = is.null(reference) && placed$basis == "cohort"
    )
  )
}

# Each person's peers: the `mean` and `spread` of their scores and the `true_spread` of their true
# values, with the person's own `sd` about them.
peer_moments <- function(scores, reference = NULL, pcs = NULL) {
  placed <- place_scores(scores, reference, pcs, above = NULL)
  placed$sets <- lapply(placed$sets, \(set) list2DF(set[c("mean", "spread", "sd", "true_spread")]))
  placed
}

# `sets` has the columns of place_people() for each of score_sets(). The people are compared, on so
# many `axes`, with so many `people` of the "cohort" or of a "reference", which is the `basis`.
new_placed <- function(sets, basis, axes, people) {
  list(sets = sets, basis = basis, axes = axes, people = people)
}

place_scores <- function(scores, reference, pcs, above) {
  sets <- score_sets(scores, "scores")
  if (!is.data.frame(scores_of(scores)) && !is.list(reference)) {
    # Each result in a list knows its own peers.
    each <- lapply(scores, place_scores, reference, pcs, above)
    placed <- stats::setNames(do.call(c, unname(lapply(each, `[[`, "sets"))), names(sets))
    return(replace(each[[1]], "sets", list(placed)))
  }
  check_one_center(scores)
  scorings <- scoring_of_sets(scores, sets)
  comparisons <- choose_comparisons(scores, sets, scorings, reference, pcs)
  report_strangers(collect(comparisons, "strangers"), sets[[1]]$id)
  place_set <- function(set, scoring, k) {
    parts <- lapply(comparisons, function(comparison) {
      people <- if (length(comparisons) > 1) set[set$id %in% comparison$ids, ] else set
      place_people(people, comparison$groups[[k]], comparison, scoring$level, above)
    })
    if (length(parts) == 1) parts[[1]] else in_order_of(set$id, parts)
  }
  first <- comparisons[[1]]
  new_placed(
    Map(place_set, sets, scorings, seq_along(sets)), first$basis, max(length(first$pcs) - 1, 0),
    sum(!is.na(first$groups[[1]]$score))
  )
}

in_order_of <- function(ids, parts) {
  all <- data.table::rbindlist(parts)
  rows <- match(ids, all$id)
  if (anyNA(rows) || anyDuplicated(all$id)) {
    abort(
      "These scores join batches that each have their own panel scores, and need IDs that are ",
      "distinct and unchanged to find them. Standardize each batch before joining them."
    )
  }
  lapply(all, `[`, rows)
}

#' @export
print.pgs_standardized <- function(x, n = 10, ...) {
  about <- attr(x, "standardization")
  if (is.null(about) || ncol(x) != 9 + !is.null(x[["name"]])) {
    return(NextMethod())
  }
  writeLines(strwrap(paste0(
    "Scores ", describe_standardization(about), ". prob_above is the probability of lying above ",
    "percentile ", about$above, "."
  )))
  shown <- utils::head(x, n)
  span <- function(name, format) {
    lower <- shown[[paste0(name, "_lower")]]
    upper <- shown[[paste0(name, "_upper")]]
    interval <- sprintf(paste0(" (", format, " to ", format, ")"), lower, upper)
    paste0(sprintf(format, shown[[name]]), ifelse(is.na(lower), "", interval))
  }
  table <- data.frame(
    as.list(shown)[intersect(c("name", "id"), names(x))],
    score = format(shown$score, digits = 2), z = span("z", "%5.2f"),
    percentile = span("percentile", "%5.1f"), prob_above = round(shown$prob_above, 3)
  )
  print(table, row.names = FALSE)
  if (nrow(x) > n) writeLines(paste("... and", count_of(nrow(x) - n, "more row")))
  invisible(x)
}

describe_standardization <- function(about) {
  paste0(
    "ranked among ", count_of(about$reference, "person", "people"),
    if (!about$own) " of a reference group",
    if (about$pcs > 0) paste(", adjusted for", count_of(about$pcs, "axis", "axes"), "of ancestry")
  )
}
