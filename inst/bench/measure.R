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

# Gives the call's seconds and peak megabytes, from a fresh R process.
measure <- function(setup, call, k, here, folder, before = NULL) {
  files <- tempfile(fileext = c(".R", ".rds"))
  on.exit(unlink(files))
  code <- bquote({
    for (file in c("measure.R", "inputs.R", "simulate.R")) source(file.path(.(here), file))
    library(pgsbayes)
    options(pgsbayes.threads = 2, bench.folder = .(folder))
    data.table::setDTthreads(2)
    set.seed(1)
    k <- .(k)
    suppressMessages(.(setup))
    saveRDS(time_call(function() .(call), function() .(before)), .(files[2]))
  })
  writeLines(deparse(code), files[1])
  rscript(files[1])
  readRDS(files[2])
}

# The median of three runs, or of those that start within three seconds. Memory is that of the
# first run: the whole process at its peak, on Linux, unless the call reports a program's own.
time_call <- function(run, before) {
  seconds <- peak <- NULL
  while (length(seconds) < 3 && sum(seconds) < 3) {
    before()
    result <- NULL
    gc()
    if (file.exists("/proc/self/clear_refs")) cat("5", file = "/proc/self/clear_refs")
    start <- Sys.time()
    result <- suppressMessages(run())
    seconds <- c(seconds, as.numeric(Sys.time() - start, units = "secs"))
    peak <- c(peak, attr(result, "megabytes"), own_peak())
  }
  c(seconds = stats::median(seconds), megabytes = peak[1])
}

own_peak <- function() {
  status <- if (file.exists("/proc/self/status")) readLines("/proc/self/status") else "VmHWM:"
  as.numeric(gsub("\\D", "", grep("^VmHWM", status, value = TRUE))) / 1024
}

print_row <- function(...) cat("|", paste(c(...), collapse = " | "), "|\n")

print_heading <- function() {
  print_row("Case", "s", "MB", "Growth", "Peer", "s", "MB", "Ratio", "Ratio at a tenth")
  print_row("---", rep("--:", 3), "---", rep("--:", 4))
}

print_case <- function(case, scales, here, folder) {
  at_each_scale <- function(setup, call) {
    vapply(scales, \(k) measure(setup, call, k, here, folder, case$before), numeric(2))
  }
  peer <- case$peer
  theirs <- matrix(NA_real_, 2, length(scales))
  if (!is.null(peer) && is_installed(peer$needs)) {
    theirs <- at_each_scale(call("{", case$setup, peer$setup), peer$call)
  } else if (!is.null(peer)) {
    peer$name <- paste(peer$name, "(not installed)")
  }
  shown <- function(x, digits) {
    if (is.na(x)) "" else format(signif(x, digits), big.mark = ",", scientific = FALSE)
  }
  last <- length(scales)
  for (label in names(case$ours)) {
    ours <- at_each_scale(case$setup, case$ours[[label]])
    ratio <- theirs[1, ] / ours[1, ]
    print_row(
      label, shown(ours[1, last], 2), shown(round(ours[2, last]), 4),
      shown(if (last > 1) ours[1, last] / ours[1, 1] else NA, 2), c(peer$name, "")[1],
      shown(theirs[1, last], 3), shown(round(theirs[2, last]), 4),
      shown(if (last > 1) ratio[last] else NA, 2), shown(ratio[1], 2)
    )
  }
}
