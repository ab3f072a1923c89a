# `write` fills a draft beside `file`, which takes its place only once it is whole.
replace_file <- function(file, write) {
  target <- normalizePath(file, mustWork = FALSE)
  if (dir.exists(target) || !dir.exists(dirname(target))) {
    abort("Cannot write '", file, "': it is a folder, or its folder does not exist.")
  }
  draft <- tempfile("draft", dirname(target))
  on.exit(unlink(draft))
  outcome <- tryCatch(
    {
      write(draft)
      if (file.exists(target)) Sys.chmod(draft, file.mode(target), use_umask = FALSE)
      file.rename(draft, target)
    },
    error = identity,
    warning = identity
  )
  if (inherits(outcome, "condition")) {
    abort("Cannot write '", file, "': ", conditionMessage(outcome))
  }
}
