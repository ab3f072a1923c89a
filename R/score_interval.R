# The chance that the guards below accept of being misled by someone's genotypes.
guard_risk <- 1e-4

# Each person's posterior `sd` and `reliability`, and the `individual_share` of the SD's square. The
# rest is the margin for lost genotypes, and error that these people have in common, which changes
# nobody's rank.
score_errors <- function(job) {
  set <- job$sets$main
  sums <- job$tally$sums$main
  absent <- absent_terms(job, job$center)
  variance <- sums$variance + absent$expected
  if (is.null(sums$draws)) {
    posterior <- 0
    offset <- job$tally$rows$cohort_freq - job$center * job$tally$rows$freq
    common <- sum((2 * offset * set$post_sd)^2, na.rm = TRUE)
  } else {
    moments <- cpp_draw_moments(sums$draws)
    posterior <- moments$mean_squares
    common <- mean(moments$means^2)
  }
  if (!job$center) common <- common + absent$expected - absent_terms(job, TRUE)$expected
  margin <- lost_margin(
    absent$slack + (sums$slack %||% 0), absent$spread + (sums$spread %||% 0), 4 * max(set$post_sd)^2
  )
  like <- job$likeness %||% new_likeness(0, 1, 0, 1)
  beyond <- like$unseen + 2 * (1 - like$correlation) * like$signal
  # Inbreeding looks like drift, so the error of an ancestry's mean is only set against what drift
  # adds, and no interval is narrower than the posterior's.
  set_off <- pmin((1 - like$within) * posterior, beyond)
  total <- variance + posterior + beyond
  sd <- sqrt(pmax(total - set_off + margin, 0))
  unexplained <- like$within * posterior + like$unseen + variance + margin
  is_measurable <- length(sd) >= min_people_for_variance && any(sd > 0)
  individual <- max(mean(total) - max(common, mean(set_off)), 0)
  list(
    sd = sd, individual_share = if (is_measurable) min(individual / mean(sd^2), 1) else NA_real_,
    # An uncentred score's SD has doubt about the mean in it.
    reliability = if (job$center && !is.null(job$likeness)) {
      like$correlation^2 * like$signal / (like$signal + unexplained)
    }
  )
}

# A lost variant is charged its expected term, but this person's might have been larger. So that a
# loss never narrows an interval, add the worst case or, when many are lost and that would be
# absurd, Bernstein's bound.
lost_margin <- function(slack, spread, largest) {
  third <- -log(guard_risk) * largest / 3
  pmin(slack, third + sqrt(third^2 - 2 * log(guard_risk) * pmax(spread, 0)))
}

absent_terms <- function(job, center) {
  set <- job$sets$main
  rows <- which(is.na(job$match$variant))
  rows <- rows[job$match$status[rows] != "duplicate"]
  weight <- set$weight[rows]
  freq <- first_known(job$given_freq[rows], job$own_freq[rows], rep(NA_real_, length(rows)))
  terms <- cpp_absent_terms(weight, set$post_sd[rows], freq, center)
  freq[is.na(freq)] <- 0.5
  # Two errors that do not add up variant by variant: correlated neighbours lost together, and the
  # shift of an uncentred score whose weights have mostly one sign.
  marginal <- job$weights[["marginal"]][rows] %||% weight
  linked <- sum(heterozygosity(freq) * weight * (marginal - weight))
  shift <- if (center) 0 else sum(2 * freq * weight)^2 - sum((2 * freq * weight)^2)
  list(expected = terms[1] + max(linked, 0) + max(shift, 0), slack = terms[2], spread = terms[3])
}

# Fewer people than this say too little about a variance.
min_people_for_variance <- 20

# The score's variance among people, over the `predicted` one. Joint scores that vary too much are
# measured again within the ancestries that `find_axes()` gives, whose means may well differ.
variance_ratio <- function(job, predicted, find_axes) {
  scores <- job$tally$unscaled
  is_measurable <- length(scores) >= min_people_for_variance && is.null(job$sets$main$by_dosage)
  if (!is_measurable || predicted <= 0) {
    return(NA_real_)
  }
  predicted <- max(predicted, mean(job$likeness$signal %||% 0))
  ratio <- stats::var(scores) / predicted
  if (!is_joint(job$weights) || ratio <= most_variance_ratio(length(scores))) {
    return(ratio)
  }
  design <- cbind(1, find_axes())
  sum(stats::lm.fit(design, scores)$residuals^2) / (length(scores) - ncol(design)) / predicted
}

# The model is an approximation, and its variance may be short by this factor.
tolerated_ratio <- 1.3

most_variance_ratio <- function(people) {
  tolerated_ratio * stats::qchisq(1 - guard_risk, people - 1) / (people - 1)
}

# Why the model does not describe these people, or NA.
interval_objection <- function(job, ratio, source) {
  people <- length(job$tally$n_missing)
  joint <- is_joint(job$weights)
  found <- paste("the scores vary", signif(ratio, 3), "times as much as the model predicts,")
  ranks_only <- paste(
    "Such scores rank people but are not in the trait's units;",
    "pgs() or `pgs_weights(ld = )` allows for LD"
  )
  is_too_varied <- !is.na(ratio) && ratio > most_variance_ratio(people)
  if (is_too_varied && joint) {
    paste(found, "as when people are related, or the LD panel does not suit the GWAS")
  } else if (is_too_varied) {
    paste(found, "since it treats correlated variants as independent.", ranks_only)
  } else if (people < min_people_for_variance && !joint && has_close_neighbours(job, source)) {
    paste("the weights treat close neighbours as independent.", ranks_only)
  } else {
    NA_character_
  }
}

# Human variants within 50 kb are usually correlated, and such a pair adds two covariances to the
# score's variance. A few pairs are the user's own choice.
has_close_neighbours <- function(job, source) {
  rows <- which(!is.na(job$match$variant))
  places <- source_variants(source, job$match$variant[rows], c("chr", "pos"))
  if (all(is.na(places$pos))) {
    places <- lapply(matchable_columns(job$weights)[c("chr", "pos")], `[`, rows)
  }
  chr <- places$chr %||% 1
  genome <- sort(match(chr, chr) * 2^32 + places$pos)
  close <- sum(diff(genome) < 5e4)
  close >= 10 && 1 + 2 * close / length(rows) > tolerated_ratio
}
