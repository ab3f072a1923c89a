# The engine's sums for each group, from this process or from the workers of a future::plan().
# `source` is genotype_source(handle), or has no handle and stays here. Sums and counts add up
# over disjoint variants, and a frequency depends on its own variant alone, so each worker can
# take a range of the variants.
sum_groups <- function(source, groups, center, handle) {
  count <- share_count(source, groups, handle)
  if (count < 2) {
    return(cpp_sum_scores(source, groups, center, min_called, workers("Scoring")))
  }
  shares <- split_groups(groups, count)
  handle$cache <- new.env(parent = emptyenv())
  job <- list(
    handle = handle, center = center, threads = worker_threads(),
    version = getNamespaceVersion("pgsbayes")
  )
  tryCatch(gather_shares(groups, shares, job), FutureError = function(error) {
    abort(
      "A worker of the future plan failed, so there is no score: ", conditionMessage(error),
      class = "pgsbayes_worker"
    )
  })
}

# A matrix would have to be sent, and a VCF was already decoded when its variants were matched.
share_count <- function(source, groups, handle) {
  formats <- vapply(handle$parts, \(part) part$format, "")
  if (is.null(handle) || !isNamespaceLoaded("future") || any(formats %in% c("matrix", "vcf"))) {
    return(1)
  }
  least <- getOption("pgsbayes.worker_genotypes", 1e9)
  check_number(least, "options(pgsbayes.worker_genotypes)", \(x) x >= 1, "1 or more")
  matched <- sum(vapply(groups, \(group) sum(!is.na(group$variant)), 0))
  min(future::nbrOfWorkers(), matched, floor(source_dim(source)[1] * matched / least))
}

# A scheduler sets cores aside for each job. Other plans start a worker for each core.
worker_threads <- function() {
  if (inherits(future::plan(), "batchtools_template")) thread_count() else 1L
}

# For each range of variants, the rows that each group has in it.
split_groups <- function(groups, count) {
  variants <- sort(unlist(lapply(groups, \(group) group$variant), use.names = FALSE))
  starts <- unique(variants[1 + floor(length(variants) * (seq_len(count) - 1) / count)])
  ranges <- lapply(groups, \(group) findInterval(group$variant, starts))
  lapply(seq_along(starts), \(k) lapply(ranges, \(range) which(range == k)))
}

group_rows <- function(group, rows) {
  take <- function(x) {
    if (is.matrix(x)) {
      return(x[, rows, drop = FALSE])
    }
    if (length(x) == length(group$variant)) x[rows] else x
  }
  sets <- lapply(group$sets, function(set) {
    by_row <- names(set) != "draws"
    set[by_row] <- lapply(set[by_row], take)
    if (!is.null(set$draws)) {
      set[c("draws", "draw")] <- list(set$draws[, set$draw, drop = FALSE], seq_along(rows))
    }
    set
  })
  c(lapply(group[names(group) != "sets"], take), list(sets = sets))
}

# Shares are added in their own order, whichever finishes first, so the result is repeatable.
gather_shares <- function(groups, shares, job) {
  progress <- workers("Scoring")$progress
  futures <- lapply(shares, function(rows) {
    start_share(c(job, list(groups = Map(group_rows, groups, rows))))
  })
  totals <- lapply(groups, function(group) {
    rows <- length(group$variant)
    list(freq = rep(NA_real_, rows), variance = numeric(rows), n_missing = 0L, sums = list(0))
  })
  for (k in seq_along(shares)) {
    totals <- Map(add_share, totals, future::value(futures[[k]]), shares[[k]])
    futures[k] <- list(NULL)
    progress(k / length(shares))
  }
  totals
}

add_share <- function(total, share, rows) {
  total$freq[rows] <- share$freq
  total$variance[rows] <- share$variance
  total$n_missing <- total$n_missing + share$n_missing
  total$sums <- Map(`+`, total$sums, share$sums)
  total
}

# future's size limit guards against data sent by accident. These weights are needed.
start_share <- function(job) {
  old <- options(future.globals.maxSize = Inf)
  on.exit(options(old))
  task <- list(run = sum_share, job = job)
  future::future(task$run(task$job), globals = list(task = task), packages = "pgsbayes")
}

# Runs on a worker.
sum_share <- function(job) {
  version <- getNamespaceVersion("pgsbayes")
  if (version != job$version) {
    abort("A worker has pgsbayes ", version, ", but this session has ", job$version, ".")
  }
  threads <- min(job$threads, future::availableCores())
  old <- options(pgsbayes.threads = threads)
  on.exit(options(old))
  cpp_sum_scores(genotype_source(job$handle), job$groups, job$center, min_called, quiet_workers())
}
