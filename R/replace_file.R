# `write` fills a draft beside `file`, which takes its place only once it is whole.
replace_file <- function(file, write) {
  target <- normalizePath(file, mustWork = FALSE)
  if (dir.exists(target) || !dir.exists(dirname(target))) {
    abort("Cannot write '", file, "': it is a folder, or its folder does not exist.")
  }
  if (is_device(target)) abort("Cannot write '", file, "': it is a device, not a file.")
  draft <- tempfile("draft", dirname(target))
  on.exit(unlink(draft))
  problem <- first_problem(write(draft)) %||% first_problem({
    if (file.exists(target)) Sys.chmod(draft, file.mode(target), use_umask = FALSE)
    file.rename(draft, target)
  })
  if (!is.null(problem)) abort("Cannot write '", file, "': ", problem)
}

# The draft would take the place of /dev/null itself, for a user who may write there.
is_device <- function(path) dirname(path) == "/dev"

# R reports a failed write with a warning, and leaving at that point would leak the connection.
first_problem <- function(expr) {
  problem <- NULL
  note <- function(condition) problem <<- problem %||% conditionMessage(condition)
  tryCatch(
    withCallingHandlers(expr, warning = function(warning) {
      note(warning)
      invokeRestart("muffleWarning")
    }),
    error = note
  )
  problem
}
