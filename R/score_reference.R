# Scoring beside a reference panel.

open_panel <- function(reference) {
  panel <- open_genotypes(reference)
  people <- source_dim(people_source(panel))[1]
  if (people < min_called) {
    abort(
      "`reference` has ", count_of(people, "person", "people"), ", but needs at least ", min_called,
      " to give frequencies and ranks. For reference alleles alone, use ",
      "`open_genotypes(reference = )`."
    )
  }
  panel
}

score_with_panel <- function(tables, handle, panel_handle, settings) {
  panel <- new_cohort(panel_handle, genotype_source(panel_handle, tables))
  tables <- lapply(tables, bridge_builds, panel$source)
  handle <- with_reference_alleles(handle, panel_handle)
  cohort <- new_cohort(handle, genotype_source(handle, tables))

  ours <- drop_uncalled(plan_scores(tables, cohort$source, settings), cohort$source)
  theirs <- plan_scores(tables, panel$source, settings)
  ours <- Map(keep_matched_in, ours, theirs, "not_in_reference")
  ours <- stop_if_lone_shortfall(lapply(ours, judge_overlap, cohort$source, settings$min_overlap))
  viable <- vapply(ours, is_viable, NA)
  theirs <- lapply(Map(keep_matched_in, theirs, ours, "absent"), convert_per_sd, panel$source)
  theirs[viable] <- lapply(sum_jobs(theirs[viable], panel), blend_ancestries)
  ours[viable] <- Map(with_panel_frequencies, ours[viable], theirs[viable])
  ours <- run_jobs(ours, cohort, settings$min_overlap)

  places <- place_in_panel(cohort, panel, paired_variants(ours, theirs))
  scores <- stats::setNames(lapply(theirs, peer_scores), names(tables) %||% "score")
  ids <- source_ids(cohort$source)
  peers <- new_peers(
    ids, places$cohort, panel = new_panel(source_ids(panel$source), places$panel, scores),
    strangers = ids[places$is_stranger]
  )
  new_scored(ours, cohort, peers)
}

# Those of a source's variants that a few people all lack. In a cohort such variants are too rare to
# repay a pass.
uncalled_variants <- function(source, variants) {
  if (source_dim(source)[1] >= min_called) {
    return(integer())
  }
  variants <- unique(variants[!is.na(variants)])
  variants[source_moments(source, variants)$called == 0]
}

# The panel is to be scored on the very variants that the person has.
drop_uncalled <- function(jobs, source) {
  uncalled <- uncalled_variants(source, collect(lapply(unname(jobs), `[[`, "match"), "variant"))
  lapply(jobs, function(job) {
    job$match <- unmatch(job$match, which(job$match$variant %in% uncalled), "no_call")
    job
  })
}

keep_matched_in <- function(job, other, status) {
  rows <- which(!is.na(job$match$variant) & is.na(other$match$variant))
  job$match <- unmatch(job$match, rows, status)
  job
}

with_panel_frequencies <- function(job, panel_job) {
  freq <- panel_job$tally$rows$freq
  uncalled <- which(is.na(freq) & !is.na(job$match$variant))
  job$match <- unmatch(job$match, uncalled, "not_in_reference")
  job$given_freq <- fill_missing(job$given_freq, freq)
  job$given_by <- job$given_by %||% "reference"
  job
}

peer_scores <- function(job) {
  if (is.null(job$tally)) {
    return(new_peer_scores(NA_real_, NA_real_, NA_real_))
  }
  errors <- if (!is.null(job$sets$main$post_sd)) score_errors(job)
  new_peer_scores(
    job$tally$sums$main$score, errors$sd %||% NA_real_, errors$individual_share %||% NA_real_
  )
}

# The variants of the score that has the most, as shared_variants() gives them.
paired_variants <- function(ours, theirs) {
  k <- which.max(vapply(ours, \(job) sum(!is.na(job$match$variant)), 0))
  ours <- ours[[k]]$match
  theirs <- theirs[[k]]$match
  rows <- which(!is.na(ours$variant) & !is.na(theirs$variant) & !duplicated(theirs$variant))
  new_shared_variants(
    theirs$variant[rows], ours$variant[rows], ours$swapped[rows] != theirs$swapped[rows]
  )
}
