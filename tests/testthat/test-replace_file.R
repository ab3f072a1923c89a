test_that("a writer that fails leaves the old file, and no draft", {
  folder <- withr::local_tempdir()
  path <- file.path(folder, "old")
  writeLines("old", path)
  for (fail in list(stop, warning)) {
    write <- function(draft) c(writeLines("half", draft), fail("no room"))
    expect_refusal(replace_file(path, write), "Cannot write .*no room")
  }
  expect_equal(list(list.files(folder), readLines(path)), list("old", "old"))
})

test_that("a scoring file that runs out of room is an error", {
  skip_on_os("windows")
  skip_on_cran()
  folder <- withr::local_tempdir()
  paths <- file.path(folder, c("score.gz", "score.txt"))
  for (path in paths) writeLines("old", path)
  script <- text_file(
    'weights <- data.frame(id = 1:5000, effect_allele = "A", weight = sqrt(1:5000))',
    "for (path in commandArgs(TRUE)) try(pgsbayes::write_scorefile(weights, path))"
  )
  command <- paste(shQuote(c(file.path(R.home("bin"), "Rscript"), script, paths)), collapse = " ")
  withr::local_envvar(R_LIBS = paste(.libPaths(), collapse = ":"))
  output <- system(paste("trap '' XFSZ; ulimit -f 20;", command, "2>&1"), intern = TRUE)
  expect_length(grep("Cannot write", output), 2)
  expect_equal(lapply(list.files(folder, full.names = TRUE), readLines), list("old", "old"))
})

test_that("a device is not a file to replace", {
  expect_equal(is_device(c("/dev/null", "/dev/shm/score.txt", "dev/a")), c(TRUE, FALSE, FALSE))
})
