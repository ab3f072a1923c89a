# How all.R times a case and prints it. Source this file; it runs nothing.

# A case is a `setup`, our calls on what that makes, and at most one peer for them all. The setup
# sees the scale `k`, which is 0.1 or 1. `before` runs ahead of each timed call.
case <- function(setup, ..., peer = NULL, before = NULL) {
  ours <- eval(substitute(alist(...)))
  list(setup = substitute(setup), ours = ours, peer = peer, before = substitute(before))
}

# `needs` has the packages or programs without which the peer is skipped.
peer <- function(name, call, needs = "base", setup = NULL) {
  list(name = name, call = substitute(call), needs = needs, setup = substitute(setup))
}

is_installed <- function(names) {
  all(names %in% .packages(all.available = TRUE) | nzchar(Sys.which(names)))
}

rscript <- function(...) {
  stopifnot(system2(file.path(R.home("bin"), "Rscript"), shQuote(c(...))) == 0)
}

# How the cases are run: the scripts are `here` and the inputs in `folder`. `clock` is "wall", or
# "cpu" for the seconds of all threads and child processes.
new_run <- function(here, folder, scales, clock) {
  list(here = here, folder = folder, scales = scales, clock = clock)
}

# Gives the call's seconds and peak megabytes, from a fresh R process.
measure <- function(setup, call, k, run, before = NULL) {
  files <- tempfile(fileext = c(".R", ".rds"))
  on.exit(unlink(files))
  code <- bquote({
    for (file in c("measure.R", "inputs.R", "input_files.R", "simulate.R")) {
      source(file.path(.(run$here), file))
    }
    library(pgsbayes)
    options(pgsbayes.threads = 2, bench.folder = .(run$folder))
    data.table::setDTthreads(2)
    set.seed(1)
    k <- .(k)
    suppressMessages(.(setup))
    saveRDS(time_call(function() .(call), function() .(before), .(run$clock)), .(files[2]))
  })
  writeLines(deparse(code), files[1])
  rscript(files[1])
  readRDS(files[2])
}

# The median of three runs, or of those that start within three seconds. Memory is that of the
# first run: the whole process at its peak, on Linux, unless the call reports a program's own.
time_call <- function(run, before, clock = "wall") {
  now <- function() if (clock == "cpu") sum(proc.time()[-3]) else as.numeric(Sys.time())
  seconds <- peak <- NULL
  while (length(seconds) < 3 && sum(seconds) < 3) {
    before()
    result <- NULL
    gc()
    if (file.exists("/proc/self/clear_refs")) cat("5", file = "/proc/self/clear_refs")
    start <- now()
    result <- suppressWarnings(suppressMessages(run()))
    seconds <- c(seconds, now() - start)
    peak <- c(peak, attr(result, "megabytes"), own_peak())
  }
  c(seconds = stats::median(seconds), megabytes = peak[1])
}

own_peak <- function() {
  status <- if (file.exists("/proc/self/status")) readLines("/proc/self/status") else "VmHWM:"
  as.numeric(gsub("\\D", "", grep("^VmHWM", status, value = TRUE))) / 1024
}

print_row <- function(...) cat("|", paste(c(...), collapse = " | "), "|\n")

shown <- function(x, digits) {
  if (is.na(x)) "" else format(signif(x, digits), big.mark = ",", scientific = FALSE)
}

# A data frame as a table of Markdown.
print_table <- function(table, digits = 3) {
  is_number <- vapply(table, is.numeric, NA)
  print_row(names(table))
  print_row(ifelse(is_number, "--:", "---"))
  table[is_number] <- lapply(table[is_number], \(x) vapply(x, shown, "", digits))
  for (row in seq_len(nrow(table))) print_row(vapply(table, \(x) as.character(x[row]), ""))
}

# The columns that compare sizes are left out when only one is run.
print_cells <- function(cells, run) {
  print_row(if (length(run$scales) > 1) cells else cells[-c(4, 9)])
}

print_heading <- function(run) {
  print_cells(c("Case", "s", "MB", "Growth", "Peer", "s", "MB", "Ratio", "Ratio at a tenth"), run)
  print_cells(c("---", rep("--:", 3), "---", rep("--:", 4)), run)
}

print_case <- function(case, run) {
  at_each_scale <- function(setup, call) {
    vapply(run$scales, \(k) measure(setup, call, k, run, case$before), numeric(2))
  }
  peer <- case$peer
  last <- length(run$scales)
  theirs <- matrix(NA_real_, 2, last)
  if (!is.null(peer) && is_installed(peer$needs)) {
    theirs <- at_each_scale(call("{", case$setup, peer$setup), peer$call)
  } else if (!is.null(peer)) {
    peer$name <- paste(peer$name, "(not installed)")
  }
  for (label in names(case$ours)) {
    ours <- at_each_scale(case$setup, case$ours[[label]])
    ratio <- theirs[1, ] / ours[1, ]
    print_cells(run = run, c(
      sub("...", "\u2026", sub(" x ", " \u00d7 ", label), fixed = TRUE), shown(ours[1, last], 2),
      shown(round(ours[2, last]), 4), shown(ours[1, last] / ours[1, 1], 2), c(peer$name, "")[1],
      shown(theirs[1, last], 3), shown(round(theirs[2, last]), 4), shown(ratio[last], 2),
      shown(ratio[1], 2)
    ))
  }
}
