# The bytes that a job may take: options(pgsbayes.memory = ), else the machine's memory.
memory_limit <- function() {
  limit <- getOption("pgsbayes.memory") %||% cpp_physical_memory()
  check_number(limit, "options(pgsbayes.memory)", function(x) x > 0, "of bytes")
  limit
}

check_memory <- function(bytes, what) {
  if (bytes > memory_limit()) {
    gigabytes <- function(x) paste(signif(x / 1e9, 2), "GB")
    abort(
      what, " needs about ", gigabytes(bytes), " of memory, and the limit is ",
      gigabytes(memory_limit()), ". Split the job, or raise `options(pgsbayes.memory = )`.",
      class = "pgsbayes_memory"
    )
  }
}
