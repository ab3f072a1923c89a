# People by `rows`, as the engine sees them: through scoring, or with `as_calls` through the packed
# calls that LD and ancestry load.
source_dosages <- function(source, rows = seq_len(source_dim(source)[2]), as_calls = FALSE) {
  rows <- as.integer(rows)
  if (as_calls) loaded_calls(source, rows) else scored_dosages(source, rows)
}

# Each row is a score with one weight of 1.
scored_dosages <- function(source, rows) {
  groups <- lapply(rows, function(row) {
    job <- new_probe(row, FALSE, 0.5, new_weight_set(1))
    new_score_group(replace(job, "center", FALSE), job$sets)
  })
  tallies <- cpp_sum_scores(source, groups, min_called, quiet_workers())
  column <- function(tally) replace(tally$sums[[1]]$score, tally$n_missing > 0, NA)
  people <- source_dim(source)[1]
  dosages <- matrix(vapply(tallies, column, numeric(people)), people)
  # Scoring sorts its variants, and this reads them in the order given.
  moments <- cpp_moments(source, rows, quiet_workers())
  stopifnot(all.equal(moments$freq, replace(colMeans(dosages, TRUE) / 2, moments$called == 0, NA)))
  dosages
}

# About a centre of -1, only a missing call is 0.
loaded_calls <- function(source, rows) {
  people <- source_dim(source)[1]
  calls <- cpp_load_calls(source, seq_len(people), rows, quiet_workers())
  on.exit(cpp_free_calls(calls$pointer))
  cpp_standardize_calls(calls$pointer, rep(-1, length(rows)), rep(1, length(rows)))
  raised <- t(round(sum_by_variant(calls, diag(people))))
  replace(raised - 1, raised == 0, NA)
}
