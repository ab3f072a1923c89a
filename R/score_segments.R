# A job's sums are the total over segments, each some of its rows on one source and one scale.

# Adds to each job its `sums` and `n_missing` by person, its `freq` and `variance` by row, and the
# `unscaled` score, which is free of the differences between the sexes.
run_jobs <- function(jobs, source, center, handle) {
  if (length(jobs) == 0) {
    return(jobs)
  }
  check_sums_fit(jobs, source_dim(source)[1])
  totals <- NULL
  for (segment in plan_segments(jobs, source, handle)) {
    results <- sum_jobs(segment$jobs, segment$source, center, segment$handle)
    totals <- Map(add_segment, totals %||% list(NULL), results, segment$jobs, list(segment$scale))
  }
  Map(function(job, total) {
    job[names(total)] <- total
    job
  }, jobs, totals)
}

check_sums_fit <- function(jobs, people) {
  draws <- vapply(jobs, function(job) {
    if (is.null(job$set$post_sd)) NA_real_ else NROW(job$set$draws) / 2 # a draw takes two bytes
  }, 0)
  check_memory(
    sums_bytes(people, draws),
    paste("Making", count_of(length(jobs), "score"), "for", count_of(people, "person", "people"))
  )
}

plan_segments <- function(jobs, source, handle) {
  matched <- function(jobs) unlist(lapply(jobs, \(job) job$match$variant), use.names = FALSE)
  sites <- multiallelic_sites(jobs, source)
  kinds <- haploid_kinds(source, matched(jobs), handle)
  segments <- list(list(jobs = jobs, source = source, handle = handle, scale = 1))
  for (name in names(kinds)) {
    kind <- kinds[[name]]
    # A hemizygote is a homozygote to a dominant or recessive effect.
    chosen <- function(job) job$match$variant %in% kind$rows & (name == "Y" | is_additive(job))
    parts <- split_segment(segments[[1]], chosen)
    parts$chosen$scale <- kind$scale
    parts$chosen$jobs <- lapply(parts$chosen$jobs, with_cohort_frequencies, kind, sites$variants)
    segments <- c(list(parts$rest), segments[-1], list(parts$chosen))
  }
  if (is.null(sites)) segments else do.call(c, lapply(segments, split_off_sites, sites))
}

is_additive <- function(job) {
  values <- job$set$by_dosage
  if (is.null(values)) TRUE else values[1, ] == 0 & values[3, ] == 2 * values[2, ]
}

split_segment <- function(segment, chosen) {
  keeping <- function(keep) {
    segment$jobs <- lapply(segment$jobs, function(job) {
      job$match$variant[chosen(job) != keep] <- NA
      job
    })
    segment
  }
  list(chosen = keeping(TRUE), rest = keeping(FALSE))
}

# The engine would weigh all people alike. Its own count stays for multiallelic sites.
with_cohort_frequencies <- function(job, kind, multiallelic) {
  counted <- kind$freq[match(job$match$variant, kind$rows)]
  cohort <- ifelse(job$match$swapped, 1 - counted, counted)
  cohort[job$match$swapped & job$match$variant %in% multiallelic] <- NA
  job$given_freq <- first_known(job$given_freq, as.double(cohort))
  job
}

# At a multiallelic site, the copies of REF are 2 less those of every ALT allele, not of one. Gives
# the `variants` where an effect allele needs that, and a `source` of their sums.
multiallelic_sites <- function(jobs, source) {
  swapped <- lapply(jobs, \(job) job$match$variant[which(job$match$swapped)])
  swapped <- if (length(jobs) == 1) swapped[[1]] else unique(unlist(swapped, use.names = FALSE))
  shared <- if (length(swapped) > 0) cpp_shared_sites(source, swapped, workers("Counting alleles"))
  if (length(shared$row) == 0) {
    return(NULL)
  }
  asked <- unique(shared$asked)
  variants <- swapped[asked]
  into <- match(shared$asked, asked)
  sums <- derived_source(source, source_variants(source, variants), shared$row, into)
  list(variants = variants, source = sums)
}

split_off_sites <- function(segment, sites) {
  parts <- split_segment(segment, \(job) job$match$variant %in% sites$variants & job$match$swapped)
  parts$chosen[c("source", "handle")] <- list(sites$source, NULL)
  parts$chosen$jobs <- lapply(parts$chosen$jobs, function(job) {
    job$match$variant <- match(job$match$variant, sites$variants)
    job
  })
  unname(parts)
}

add_segment <- function(total, result, job, scale) {
  result$unscaled <- result$sums[, 1]
  if (any(scale != 1)) {
    powers <- column_powers(job$set, ncol(result$sums))
    result$sums <- result$sums * outer(rep_len(scale, nrow(result$sums)), powers, `^`)
    result$n_missing <- result$n_missing * (scale > 0)
  }
  if (is.null(total)) {
    return(result)
  }
  rows <- which(!is.na(job$match$variant))
  for (name in c("freq", "variance")) total[[name]][rows] <- result[[name]][rows]
  for (name in c("sums", "n_missing", "unscaled")) total[[name]] <- total[[name]] + result[[name]]
  total
}

# How each of the columns that src/score/terms.h describes grows with the scale of the dosages.
column_powers <- function(set, columns) {
  if (is.null(set$draws)) c(1, 2, 2, 4)[seq_len(columns)] else c(1, 2, rep(1, columns - 2))
}
