# One job for each table: its match, its frequencies and its `set` of arrays for the engine.
plan_scores <- function(tables, source, freq, ambiguous) {
  inputs <- c(variant_columns, "alt_chr", "alt_pos", "ref_allele", "freq", "unscorable")
  key <- function(table) {
    # Only its log tells where a row with no name belongs.
    nameless <- all_missing(table[["id"]] %||% NA) && all_missing(table[["pos"]] %||% NA)
    c(unname(.subset(table, inputs)), if (nameless) list(attr(table, "variant_log")))
  }
  shared <- first_identical(lapply(tables, key))
  aligned <- list()
  for (k in unique(shared)) aligned[[k]] <- align_weights(tables[[k]], source, freq, ambiguous)
  Map(function(table, job) {
    job$weights <- table
    if (job$has_duplicates) job$match <- unmatch_duplicates(job$match, table)
    job$set <- weight_set(table)
    if (is_per_sd(table)) convert_per_sd(job, source) else job
  }, tables, aligned[shared])
}

# For each item, the position of the first that is identical to it.
first_identical <- function(items) {
  first <- seq_along(items)
  distinct <- integer()
  for (k in seq_along(items)) {
    same <- Find(function(j) identical(items[[j]], items[[k]]), distinct)
    if (is.null(same)) distinct <- c(distinct, k) else first[k] <- same
  }
  first
}

align_weights <- function(weights, source, freq, ambiguous) {
  match <- align_variants(weights, source, ambiguous)
  unscorable <- which(!is.na(weights[["unscorable"]]))
  list(
    has_duplicates = max(tabulate(match$variant)) > 1L,
    match = unmatch(match, unscorable, weights[["unscorable"]][unscorable]),
    given_freq = given_frequencies(freq, weights),
    own_freq = own_frequencies(weights, match$freq_reversed)
  )
}

convert_per_sd <- function(job, source) {
  cohort <- matched_frequencies(job$match, cohort_frequencies(source))
  freq <- first_known(job$given_freq, cohort, job$own_freq)
  rows <- job$set$per_sd %in% TRUE
  unknown <- rows & (is.na(freq) | freq %in% c(0, 1))
  job$match <- unmatch(job$match, which(unknown & !is.na(job$match$variant)), "no_frequency")
  scale <- ifelse(rows, 1 / sqrt(heterozygosity(replace(freq, unknown, 0.5))), 1)
  job$set$weight <- job$set$weight * scale
  if (!is.null(job$set$post_sd)) job$set$post_sd <- job$set$post_sd * scale
  job
}

# For each job, its `sums` and `n_missing` by person, and its `freq` and `variance` by row.
sum_jobs <- function(jobs, source, center, handle) {
  keys <- lapply(
    jobs, function(job) c(job$match[c("variant", "swapped")], job[c("given_freq", "own_freq")])
  )
  members <- split(seq_along(jobs), first_identical(keys))
  sets <- lapply(jobs, `[[`, "set")
  groups <- lapply(members, function(at) c(keys[[at[1]]], list(sets = sets[at])))
  results <- sum_skipping_zeros(source, groups, center, handle)
  for (g in seq_along(members)) {
    for (s in seq_along(members[[g]])) {
      jobs[[members[[g]][s]]] <- replace(results[[g]], "sums", results[[g]]$sums[s])
    }
  }
  jobs
}

# As sum_groups(). A set that is mostly zeros, as after a threshold, is summed over its other rows
# in a group of its own. The first set stays, as a group's counts and frequencies cover every row.
sum_skipping_zeros <- function(source, groups, center, handle) {
  apart <- lapply(groups, \(group) which(c(FALSE, vapply(group$sets[-1], is_mostly_zeros, NA))))
  owner <- rep(seq_along(groups), lengths(apart))
  thin <- Map(function(group, s) {
    group$sets <- group$sets[s]
    group_rows(group, which(group$sets[[1]]$weight != 0))
  }, groups[owner], unlist(apart))
  for (g in unique(owner)) groups[[g]]$sets <- groups[[g]]$sets[-apart[[g]]]
  results <- sum_groups(source, c(groups, thin), center, handle)
  for (g in unique(owner)) {
    own <- lapply(results[length(groups) + which(owner == g)], \(result) result$sums[[1]])
    places <- c(seq_len(length(groups[[g]]$sets) + length(own))[-apart[[g]]], apart[[g]])
    results[[g]]$sums <- c(results[[g]]$sums, own)[order(places)]
  }
  results[seq_along(groups)]
}

is_mostly_zeros <- function(set) {
  is.null(set$post_sd) && is.null(set$by_dosage) &&
    isTRUE(mean(evenly(set$weight, 1000) == 0) > 0.8)
}
