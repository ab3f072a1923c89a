# What the steps of scoring hand to one another.

# Genotypes that are open for some tables of weights. A derived source has no handle.
new_cohort <- function(handle, source) list(handle = handle, source = source)

# The arrays that the engine sums, each with an entry (or a column) for each row of a table. With d
# for the dosage less its centre, a set gives each person these sums, by name:
# - `weight`, or `by_dosage` where it is not additive: `score`
# - `post_sd`: `variance`, and the `slack` and `spread` of src/score/terms.h
# - `post_sd`, `draws` and `draw`: `draws`, a matrix, and the `variance` from missing calls alone
# - `if_missing`: `missed`, its sum over the person's missing calls
new_weight_set <- function(weight = NULL, by_dosage = NULL, post_sd = NULL, draws = NULL,
                           draw = NULL, if_missing = NULL) {
  list(
    weight = weight, by_dosage = by_dosage, post_sd = post_sd, draws = draws, draw = draw,
    if_missing = if_missing
  )
}

# The power of the dosages' scale that each sum grows with.
sum_powers <- c(score = 1, variance = 2, slack = 2, spread = 4, draws = 1, missed = 2)

# One score in the making.
# - `weights` is its table, `log` the table's new_log(), and `match` its align_variants().
# - `sets` are summed in one pass. `main` is the score's own; any others come back by their names.
# - `given_freq` goes before the cohort's frequency, and `own_freq` after. `given_by` names the
#   origin of the first.
# - `withheld` says why there can be no interval, and `shortfall` why there can be no score.
# - `blend` is the new_blend() of joint weights.
# - `overlap` is set by judge_overlap(), `tally` by sum_jobs(), `likeness` by blend_ancestries(),
#   and `unscored`, the people who lack too many calls, by judge_missing_calls().
new_score_job <- function(weights, log, match, sets, center, level, given_freq, given_by, own_freq,
                          withheld, blend = NULL) {
  list(
    weights = weights, log = log, match = match, sets = sets, center = center, level = level,
    given_freq = given_freq, given_by = given_by, own_freq = own_freq, withheld = withheld,
    blend = blend, shortfall = NA_character_, overlap = 1, tally = NULL, likeness = NULL,
    unscored = integer()
  )
}

# A job that only sums one `set`, centred on `freq`, and gives no score.
new_probe <- function(variant, swapped, freq, set) {
  new_score_job(
    weights = NULL, log = NULL, match = list(variant = variant, swapped = swapped),
    sets = list(main = set), center = TRUE, level = NULL, given_freq = freq, given_by = NULL,
    own_freq = NULL, withheld = NA_character_
  )
}

is_viable <- function(job) is.na(job$shortfall)

# Sets that share a match and frequencies, and so each look at the genotypes.
new_score_group <- function(job, sets = NULL) {
  list(
    variant = job$match$variant, swapped = job$match$swapped, given_freq = job$given_freq,
    own_freq = job$own_freq, center = job$center, sets = sets
  )
}

# What a pass over the genotypes found. `sums` has those of each set, and `n_missing` each person's
# missing calls. `rows` has, for each row of the table, the `freq` that was used, the `cohort_freq`,
# the people `called` and the dosage's `variance`: NA where it was not matched. `unscaled` is the
# first set's score before any scaling of the sex chromosomes.
new_tally <- function(sums, n_missing, rows, unscaled = sums[[1]]$score) {
  list(sums = sums, n_missing = n_missing, rows = rows, unscaled = unscaled)
}

# Joins the tallies of disjoint rows. `more` covers the rows `at`, and holds them at `from`.
add_tally <- function(total, more, at, from = at) {
  new_tally(
    sums = Map(function(ours, theirs) Map(`+`, ours, theirs), total$sums, more$sums),
    n_missing = total$n_missing + more$n_missing,
    rows = Map(function(ours, theirs) replace(ours, at, theirs[from]), total$rows, more$rows),
    unscaled = total$unscaled + more$unscaled
  )
}

# Finished jobs, with their cohort and its new_peers().
new_scored <- function(jobs, cohort, peers) list(jobs = jobs, cohort = cohort, peers = peers)

# One row of attr(scores, "scoring"); ?pgs_score describes it. The defaults are also what scores
# that were saved without a field have.
new_scoring <- function(center = NA, level = NA_real_, variance_ratio = NA_real_,
                        overlap = NA_real_, withheld = NA_character_, trait_variance = NA_real_,
                        origin = NA_real_, checksum = NA_real_, dosage_field = NA_character_,
                        male_x = NA_real_, centered_on = NA_character_, scale = NA_character_,
                        cases = NA_real_, controls = NA_real_, people = NA_integer_,
                        unscored = NA_integer_, predicted_sd = NA_real_, divergence = NA_real_,
                        individual_share = NA_real_, id_checksum = NA_real_,
                        center_checksum = NA_real_) {
  mget(names(formals()), environment())
}

# Whom a batch of scored people, `ids`, are to be ranked among: a new_panel(), or themselves. `axes`
# has their places on the axes of ancestry, unless those are yet to be found by a `search`. `freq`
# has some of their frequencies, which show whether two batches are of one ancestry. `strangers`
# are the IDs of those who are unlike anyone in the panel.
new_peers <- function(ids, axes = NULL, search = NULL, freq = NULL, panel = NULL,
                      strangers = NULL) {
  list(ids = ids, axes = axes, search = search, freq = freq, panel = panel, strangers = strangers)
}

# Where to look for axes: first among `variants`, in a `handle` on files or in one that is `held` by
# cpp_hold(), so that saved scores do not carry a matrix of everyone's genotypes.
new_search <- function(variants, handle = NULL, held = NULL) {
  list(variants = variants, handle = handle, held = held)
}

# A reference panel's people. `scores` has a new_peer_scores() for each score, by name.
new_panel <- function(ids, axes, scores) list(ids = ids, axes = axes, scores = scores)

# `individual_share` is the part of the variance `sd^2` that can change a person's rank.
new_peer_scores <- function(score, sd, individual_share) {
  list(score = score, sd = sd, individual_share = individual_share)
}
