# The group that people are ranked against, on the same origin as their own scores.

scoring_table <- function(scores) {
  attr(if (inherits(scores, "pgs_fit")) scores$scores else scores, "scoring")
}

scoring_field <- function(scores, name) scoring_table(scores)[[name]][1]

is_centred <- function(scores) scoring_field(scores, "center")

# For each set of scores, the reference group's on the same origin.
reference_groups <- function(reference, sets, scores) {
  if (is.null(reference)) {
    return(sets)
  }
  if (!is.list(reference)) {
    if (is.logical(reference)) abort("`reference` must be IDs or scores, not TRUE and FALSE.")
    ids <- id_text(reference)
    absent <- setdiff(ids, sets[[1]]$id)
    if (length(absent) > 0) abort("`reference` has IDs with no score: ", first_few(absent), ".")
    return(lapply(sets, function(set) set[set$id %in% ids, ]))
  }
  groups <- score_sets(reference, "reference")
  if (length(sets) > 1 || length(groups) > 1) {
    absent <- setdiff(names(sets), names(groups))
    if (length(absent) > 0) abort("`reference` must have scores of the same names as `scores`.")
    groups <- groups[names(sets)]
  }
  if (inherits(scores, "pgs_fit") && isFALSE(is_centred(reference))) {
    groups[[1]]$score <- groups[[1]]$score - centring_shift(scores)
  } else {
    check_same_origin(sets[[1]], groups[[1]], is_centred(scores), is_centred(reference))
  }
  Map(function(group, set, name) {
    own <- if (!all(is.na(set$score))) scoring_row(scores, name)
    shift <- origin_shift(own, scoring_row(reference, name))
    structure(replace(group, "score", group$score + shift), apart = TRUE)
  }, groups, sets, names(sets))
}

# What pgs_score() recorded of one score, or NULL. A lone score need not have that name.
scoring_row <- function(scores, name) {
  scoring <- scoring_table(scores)
  if (NROW(scoring) > 1) scoring[match(name, scoring$name), ] else scoring
}

# Moves the reference group's scores to the centre of `own`, as each may have been centred on other
# frequencies. Uncentred sums over different variants have no common origin.
origin_shift <- function(own, group) {
  if (isTRUE(abs(own$checksum - group$checksum) > 1e-4 * own$checksum)) {
    abort("`scores` and `reference` were made with different weights. Score both with the same.")
  }
  gap <- abs(own$overlap - group$overlap)
  if (isTRUE(gap > 0.005) && !group$center) {
    abort(
      "`scores` and `reference` add up different variants, which shifts one against the other. ",
      "Score both on the variants that they share, or both with `center = TRUE` and one `freq =`."
    )
  }
  shift <- group$origin - own$origin
  if (isTRUE(gap < 1e-9 & !is.na(shift))) shift else 0
}

# What centring took from a fit's scores. Without posterior SDs, scoring again needs no draws.
centring_shift <- function(fit) {
  weights <- fit$weights[setdiff(names(fit$weights), "post_sd")]
  mean(suppressMessages(pgs_score(weights, fit$genotypes))$score - fit$scores$score)
}

check_same_origin <- function(set, group, set_centred, group_centred) {
  on_own_mean <- function(x) isTRUE(abs(mean(x$score)) < 1e-8 * stats::sd(x$score))
  both <- c(set_centred, group_centred)
  apart <- length(both) == 2 && all(both) && on_own_mean(set) && on_own_mean(group) &&
    !identical(set$score, group$score)
  if (apart || length(unique(both)) == 2) {
    abort(
      "`scores` and `reference` are not centred alike, so they cannot be compared. ",
      "Score both with `center = FALSE`, or both with the same `freq =`."
    )
  }
}
