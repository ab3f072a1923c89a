# Sets the job's `overlap`, the share of the score's variance that its matched variants carry, and
# its `shortfall`, the explanation when that is too little.
judge_overlap <- function(job, source, min_overlap) {
  job$overlap <- 1
  if (!anyNA(job$match$variant)) {
    return(job)
  }
  load <- variance_shares(job)
  lost <- is.na(job$match$variant)
  job$overlap <- sum(load[!lost])
  if (job$overlap < min_overlap - 1e-12 || all(lost)) {
    heaviest <- which(lost & load > 0)
    heaviest <- heaviest[order(load[heaviest], decreasing = TRUE)]
    job$shortfall <- paste0(
      "the matched variants carry only ", format_percent(job$overlap),
      " of the score's variance, under the ",
      format_percent(min_overlap), " that `min_overlap` asks for.\n",
      summarise_statuses("Matched", job$match$status), "\nHeaviest lost variants: ",
      first_few(variant_labels(job$weights, utils::head(heaviest, 3))), ".\n",
      likely_cause(job$weights, job$match, source, load)
    )
  }
  job
}

variance_shares <- function(job) {
  load <- job$weights[["weight"]]^2
  if (!is.null(job$set$by_dosage)) {
    load <- pmax(load, (job$set$by_dosage[2, ] - job$set$by_dosage[1, ])^2)
  }
  freq <- first_known(job$given_freq, job$own_freq)
  if (!is.null(freq) && !all(is.na(freq)) && !is_per_sd(job$weights)) {
    load <- load * fill_with_mean(heterozygosity(freq))
  }
  load <- fill_with_mean(load)
  counted <- job$match$status != "duplicate"
  load <- if (isTRUE(sum(load[counted]) > 0)) load * counted else as.numeric(counted)
  load / sum(load)
}
