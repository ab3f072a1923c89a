thread_count <- function() {
  threads <- getOption("pgsbayes.threads", 2L)
  whole <- function(x) x >= 1 && x <= 1024 && x == round(x)
  check_number(threads, "options(pgsbayes.threads)", whole, "a whole one from 1 to 1024")
  as.integer(threads)
}

# What the C++ engine needs to run a long job. The progress bar is made on the first report, so
# short calls never pay for it, and it closes when `frame` returns.
workers <- function(label, frame = parent.frame()) {
  force(frame)
  bar <- NULL
  started <- Sys.time()
  progress <- function(done) {
    if (difftime(Sys.time(), started, units = "secs") < 2) {
      return(invisible())
    }
    bar <<- bar %||% cli::cli_progress_bar(
      label, total = 1000, auto_terminate = FALSE, current = FALSE, .envir = frame
    )
    cli::cli_progress_update(id = bar, set = floor(1000 * done), .envir = frame)
  }
  list(threads = thread_count(), progress = progress)
}

# For a job that is too short for a progress bar, or that nobody watches.
quiet_workers <- function() list(threads = thread_count(), progress = function(done) NULL)
