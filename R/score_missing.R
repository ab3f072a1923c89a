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
  if (length(checks) == 0) {
    return(jobs)
  }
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

# For the job at place `k`. Each person is `allowed` to lose so much of its variance, and has `lost`
# so much by a sample in which a light row stands for `step`, or exactly if that is 0.
new_missing_check <- function(k, job, allowed) {
  list(job = k, n_missing = job$tally$n_missing, allowed = allowed, lost = NULL, step = NULL)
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
  variance <- check$step * pmax(check$lost, pmin(check$allowed, 1), check$step)
  any(check$n_missing > 0 & (check$lost - check$allowed)^2 < 9 * variance)
}

measure_losses <- function(checks, jobs, cohort, sample_size) {
  checked <- jobs[vapply(checks, \(check) check$job, 0L)]
  samples <- lapply(unname(checked), function(job) {
    cpp_sample_loads(
      effect_sizes(job$sets$main), job$tally$rows, job$match$variant, length(job$tally$n_missing),
      job$overlap, sample_size
    )
  })
  probes <- Map(function(sample, job) {
    rows <- sample$rows
    new_probe(
      job$match$variant[rows], job$match$swapped[rows], job$tally$rows$freq[rows],
      new_weight_set(if_missing = sample$loads)
    )
  }, samples, checked)
  Map(function(check, sample, probe) {
    replace(check, c("lost", "step"), list(probe$tally$sums$main$missed, sample$step))
  }, checks, samples, sum_jobs(probes, cohort))
}
