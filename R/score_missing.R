# A missing call is filled with its mean, which pulls a score towards the average. This finds the
# people who have lost too much of their signal so.

# Sets each job's `unscored`, and its `shortfall` if that is everyone. A person's loss is at most
# that at the heaviest variants, plus their number of missing calls times the heaviest of the rest.
# If that leaves doubt the genotypes are read again at the heaviest, and only then at the others.
judge_missing_calls <- function(jobs, cohort, min_overlap) {
  open <- which(vapply(jobs, \(job) min_overlap > 0 && any(job$tally$n_missing > 0), NA))
  checks <- lapply(jobs[open], new_missing_check, min_overlap)
  for (round in 1:2) {
    doubtful <- which(vapply(checks, is_in_doubt, NA))
    checks[doubtful] <- count_losses(checks[doubtful], cohort, last = round == 2)
  }
  jobs[open] <- Map(function(job, check) {
    job$unscored <- which(check$lost > check$allowed)
    if (length(job$unscored) == length(check$allowed)) {
      job$shortfall <- paste0(
        "missing calls take ", format_percent(min(check$lost)), " or more of the score's ",
        "variance from everyone. Impute the genotypes, or lower `min_overlap`."
      )
    }
    job
  }, jobs[open], checks)
  jobs
}

# `load` is the share of the score's variance at each of the `rows` with missing calls that are yet
# to be read. Each person has `lost` so much at the others, and is `allowed` so much in all.
new_missing_check <- function(job, min_overlap) {
  set <- job$sets$main
  n_missing <- job$tally$n_missing
  load <- squared_effects(set$weight, set$by_dosage) * heterozygosity(job$tally$rows$freq)
  rows <- which(job$tally$rows$called < length(n_missing) & load > 0)
  allowed <- allowed_loss(
    n_missing, sum(!is.na(load)), job$overlap - min_overlap, has_interval = !is.null(set$post_sd)
  )
  list(
    job = job, rows = rows, load = load[rows] * (job$overlap / sum(load, na.rm = TRUE)), lost = 0,
    allowed = allowed + 1e-9
  )
}

# A few calls are filled as they are by every tool, unless they carry most of the score. Even then
# `n_missing` shows the loss in a score of a few variants. An interval shows any but a heavy one.
allowed_loss <- function(n_missing, variants, spare, has_interval, few = 10) {
  allowed <- ifelse(n_missing < few, max(spare, 0.5), spare)
  shown <- if (variants < few) max(variants, 2) else if (has_interval) max(few, variants / 10) else 0
  replace(allowed, n_missing < shown, Inf)
}

# Variants no heavier than this cannot take half of what anyone is allowed.
light_load <- function(check) min(check$allowed / check$job$tally$n_missing, 2) / 2

is_in_doubt <- function(check) {
  light <- light_load(check)
  heavy <- check$load[check$load > light]
  at_most <- pmin(check$job$tally$n_missing * light + sum(heavy - light), sum(check$load))
  any(check$lost <= check$allowed & check$lost + at_most > check$allowed)
}

count_losses <- function(checks, cohort, last) {
  chosen <- lapply(checks, \(check) check$load > if (last) 0 else light_load(check))
  probes <- Map(probe_job, checks, chosen)
  Map(function(check, chosen, probe) {
    check$lost <- check$lost + probe$tally$sums$main$missed
    replace(check, c("rows", "load"), list(check$rows[!chosen], check$load[!chosen]))
  }, checks, chosen, sum_jobs(probes, cohort))
}

# A job that only adds up the load of each person's missing calls, at the `chosen` rows of a check.
probe_job <- function(check, chosen) {
  job <- check$job
  rows <- check$rows[chosen]
  new_score_job(
    weights = NULL, log = NULL, match = lapply(job$match[c("variant", "swapped")], `[`, rows),
    sets = list(main = new_weight_set(if_missing = check$load[chosen])), center = FALSE,
    level = NULL, given_freq = job$tally$rows$freq[rows], given_by = NULL, own_freq = NULL,
    withheld = NA_character_
  )
}
