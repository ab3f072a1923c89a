# The engine's tally for each group, from this process or from the workers of a future::plan().
# Sums and counts add up over disjoint variants, and a frequency depends on its own variant alone,
# so each worker can take a range of the variants.
sum_groups <- function(groups, cohort) {
  count <- range_count(groups, cohort)
  if (count < 2) {
    return(cpp_sum_scores(cohort$source, groups, min_called, workers("Scoring")))
  }
  ranges <- split_groups(groups, count)
  handle <- handle_for_worker(cohort$handle)
  tasks <- lapply(ranges, \(rows) list(handle = handle, groups = Map(group_rows, groups, rows)))
  on_workers(sum_range, tasks, "Scoring", NULL, function(totals, tallies, k) {
    if (k == 1) {
      return(Map(spread_tally, tallies, ranges[[k]], groups))
    }
    Map(add_tally, totals, tallies, ranges[[k]], lapply(ranges[[k]], seq_along))
  })
}

# The tally of some `rows` as one of the whole group.
spread_tally <- function(tally, rows, group) {
  unknown <- rep(NA_real_, length(group$variant))
  new_tally(tally$sums, tally$n_missing, lapply(tally$rows, \(x) replace(unknown, rows, x)))
}

range_count <- function(groups, cohort) {
  if (is.null(cohort$handle) || !is_shareable(cohort$handle)) {
    return(1)
  }
  matched <- sum(vapply(groups, \(group) sum(!is.na(group$variant)), 0))
  min(matched, worker_count(source_dim(cohort$source)[1] * matched))
}

# For each range of variants, the rows that each group has in it.
split_groups <- function(groups, count) {
  variants <- sort(unlist(lapply(groups, \(group) group$variant), use.names = FALSE))
  starts <- unique(variants[1 + floor(length(variants) * (seq_len(count) - 1) / count)])
  ranges <- lapply(groups, \(group) findInterval(group$variant, starts))
  lapply(seq_along(starts), \(k) lapply(ranges, \(range) which(range == k)))
}

sum_range <- function(task) {
  cpp_sum_scores(source_on_worker(task$handle), task$groups, min_called, quiet_workers())
}
