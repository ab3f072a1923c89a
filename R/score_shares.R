# The engine's sums for each group, from this process or from the workers of a future::plan().
# `source` is genotype_source(handle), or has no handle and stays here. Sums and counts add up
# over disjoint variants, and a frequency depends on its own variant alone, so each worker can
# take a range of the variants.
sum_groups <- function(source, groups, center, handle) {
  count <- share_count(source, groups, handle)
  if (count < 2) {
    return(cpp_sum_scores(source, groups, center, min_called, workers("Scoring")))
  }
  shares <- split_groups(groups, count)
  job <- list(handle = handle_for_worker(handle), center = center)
  jobs <- lapply(shares, \(rows) c(job, list(groups = Map(group_rows, groups, rows))))
  totals <- lapply(groups, function(group) {
    rows <- length(group$variant)
    list(freq = rep(NA_real_, rows), variance = numeric(rows), n_missing = 0L, sums = list(0))
  })
  on_workers(sum_share, jobs, "Scoring", totals, function(totals, sums, k) {
    Map(add_share, totals, sums, shares[[k]])
  })
}

share_count <- function(source, groups, handle) {
  if (is.null(handle) || !is_shareable(handle)) {
    return(1)
  }
  matched <- sum(vapply(groups, \(group) sum(!is.na(group$variant)), 0))
  min(matched, worker_count(source_dim(source)[1] * matched))
}

# For each range of variants, the rows that each group has in it.
split_groups <- function(groups, count) {
  variants <- sort(unlist(lapply(groups, \(group) group$variant), use.names = FALSE))
  starts <- unique(variants[1 + floor(length(variants) * (seq_len(count) - 1) / count)])
  ranges <- lapply(groups, \(group) findInterval(group$variant, starts))
  lapply(seq_along(starts), \(k) lapply(ranges, \(range) which(range == k)))
}

group_rows <- function(group, rows) {
  take <- function(x) {
    if (is.matrix(x)) {
      return(x[, rows, drop = FALSE])
    }
    if (length(x) == length(group$variant)) x[rows] else x
  }
  sets <- lapply(group$sets, function(set) {
    by_row <- names(set) != "draws"
    set[by_row] <- lapply(set[by_row], take)
    if (!is.null(set$draws)) {
      set[c("draws", "draw")] <- list(set$draws[, set$draw, drop = FALSE], seq_along(rows))
    }
    set
  })
  c(lapply(group[names(group) != "sets"], take), list(sets = sets))
}

add_share <- function(total, share, rows) {
  total$freq[rows] <- share$freq
  total$variance[rows] <- share$variance
  total$n_missing <- total$n_missing + share$n_missing
  total$sums <- Map(`+`, total$sums, share$sums)
  total
}

sum_share <- function(job) {
  cpp_sum_scores(source_on_worker(job$handle), job$groups, job$center, min_called, quiet_workers())
}
