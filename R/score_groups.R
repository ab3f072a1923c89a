# A new_tally() for each job, from one reading of each variant.
tally_jobs <- function(jobs, cohort) {
  members <- split(seq_along(jobs), first_identical(lapply(jobs, new_score_group)))
  groups <- lapply(unname(members), \(at) new_score_group(jobs[[at[1]]], sets_of(jobs[at])))
  results <- sum_skipping_zeros(groups, cohort)
  tallies <- vector("list", length(jobs))
  for (g in seq_along(members)) {
    done <- 0
    for (k in members[[g]]) {
      sets <- names(jobs[[k]]$sets)
      sums <- stats::setNames(results[[g]]$sums[done + seq_along(sets)], sets)
      tallies[[k]] <- new_tally(sums, results[[g]]$n_missing, results[[g]]$rows)
      done <- done + length(sets)
    }
  }
  tallies
}

sets_of <- function(jobs) unlist(lapply(jobs, `[[`, "sets"), recursive = FALSE, use.names = FALSE)

# As sum_groups(). A set that is mostly zeros, as after a threshold, is summed over its other rows
# in a group of its own. The first set stays, as a group's counts and frequencies cover every row.
sum_skipping_zeros <- function(groups, cohort) {
  apart <- lapply(groups, \(group) which(c(FALSE, vapply(group$sets[-1], is_mostly_zeros, NA))))
  owner <- rep(seq_along(groups), lengths(apart))
  thin <- Map(function(group, s) {
    group$sets <- group$sets[s]
    group_rows(group, which(group$sets[[1]]$weight != 0))
  }, groups[owner], unlist(apart))
  for (g in unique(owner)) groups[[g]]$sets <- groups[[g]]$sets[-apart[[g]]]
  results <- sum_groups(c(groups, thin), cohort)
  for (at in split(seq_along(owner), owner)) {
    g <- owner[at[1]]
    own <- lapply(results[length(groups) + at], \(result) result$sums[[1]])
    places <- c(seq_len(length(groups[[g]]$sets) + length(own))[-apart[[g]]], apart[[g]])
    results[[g]]$sums <- c(results[[g]]$sums, own)[order(places)]
  }
  results[seq_along(groups)]
}

is_mostly_zeros <- function(set) {
  identical(names(which(lengths(set) > 0)), "weight") &&
    isTRUE(mean(evenly(set$weight, 1000) == 0) > 0.8)
}

# A group with only some of its rows.
group_rows <- function(group, rows) {
  take <- function(x) if (is.matrix(x)) x[, rows, drop = FALSE] else x[rows]
  group$sets <- lapply(group$sets, function(set) {
    by_row <- names(set) != "draws"
    set[by_row] <- lapply(set[by_row], take)
    if (!is.null(set$draws)) {
      set[c("draws", "draw")] <- list(set$draws[, set$draw, drop = FALSE], seq_along(rows))
    }
    set
  })
  by_row <- !names(group) %in% c("sets", "center")
  replace(group, by_row, lapply(group[by_row], take))
}
