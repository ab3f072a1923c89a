# Every loss is judged by the share of the score's variance that it takes.

# Sets the job's `overlap`, the share that its matched variants carry, and its `shortfall`, the
# explanation when that is too little.
judge_overlap <- function(job, source, min_overlap) {
  if (min_overlap >= usual_overlap) job$shortfall <- file_shortfall(job$weights)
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
  } else if (min_overlap >= usual_overlap && is.na(job$shortfall)) {
    job$shortfall <- chromosome_shortfall(job, load)
  }
  job
}

# The default of `min_overlap`. To ask for less is to accept the loss of whole chromosomes.
usual_overlap <- 0.75

# Variants are lost here and there to an array's design. A whole autosome is lost to a forgotten or
# truncated file, so far less of that is let pass. Many cohorts have no sex chromosomes.
chromosome_shortfall <- function(job, load, most = 0.01) {
  chr <- if (job$overlap < 1 - most) matchable_columns(job$weights)$chr
  if (is.null(chr)) {
    return(NA_character_)
  }
  lost <- is.na(job$match$variant)
  gone <- setdiff(unique(chr[lost]), c(unique(chr[!lost]), NA))
  gone <- gone[autosomal(gone) & tabulate(match(chr[lost], gone), length(gone)) >= 10]
  share <- if (length(gone) > 0) sum(load[chr %in% gone]) else 0
  if (share <= most) {
    return(NA_character_)
  }
  paste0(
    "no variant was matched on chromosome", if (length(gone) > 1) "s", " ", first_few(gone, 22),
    ", with ", format_percent(share), " of the score's variance. Check that the genotypes' files ",
    "are all given, and whole. To score without, lower `min_overlap`."
  )
}

variance_shares <- function(job) {
  load <- effect_sizes(job$sets$main, job$weights[["weight"]])^2
  freq <- first_known(job$given_freq, job$own_freq)
  if (!is.null(freq) && !all(is.na(freq)) && !is_per_sd(job$weights)) {
    load <- load * fill_with_mean(heterozygosity(freq))
  }
  load <- fill_with_mean(load)
  counted <- job$match$status != "duplicate"
  load <- if (isTRUE(sum(load[counted]) > 0)) load * counted else as.numeric(counted)
  load / sum(load)
}

# Up to sign, what one copy adds at each row.
effect_sizes <- function(set, weight = set$weight) {
  values <- set$by_dosage
  if (is.null(values)) weight else pmax(abs(weight), abs(values[2, ] - values[1, ]))
}

# After the sums: rows with no frequency were left out, since they could not be centred, or since
# nobody has a call and nothing can fill one.
judge_unsummed <- function(job, source, min_overlap) {
  rows <- if (anyNA(job$tally$rows$freq)) {
    which(is.na(job$tally$rows$freq) & !is.na(job$match$variant))
  }
  # On Y, a cohort of females has no calls and misses none.
  if (length(rows) == 0 || !(job$center || any(job$tally$n_missing > 0))) {
    return(job)
  }
  uncalled <- job$tally$rows$called[rows] == 0
  job$match <- unmatch(job$match, rows, ifelse(uncalled, "no_call", "no_frequency"))
  job <- judge_overlap(job, source, min_overlap)
  if (is_viable(job) && !job$center && min_overlap > 0) {
    job$shortfall <- unfilled_shortfall(job, rows, min_overlap)
  }
  job
}

# A call that is not filled counts as no copies, which lowers a sum as well as blurring it. That
# matters to a few people, who will be compared with others. With frequencies unknown, a dosage has
# mean 1 and variance 1/3.
unfilled_shortfall <- function(job, rows, min_overlap) {
  weight <- job$sets$main$weight
  error <- (sum(weight[rows])^2 + sum(weight[rows]^2) / 3) / (sum(weight^2, na.rm = TRUE) / 3)
  if (length(job$tally$n_missing) >= min_called || !isTRUE(error > 1 - min_overlap)) {
    return(NA_character_)
  }
  paste0(
    "the calls are missing at ", count_of(length(rows), "variant"), ", and no frequencies can ",
    "fill them, so the score would be off by about ", signif(sqrt(error), 2), " SD. ",
    "Give a panel as `reference =`, or frequencies as `freq =`."
  )
}
