# Whom people are ranked against.

# The people `ids` (or everyone) are compared with `groups`, which has a new_group() for each score.
# `pcs` and `group_pcs` are tables of the two sides' axes by ID, or NULL for no adjustment. The
# `strangers` among them have nobody to be compared with.
new_comparison <- function(groups, pcs, group_pcs, basis, ids = NULL, strangers = NULL) {
  list(
    groups = groups, pcs = pcs, group_pcs = group_pcs, basis = basis, ids = ids,
    strangers = strangers
  )
}

# People's scores, on the same origin as those that are compared with them.
new_group <- function(set, individual_share, shift = 0) {
  kept <- which(is.finite(set$score))
  list(
    id = set$id[kept], score = set$score[kept] + shift, sd = posterior_sds(set)[kept],
    individual_share = if (is.na(individual_share)) 1 else individual_share
  )
}

posterior_sds <- function(set) {
  width <- (set[["upper"]] %||% NA) - (set[["lower"]] %||% NA)
  rep_len(set[["sd"]] %||% (width / (2 * interval_reach(0.95))), length(set$score))
}

# A row of new_scoring() for each set. A lone score need not have the name that it was scored under.
scoring_of_sets <- function(scores, sets) {
  scoring <- scoring_table(scores)
  if (is.null(scoring)) {
    return(rep(list(new_scoring()), length(sets)))
  }
  names <- if (is_one_score(sets)) scores_of(scores)[["name"]][1] %||% "score" else names(sets)
  rows <- if (nrow(scoring) == 1 && length(sets) == 1) 1 else match(names, scoring$name)
  scoring_rows(scoring[rows, ])
}

choose_comparisons <- function(scores, sets, scorings, reference, pcs) {
  is_default <- is.null(pcs)
  pcs <- pcs_table(pcs, sets[[1]]$id)
  if (is.list(reference)) {
    groups <- reference_groups(reference, sets, scorings)
    return(list(new_comparison(groups, pcs, panel_pcs(pcs), "reference")))
  }
  if (is.null(reference) && has_reference(scores)) {
    return(lapply(peers_of(scores), panel_comparison, scorings, pcs, is_default))
  }
  if (!is.null(reference)) sets <- chosen_people(sets, reference)
  groups <- Map(new_group, sets, lapply(scorings, `[[`, "individual_share"))
  if (is_default) {
    people <- max(vapply(groups, \(group) length(group$id), 0))
    pcs <- if (people >= min_people_for_variance) affordable_axes(cohort_axes(scores), people)
  }
  list(new_comparison(groups, pcs, pcs, "cohort"))
}

chosen_people <- function(sets, reference) {
  if (is.logical(reference)) abort("`reference` must be IDs or scores, not TRUE and FALSE.")
  ids <- id_text(reference)
  absent <- setdiff(ids, sets[[1]]$id)
  if (length(absent) > 0) abort("`reference` has IDs with no score: ", first_few(absent), ".")
  lapply(sets, function(set) set[set$id %in% ids, ])
}

panel_pcs <- function(pcs) attr(pcs, "reference")[names(pcs)] %||% pcs

panel_comparison <- function(peers, scorings, pcs, is_default) {
  panel <- peers$panel %||% abort("Only some of these batches were scored with `reference =`.")
  names <- if (length(panel$scores) == 1) rep(1, length(scorings)) else collect(scorings, "name")
  groups <- lapply(panel$scores[names], function(scores) {
    new_group(list(id = panel$ids, score = scores$score, sd = scores$sd), scores$individual_share)
  })
  if (!is_default) {
    return(new_comparison(groups, pcs, panel_pcs(pcs), "reference", peers$ids))
  }
  table <- function(ids, axes) if (ncol(axes) > 0) data.frame(id = ids, axes)
  new_comparison(
    groups, table(peers$ids, peers$axes), table(panel$ids, panel$axes), "reference", peers$ids,
    peers$strangers
  )
}

report_strangers <- function(strangers, ids) {
  strangers <- intersect(strangers, ids)
  if (length(strangers) == 0) {
    return(invisible())
  }
  tell <- if (all(ids %in% strangers)) abort else warn
  tell(
    "There is no rank for ", count_of(length(strangers), "person", "people"), " (",
    first_few(strangers), "), whose genotypes are unlike anyone's in the `reference` panel. Use a ",
    "panel that has their ancestry, and check that their file covers the whole genome. ",
    "`pcs = FALSE` ranks them regardless."
  )
}

# The table of the cohort's own axes of ancestry, or NULL where there are no genotypes to look in.
cohort_axes <- function(scores) {
  batches <- peers_of(scores)
  if (inherits(scores, "pgs_fit") && is.null(batches[[1]]$axes)) {
    return(search_axes(scores$genotypes, thinned_variants(scores$weights)))
  }
  tables <- lapply(batches, function(peers) {
    search <- peers$search
    if (is.null(search)) {
      return(data.frame(id = peers$ids, peers$axes))
    }
    handle <- if (is.null(search$held)) with_cache(search$handle) else cpp_held(search$held)
    search_axes(handle, search$variants)
  })
  if (length(tables) > 1 && (any(lengths(tables) > 1) || have_drifted_apart(batches))) {
    abort(
      "These scores join batches of several ancestries, whose own axes are not comparable. Score ",
      "them with one `reference =`, or pass `pcs` for everyone, or `pcs = FALSE` for no adjustment."
    )
  }
  if (length(tables) == 1) tables[[1]]
}

# Fst is 0.1 between continents, and under 0.01 within most. Few variants measure it too roughly.
have_drifted_apart <- function(batches) {
  batches <- Filter(\(peers) length(peers$freq) >= 100, batches)
  any(vapply(batches[-1], function(peers) {
    first <- batches[[1]]
    length(peers$freq) == length(first$freq) &&
      hudson_fst(peers$freq, first$freq, length(peers$ids), length(first$ids)) > 0.02
  }, NA))
}

search_axes <- function(handle, variants) {
  search <- function() {
    if (is.null(handle)) abort("They were a matrix, which saved scores do not keep.")
    find_axes(handle, variants)
  }
  tryCatch(search(), pgsbayes_error = function(error) {
    abort(
      "Adjusting for ancestry needs the genotypes that were scored. ", conditionMessage(error),
      "\nOr pass `pcs`: principal components, or FALSE for no adjustment."
    )
  })
}

# A few people cannot pay for all the axes of the cohort that they come from.
affordable_axes <- function(pcs, people) {
  if (length(pcs) > 1) pcs[seq_len(min(length(pcs), 1 + people %/% 10))]
}

# Other people's scores, moved to the origin of each of the `sets`.
reference_groups <- function(reference, sets, scorings) {
  others <- score_sets(reference, "reference")
  theirs <- scoring_of_sets(reference, others)
  if (length(sets) > 1 || length(others) > 1) {
    at <- match(names(sets), names(others))
    if (anyNA(at)) abort("`reference` must have scores of the same names as `scores`.")
    others <- others[at]
    theirs <- theirs[at]
  }
  Map(function(set, other, ours, theirs) {
    shift <- if (all(is.na(set$score))) 0 else origin_shift(ours, theirs)
    new_group(other, theirs$individual_share, shift)
  }, sets, others, scorings, theirs)
}

# What to add to `theirs` to centre them as `ours` are.
origin_shift <- function(ours, theirs) {
  subject <- "`scores` and `reference`"
  check_same_weights(ours, theirs, subject)
  if (is.na(ours$center) || is.na(theirs$center) || have_same_center(ours, theirs)) {
    return(0)
  }
  origin <- function(scoring) if (scoring$center) scoring$origin else 0
  shift <- origin(theirs) - origin(ours)
  if (is.na(shift) || !have_same_variants(ours, theirs)) abort_other_center(ours, theirs, subject)
  shift
}

pcs_table <- function(pcs, ids) {
  if (is.null(pcs) || isFALSE(pcs)) {
    return(NULL)
  }
  if (is.matrix(pcs)) {
    if (is.null(rownames(pcs)) && nrow(pcs) != length(ids)) {
      abort("A matrix of `pcs` needs IDs as row names, or one row for each person in `scores`.")
    }
    pcs <- data.frame(id = rownames(pcs) %||% ids, unname(pcs))
  }
  if (!is.data.frame(pcs)) abort("`pcs` must be a data frame or a matrix, or FALSE.")
  table <- list2DF(id_and_values(pcs, ids, "pcs"))
  if (!all(vapply(table[-1], is.numeric, NA))) {
    abort("`pcs` must have an ID column and numbers only.")
  }
  if (ncol(table) > 1) structure(table, reference = attr(pcs, "reference"))
}

pcs_of <- function(ids, pcs, whose) {
  if (is.null(pcs)) {
    return(matrix(0, length(ids), 0))
  }
  values <- do.call(cbind, lapply(as.list(pcs)[-1], `[`, match_people(ids, pcs$id, "pcs")))
  absent <- ids[!is.finite(rowSums(values))]
  if (length(absent) > 0) {
    abort(
      "`pcs` has no values for ", count_of(length(absent), "person", "people"), " in `", whose,
      "`: ", first_few(absent), ". Pass `pcs` for everyone, or FALSE for no adjustment."
    )
  }
  values
}
