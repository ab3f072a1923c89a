thread_count <- function() {
  threads <- getOption("pgsbayes.threads", 2L)
  whole <- function(x) x >= 1 && x <= 1024 && x == round(x)
  check_number(threads, "options(pgsbayes.threads)", whole, "a whole one from 1 to 1024")
  as.integer(threads)
}

# What the C++ engine needs to run a long job.
workers <- function(label, frame = parent.frame()) {
  force(frame)
  progress <- if (is.null(running$part)) start_progress(label, frame) else running$part(label)
  list(threads = thread_count(), progress = progress)
}

# While lapply_parts() runs, its `part` gives the progress function of each step.
running <- new.env(parent = emptyenv())

# As lapply(), with one progress bar for all the `parts`. Within a part, the step of the same
# `label` moves the bar, and other steps only keep its clock running.
lapply_parts <- function(parts, f, label, sizes = lengths(parts)) {
  progress <- workers(label)$progress
  outer <- running$part
  on.exit(running$part <- outer)
  Map(parts, cumsum(sizes) - sizes, sizes, f = function(part, before, size) {
    reached <- 0
    running$part <- function(step) {
      function(done) {
        if (step == label) reached <<- max(reached, done)
        progress((before + reached * size) / max(sum(sizes), 1))
      }
    }
    f(part)
  })
}

# A function to call with the share that is done. A terminal gets a progress bar, which closes when
# `frame` returns. A log gets a line a minute.
start_progress <- function(label, frame) {
  started <- proc.time()[["elapsed"]]
  report <- NULL
  function(done) {
    seconds <- proc.time()[["elapsed"]] - started
    # Short calls never pay for loading cli.
    if (seconds >= max(2, getOption("cli.progress_show_after", 0))) {
      if (is.null(report)) {
        report <<- if (cli::is_dynamic_tty()) bar_report(label, frame) else log_report(label)
      }
      report(done, seconds)
    }
    invisible()
  }
}

bar_report <- function(label, frame) {
  bar <- cli::cli_progress_bar(
    label, total = 1000, auto_terminate = FALSE, current = FALSE, .envir = frame
  )
  function(done, seconds) {
    cli::cli_progress_update(id = bar, set = floor(1000 * done), .envir = frame)
  }
}

log_report <- function(label) {
  reported <- 0
  function(done, seconds) {
    if (seconds %/% 60 > reported) {
      reported <<- seconds %/% 60
      inform(label, ": ", floor(100 * done), "% after ", count_of(reported, "minute"), ".")
    }
  }
}

# For a job that is too short for a progress bar, or that nobody watches.
quiet_workers <- function() list(threads = thread_count(), progress = function(done) NULL)
