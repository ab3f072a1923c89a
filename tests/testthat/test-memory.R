test_that("the tightest control group above the process sets the limit", {
  root <- withr::local_tempdir()
  plant <- function(folder, name, value) {
    dir.create(file.path(root, folder), recursive = TRUE, showWarnings = FALSE)
    writeLines(value, file.path(root, folder, name))
  }
  limit <- function(...) cgroup_limit(withr::local_tempfile(lines = c(...)), root)
  plant("slurm/job", "memory.max", "8000000000")
  plant("slurm/job/step", "memory.max", "max")
  plant("memory/pod", "memory.limit_in_bytes", "2000000000")
  plant("memory", "memory.limit_in_bytes", "9223372036854771712")
  expect_equal(limit("0::/slurm/job/step"), 8e9)
  expect_equal(limit("5:cpu:/other", "4:memory:/pod/task", "0::/"), 2e9)
  expect_gt(limit("5:cpu:/pod", "0::/user"), 1e18)
  expect_equal(cgroup_limit(file.path(root, "none"), file.path(root, "none")), Inf)
  # A container sees its own group as the root, whatever path it is told.
  plant(".", "memory.max", "500000000")
  expect_equal(limit("0::/docker/abc"), 5e8)
})
