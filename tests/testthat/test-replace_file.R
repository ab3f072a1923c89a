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

test_that("a disk that fills during a write leaves the old file whole", {
  folder <- withr::local_tempdir()
  files <- file.path(folder, c("weights.txt", "weights.txt.gz"))
  for (file in files) writeLines("old", file)
  code <- bquote({
    weights <- data.frame(id = paste0("rs", 1:5000), effect_allele = "A", weight = sin(1:5000))
    for (file in .(files)) {
      writeLines(tryCatch(write_scorefile(weights, file), pgsbayes_error = conditionMessage))
    }
  })
  # With its signal ignored, a limit on the size of files fails a write as a full disk does.
  messages <- run_apart(code, "trap '' XFSZ && ulimit -f 20")
  expect_equal(startsWith(messages, "Cannot write"), c(TRUE, TRUE))
  expect_equal(lapply(files, readLines), list("old", "old"))
  expect_equal(list.files(folder), basename(files))
})
