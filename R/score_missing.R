# A missing call is filled with its mean, which pulls a score towards the average. This finds the
# people who have lost too much of their signal so.

# Sets each job's `unscored`, and its `shortfall` if that is everyone. Each person's count of
# missing calls usually clears them. If not, a sample of the variants is read again, and only if
# that too leaves doubt, all of them.
judge_missing_calls <- function(jobs, cohort, min_overlap) {
  checks <- Filter(length, lapply(seq_along(jobs), function(k) {
    job <- jobs[[k]]
    n_missing <- job$tally$n_missing
    counts <- if (min_overlap > 0) which(tabulate(n_missing) > 0)
    if (length(counts) > 0 && could_exceed(job, counts, allowed_loss(job, counts, min_overlap))) {
      new_missing_check(k, job, allowed_loss(job, 0:max(counts), min_overlap)[n_missing + 1L])
    }
  }))
  checks <- measure_losses(checks, jobs, cohort, sample_size = 1000)
  close <- vapply(checks, is_too_close, NA)
  checks[close] <- measure_losses(checks[close], jobs, cohort, sample_size = Inf)
  for (check in checks) {
    unscored <- which(check$lost > check$allowed)
    jobs[[check$job]]$unscored <- unscored
    if (length(unscored) == length(check$lost)) {
      jobs[[check$job]]$shortfall <- paste0(
        "missing calls take ", format_percent(signif(min(check$lost), 2)), " or more of the ",
        "score's variance from everyone. Impute the genotypes, or lower `min_overlap`."
      )
    }
  }
  jobs
}

# For the job at place `k`: `load` is the share of its variance at each of the `rows` that have
# missing calls. Each person is `allowed` to lose so much, and has `lost` so much by a sample in
# which a light row stands for `step`, or exactly if that is 0.
new_missing_check <- function(k, job, allowed) {
  n_missing <- job$tally$n_missing
  load <- effect_sizes(job$sets$main)^2 * heterozygosity(job$tally$rows$freq)
  rows <- which(job$tally$rows$called < length(n_missing) & load > 0)
  list(
    job = k, n_missing = n_missing, allowed = allowed, rows = rows,
    load = load[rows] * (job$overlap / sum(load, na.rm = TRUE)), lost = NULL, step = NULL
  )
}

# A few calls are filled as they are by every tool, unless they carry most of the score. Even then
# `n_missing` shows the loss in a score of a few variants. An interval shows any but a heavy one.
allowed_loss <- function(job, n_missing, min_overlap, few = 10) {
  variants <- length(job$match$variant) - length(which_na(job$match$variant))
  has_interval <- !is.null(job$sets$main$post_sd)
  spare <- job$overlap - min_overlap + 1e-9
  shown <- if (variants < few) max(variants, 2) else has_interval * max(few, variants / 10)
  allowed <- replace(rep(spare, length(n_missing)), n_missing < few, max(spare, 0.5 + 1e-9))
  replace(allowed, n_missing < shown, Inf)
}

# For any `light` load, m missing calls take at most m times that, plus all that lies above it.
could_exceed <- function(job, n_missing, allowed) {
  light <- min(allowed / n_missing, 2) / 2
  above <- cpp_share_above(effect_sizes(job$sets$main), job$tally$rows$freq, light)
  any(n_missing * light + above > allowed)
}

# Within three standard errors of the limit. A sampled loss has a variance of up to `step` times it.
is_too_close <- function(check) {
  if (check$step == 0) {
    return(FALSE)
  }
  error <- 3 * sqrt(check$step * pmax(check$lost, pmin(check$allowed, 1), check$step))
  any(check$n_missing > 0 & abs(check$lost - check$allowed) < error)
}

# Rows are sampled in proportion to their load, so heavy ones always. The lots follow the variant,
# so that many scores read the same few.
measure_losses <- function(checks, jobs, cohort, sample_size) {
  steps <- lapply(checks, \(check) if (length(check$rows) > 2 * sample_size) 1 / sample_size else 0)
  probes <- Map(function(check, step) {
    job <- jobs[[check$job]]
    lots <- (job$match$variant[check$rows] * 0.618033988749895) %% 1
    chosen <- which(check$load >= lots * step)
    rows <- check$rows[chosen]
    new_probe(
      job$match$variant[rows], job$match$swapped[rows], job$tally$rows$freq[rows],
      new_weight_set(if_missing = pmax(check$load[chosen], step))
    )
  }, checks, steps)
  Map(function(check, step, probe) {
    replace(check, c("lost", "step"), list(probe$tally$sums$main$missed, step))
  }, checks, steps, sum_jobs(probes, cohort))
}
