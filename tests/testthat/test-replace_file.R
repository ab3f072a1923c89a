test_that("a file is replaced whole or not at all, and no draft is left", {
  folder <- withr::local_tempdir()
  file <- file.path(folder, "result.txt")
  replace_file(file, function(path) writeLines("old", path))
  fail <- function(path) {
    writeLines("half", path)
    stop("no space left")
  }
  expect_refusal(replace_file(file, fail), "result.txt.*no space left")
  expect_equal(readLines(file), "old")
  replace_file(file, function(path) writeLines("new", path))
  expect_equal(readLines(file), "new")
  expect_equal(list.files(folder), "result.txt")
  expect_refusal(replace_file(folder, identity), "is a folder")
})
