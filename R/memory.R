# The bytes that a job may take: options(pgsbayes.memory = ), else what the system allows.
memory_limit <- function() {
  limit <- getOption("pgsbayes.memory") %||% min(cpp_physical_memory(), cgroup_limit())
  check_number(limit, "options(pgsbayes.memory)", function(x) x > 0, "of bytes")
  limit
}

# On Linux, containers and schedulers limit a process through its control group or one above it.
cgroup_limit <- function(groups = "/proc/self/cgroup", root = "/sys/fs/cgroup") {
  read <- function(files) unlist(lapply(files[file.access(files, 4) == 0], readLines))
  lines <- read(groups)
  limits <- function(prefix, mount, name) {
    steps <- unlist(strsplit(sub(prefix, "", grep(prefix, lines, value = TRUE)), "/", fixed = TRUE))
    folders <- unlist(Reduce(file.path, steps, mount, accumulate = TRUE))
    as.numeric(setdiff(read(file.path(folders, name)), "max"))
  }
  version_1 <- "^[0-9]+:([^:]*,)?memory(,[^:]*)?:/"
  min(
    limits(version_1, file.path(root, "memory"), "memory.limit_in_bytes"),
    limits("^0::/", root, "memory.max"), Inf
  )
}

check_memory <- function(bytes, what) {
  # R itself takes more than this, and finding the system's limit would slow a small job.
  limit <- if (bytes < 2e7 && is.null(getOption("pgsbayes.memory"))) Inf else memory_limit()
  if (bytes > limit) {
    gigabytes <- function(x) paste(format(signif(x / 1e9, 2), scientific = FALSE), "GB")
    abort(
      what, " needs about ", gigabytes(bytes), " of memory, and the limit is ", gigabytes(limit),
      ". Split the job, or raise `options(pgsbayes.memory = )`.",
      class = "pgsbayes_memory"
    )
  }
}

# What scoring takes. `draws` has an entry for each score: 0 for independent weights, and NA for
# those with no SD. Each thread has running sums, beside the totals and R's copies of them.
sums_bytes <- function(people, draws) {
  columns <- ifelse(is.na(draws), 1, 4 + draws)
  8 * people * ((thread_count() + 2) * sum(columns) + 12 * length(draws))
}

# Each garbage collection visits every ID, and R collects whenever its heap is full, which it widens
# by a fifth at a time. So the room that the next steps need is claimed at once.
widen_heap <- function(bytes) {
  # Claiming takes a collection, which a small table would not repay.
  # That also ages try()'s promise, which would keep the bytes themselves until a full collection.
  if (bytes > 1e8) try(length(cpp_untouched_bytes(min(bytes, 4e9))), silent = TRUE)
  invisible()
}
