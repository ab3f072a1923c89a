# The workers of a future::plan() that a job on so many genotypes is worth. Under 2, it stays here.
worker_count <- function(genotypes) {
  if (!isNamespaceLoaded("future")) {
    return(1)
  }
  least <- getOption("pgsbayes.worker_genotypes", 1e9)
  check_number(least, "options(pgsbayes.worker_genotypes)", \(x) x >= 1, "1 or more")
  min(future::nbrOfWorkers(), floor(genotypes / least))
}

# Runs `run(job)` on a worker for each of `jobs`, and folds the results into `total` with
# `add(total, result, k)`. It takes them in order, whichever finishes first, to be repeatable.
on_workers <- function(run, jobs, label, total, add) {
  progress <- workers(label)$progress
  gather <- function() {
    futures <- lapply(jobs, start_job, run)
    for (k in seq_along(jobs)) {
      total <- add(total, future::value(futures[[k]]), k)
      futures[k] <- list(NULL)
      progress(k / length(jobs))
    }
    total
  }
  tryCatch(gather(), FutureError = function(error) {
    abort(
      "A worker of the future plan failed, so there is no result: ", conditionMessage(error),
      class = "pgsbayes_worker"
    )
  })
}

# future's size limit guards against data sent by accident. These are needed.
start_job <- function(job, run) {
  old <- options(future.globals.maxSize = Inf)
  on.exit(options(old))
  task <- list(
    start = run_on_worker, run = run, job = job, threads = worker_threads(),
    version = getNamespaceVersion("pgsbayes")
  )
  future::future(task$start(task), globals = list(task = task), packages = "pgsbayes")
}

# A scheduler sets cores aside for each job. Other plans start a worker for each core.
worker_threads <- function() {
  if (inherits(future::plan(), "batchtools_template")) thread_count() else 1L
}

run_on_worker <- function(task) {
  version <- getNamespaceVersion("pgsbayes")
  if (version != task$version) {
    abort("A worker has pgsbayes ", version, ", but this session has ", task$version, ".")
  }
  old <- options(pgsbayes.threads = min(task$threads, future::availableCores()))
  on.exit(options(old))
  task$run(task$job)
}
