# Nearly all of a job's rows are summed in one pass. Those on X, Y and MT, and some at multiallelic
# sites, need another scale or source, and so a pass of their own.

# Each of the `jobs` matches only the rows of this pass. `scale` multiplies each person's dosages.
new_pass <- function(jobs, cohort, scale = 1) list(jobs = jobs, cohort = cohort, scale = scale)

# Gives each job its `tally`.
sum_jobs <- function(jobs, cohort) {
  if (length(jobs) == 0) {
    return(jobs)
  }
  check_sums_fit(jobs, source_dim(cohort$source)[1])
  totals <- NULL
  for (pass in plan_passes(jobs, cohort)) {
    tallies <- lapply(tally_jobs(pass$jobs, pass$cohort), scale_tally, pass$scale)
    rows <- function(job) which(!is.na(job$match$variant))
    totals <- if (is.null(totals)) {
      tallies
    } else {
      Map(add_tally, totals, tallies, lapply(pass$jobs, rows))
    }
  }
  Map(function(job, tally) replace(job, "tally", list(tally)), jobs, totals)
}

check_sums_fit <- function(jobs, people) {
  draws <- vapply(sets_of(jobs), function(set) {
    if (is.null(set$post_sd)) NA_real_ else NROW(set$draws) / 2 # a draw takes two bytes
  }, 0)
  check_memory(
    sums_bytes(people, draws),
    paste("Making", count_of(length(jobs), "score"), "for", count_of(people, "person", "people"))
  )
}

plan_passes <- function(jobs, cohort) {
  matches <- lapply(unname(jobs), \(job) job$match[c("variant", "swapped")])
  matches <- matches[unique(first_identical(matches))]
  sites <- multiallelic_sites(matches, cohort$source)
  kinds <- haploid_kinds(cohort$source, collect(matches, "variant"), cohort$handle)
  passes <- list(new_pass(jobs, cohort))
  for (name in names(kinds)) {
    kind <- kinds[[name]]
    # A hemizygote is a homozygote to a dominant or recessive effect.
    chosen <- function(job) job$match$variant %in% kind$rows & (name == "Y" | is_additive(job))
    parts <- split_pass(passes[[1]], chosen)
    haploid <- lapply(parts$chosen, with_cohort_frequencies, kind, sites$variants)
    passes <- c(list(parts$rest), passes[-1], list(new_pass(haploid, cohort, kind$scale)))
  }
  if (is.null(sites)) passes else do.call(c, lapply(passes, split_off_sites, sites))
}

is_additive <- function(job) {
  values <- job$sets$main$by_dosage
  if (is.null(values)) TRUE else values[1, ] == 0 & values[3, ] == 2 * values[2, ]
}

# The jobs with only their `chosen` rows, and the pass with the `rest`.
split_pass <- function(pass, chosen) {
  keeping <- function(keep) {
    lapply(pass$jobs, function(job) {
      job$match$variant[chosen(job) != keep] <- NA
      job
    })
  }
  list(chosen = keeping(TRUE), rest = new_pass(keeping(FALSE), pass$cohort, pass$scale))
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
multiallelic_sites <- function(matches, source) {
  swapped <- lapply(matches, \(match) match$variant[which(match$swapped)])
  swapped <- if (length(matches) == 1) swapped[[1]] else unique(unlist(swapped))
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

split_off_sites <- function(pass, sites) {
  parts <- split_pass(pass, \(job) job$match$variant %in% sites$variants & job$match$swapped)
  jobs <- lapply(parts$chosen, function(job) {
    job$match$variant <- match(job$match$variant, sites$variants)
    job
  })
  list(parts$rest, new_pass(jobs, new_cohort(NULL, sites$source), pass$scale))
}

scale_tally <- function(tally, scale) {
  if (all(scale == 1)) {
    return(tally)
  }
  scaled <- function(sums) Map(\(sum, power) sum * scale^power, sums, sum_powers[names(sums)])
  new_tally(lapply(tally$sums, scaled), tally$n_missing * (scale > 0), tally$rows, tally$unscaled)
}
