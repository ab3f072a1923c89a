# From finished jobs to the table that pgs_score() returns.

assemble_scores <- function(scored) {
  jobs <- scored$jobs
  stacked <- !is.null(names(jobs))
  results <- lapply(jobs, score_result, scored, fields_read(scored$cohort$handle), axes_of(scored))
  if (!stacked) names(results) <- "score"
  columns <- lapply(results, `[[`, "columns")
  if (all(vapply(jobs, \(job) is.null(job$blend), NA))) {
    columns <- lapply(columns, \(own) own[names(own) != "reliability"])
  }
  ids <- scored$peers$ids
  logs <- lapply(jobs, function(job) replace(job$log, "status", list(job$match$status)))
  new_scores(
    if (stacked) stack_columns(columns, ids) else data.table::copy(c(list(id = ids), columns[[1]])),
    stack_named(lapply(results, `[[`, "scoring")), list(scored$peers),
    if (stacked) logs else logs[[1]]
  )
}

# A function that gives the scored people's axes of ancestry, and searches for them at most once.
axes_of <- function(scored) {
  axes <- scored$peers$axes
  function() {
    axes <<- axes %||% as.matrix(find_axes(scored$cohort$handle, scored$peers$search$variants)[-1])
    axes
  }
}

# `peers` has a new_peers() for each batch of people that rbind() has joined.
new_scores <- function(columns, scoring, peers, log) {
  # On a data frame, structure() would spell out millions of row names.
  scores <- structure(
    columns,
    row.names = .set_row_names(length(columns[[1]])), scoring = scoring, peers = peers,
    class = c("pgs_scores", "data.frame")
  )
  with_log(scores, log)
}

# Each column is a vector of its own, as data.table changes columns in place.
stack_columns <- function(scores, ids) {
  # The strings come last, as every garbage collection visits them.
  numbers <- c(data.table::rbindlist(scores))
  name <- rep.int(names(scores), rep.int(length(ids), length(scores)))
  c(list(name = name, id = rep.int(ids, length(scores))), numbers)
}

# A job's `columns`, and its row of `scoring`.
score_result <- function(job, scored, dosage_field, axes) {
  source <- scored$cohort$source
  people <- source_dim(source)[1]
  scoring <- describe_job(job, scored$cohort$handle, dosage_field, people)
  if (!is_viable(job)) {
    blank <- score_columns(rep(NA_real_, people), NULL, job$level, rep(NA_integer_, people))
    return(list(columns = blank, scoring = scoring))
  }
  scoring <- describe_tally(scoring, job, scored$peers$panel, axes)
  errors <- NULL
  if (!is.null(job$sets$main$post_sd)) {
    scoring$withheld <- interval_objection(job, scoring$variance_ratio, source)
    if (is.na(scoring$withheld)) errors <- score_errors(job)
  }
  scoring$individual_share <- errors$individual_share %||% NA_real_
  known <- function(x) if (!is.null(x)) replace_rows(x, job$unscored, NA)
  unread <- sum(job$match$status[which_na(job$tally$rows$called)] == "no_call")
  n_missing <- if (unread > 0) job$tally$n_missing + unread else job$tally$n_missing
  columns <- score_columns(
    known(job$tally$sums$main$score), known(errors$sd), job$level, n_missing,
    known(errors$reliability)
  )
  list(columns = columns, scoring = scoring)
}

# Columns with nothing in them share one vector, until assemble_scores() copies them.
score_columns <- function(score, sd, level, n_missing, reliability = NULL) {
  blank <- rep(NA_real_, length(score))
  end <- function(side) if (is.null(sd)) blank else score + side * interval_reach(level) * sd
  list(
    score = score, sd = sd %||% blank, lower = end(-1), upper = end(1), n_missing = n_missing,
    reliability = reliability %||% blank
  )
}

describe_job <- function(job, handle, dosage_field, people) {
  trait <- attr(job$weights, "trait", exact = TRUE)
  checksums <- cpp_checksums(as.double(job$weights[["weight"]]), job$weights[["id"]])
  new_scoring(
    center = job$center, level = job$level, overlap = job$overlap,
    withheld = if (is_viable(job)) job$withheld else job$shortfall,
    trait_variance = trait_variance(job$weights), checksum = checksums[1],
    id_checksum = checksums[2], dosage_field = dosage_field, male_x = handle$male_x,
    scale = as.character(trait$scale %||% NA), cases = as.double(trait$cases %||% NA),
    controls = as.double(trait$controls %||% NA), people = people, unscored = length(job$unscored)
  )
}

describe_tally <- function(scoring, job, panel, axes) {
  set <- job$sets$main
  rows <- job$tally$rows
  totals <- cpp_row_totals(set$weight, as.double(job$weights[["marginal"]] %||% set$weight), rows)
  scoring$variance_ratio <- variance_ratio(job, totals$cohort_variance, axes)
  scoring$predicted_sd <- sqrt(max(totals$center_variance, 0))
  scoring$centered_on <- center_label(job)
  if (!job$center) {
    return(scoring)
  }
  # What centring took from each score is known only if that is a sum of 2f times the weights.
  is_plain <- is.null(set$by_dosage) && length(job$blend$ancestries) <= 1 &&
    identical(job$tally$sums$main$score, job$tally$unscaled)
  if (is_plain) scoring$origin <- totals$origin
  scoring$divergence <- center_divergence(rows, scoring$people)
  # A fixed centre is the same whichever variants a batch has.
  scoring$center_checksum <- switch(scoring$centered_on,
    cohort = totals$origin,
    reference = cpp_checksums(rep(1, length(panel$ids)), panel$ids)[2],
    sum(abs(job$weights[["weight"]]) * first_known(job$given_freq, job$own_freq), na.rm = TRUE)
  )
  scoring
}

center_label <- function(job) {
  if (!job$center) {
    return("nothing")
  }
  used <- job$tally$rows$freq
  is_from <- function(freq) !is.null(freq) && isTRUE(all(used == freq | is.na(used)))
  if (is_from(job$given_freq)) {
    job$given_by
  } else if (is_from(first_known(job$given_freq, job$own_freq))) {
    job$given_by %||% "weights"
  } else {
    "cohort"
  }
}

center_divergence <- function(rows, people) {
  if (people < min_people_for_variance) {
    return(NA_real_)
  }
  at <- evenly(seq_along(rows$called), 5000)
  at <- at[which(rows$called[at] > 1)]
  hudson_fst(rows$cohort_freq[at], rows$freq[at], rows$called[at], Inf)
}
