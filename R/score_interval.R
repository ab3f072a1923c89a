# Each person's posterior SD, from the columns that src/score/terms.h describes.
score_sd <- function(job, center) {
  set <- job$set
  joint <- !is.null(set$draws)
  lost <- absent_terms(job, center)
  variance <- job$sums[, 2] + lost[["expected"]]
  if (joint) {
    variance <- variance + rowMeans(job$sums[, -(1:2), drop = FALSE]^2)
  } else {
    lost <- list(slack = lost[["slack"]] + job$sums[, 3], spread = lost[["spread"]] + job$sums[, 4])
  }
  sqrt(pmax(variance + lost_margin(lost[["slack"]], lost[["spread"]], 4 * max(set$post_sd)^2), 0))
}

# A lost variant is charged its expected term, but this person's might have been larger. So that a
# loss never narrows an interval, add the worst case or, when many are lost and that would be
# absurd, Bernstein's bound at a chance of one in a million.
lost_margin <- function(slack, spread, largest) {
  third <- largest * log(1e6) / 3
  pmin(slack, third + sqrt(third^2 + 2 * log(1e6) * pmax(spread, 0)))
}

absent_terms <- function(job, center) {
  rows <- which(is.na(job$match$variant))
  rows <- rows[job$match$status[rows] != "duplicate"]
  weight <- job$set$weight[rows]
  freq <- first_known(job$given_freq[rows], job$own_freq[rows], rep(NA_real_, length(rows)))
  terms <- cpp_absent_terms(weight, job$set$post_sd[rows], freq, center)
  freq[is.na(freq)] <- 0.5
  # Two errors that do not add up variant by variant: correlated neighbours lost together, and the
  # shift of an uncentred score whose weights have mostly one sign.
  linked <- sum(heterozygosity(freq) * weight * ((job$set$marginal[rows] %||% weight) - weight))
  shift <- if (center) 0 else sum(2 * freq * weight)^2 - sum((2 * freq * weight)^2)
  c(expected = terms[1] + max(linked, 0) + max(shift, 0), slack = terms[2], spread = terms[3])
}

# Fewer people than this say too little about a variance.
min_people_for_variance <- 20

# The score's variance among people, over what the model predicts.
variance_ratio <- function(job) {
  if (nrow(job$sums) < min_people_for_variance || !is.null(job$set$by_dosage)) {
    return(NA_real_)
  }
  weight <- job$set$weight
  if (anyNA(job$match$variant)) weight[is.na(job$match$variant)] <- 0
  predicted <- sum(job$variance * weight * (job$set$marginal %||% weight), na.rm = TRUE)
  if (predicted > 0) stats::var(job$unscaled) / predicted else NA_real_
}

# Why the model does not describe these people, or NA.
interval_objection <- function(job, ratio, source) {
  people <- nrow(job$sums)
  joint <- is_joint(job$weights)
  ranks_only <- "Such scores rank people but are not in the trait's units"
  mend <- paste0(ranks_only, "; pgs() or `pgs_weights(ld = )` allows for LD")
  if (people < min_people_for_variance) {
    crowded <- !joint && has_close_neighbours(job, source)
    objection <- paste("the weights treat close neighbours as independent.", mend)
    return(if (crowded) objection else NA_character_)
  }
  if (!isTRUE(ratio > 1.3 * stats::qchisq(0.9999, people - 1) / (people - 1))) {
    return(NA_character_)
  }
  found <- paste("the scores vary", signif(ratio, 3), "times as much as the model predicts,")
  if (joint) {
    paste(found, "as when people are related or differ in ancestry from the LD panel.", ranks_only)
  } else {
    paste(found, "since it treats correlated variants as independent.", mend)
  }
}

# Human variants within 50 kb are usually correlated.
has_close_neighbours <- function(job, source) {
  rows <- which(!is.na(job$match$variant))
  places <- source_variants(source, job$match$variant[rows], c("chr", "pos"))
  if (all(is.na(places$pos))) {
    places <- lapply(matchable_columns(job$weights)[c("chr", "pos")], `[`, rows)
  }
  if (is.null(places$pos)) {
    return(FALSE)
  }
  genome <- sort(match(places$chr %||% 1, unique(places$chr %||% 1)) * 2^32 + places$pos)
  close <- sum(diff(genome) < 5e4)
  close >= 10 && close > 0.2 * length(rows)
}
