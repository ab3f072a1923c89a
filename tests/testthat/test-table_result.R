test_that("a reader's columns share no memory with each other, the log or the input", {
  frame <- data.frame(
    id = c("b", "a"), chr = "1", pos = 1:2, ref = "A", alt = "G", beta = c(0.2, 0.1), se = 0.1,
    hm_pos = 3:4, freq = 0.5
  )
  scores <- quietly(read_scorefile(data.frame(frame[1], ea = frame$alt, x = frame$beta, y = -1)))
  results <- quietly(c(list(read_sumstats(frame), read_scorefile(frame)), scores))
  logs <- lapply(results[1:2], function(result) attr(result, "variant_log")$variants)
  columns <- unlist(lapply(c(list(frame), results, logs[1]), as.list), recursive = FALSE)
  own <- utils::head(vapply(columns, data.table::address, ""), -length(logs[[1]]))
  expect_equal(anyDuplicated(own), 0)
  data.table::setorderv(results[[1]], "beta")
  expect_equal(variant_log(results[[1]])$id, c("b", "a"))
  expect_equal(frame$id, c("b", "a"))
})

test_that("print options and the locale change nothing", {
  set.seed(1)
  cells <- gwas_cells(1200)
  cells[1, ] <- toupper(cells[1, ])
  path <- text_file("TITLE", join_cells(cells), "# END")
  read <- function() {
    list(capture_messages(gwas <- read_sumstats(path)), gwas, quietly(read_scorefile(path)))
  }
  usual <- read()
  withr::local_options(OutDec = ",", scipen = -5, digits = 3, warn = 2, datatable.logical01 = TRUE)
  expect_identical(read(), usual)
  withr::local_options(warn = 0)
  withr::local_envvar(LOCPATH = withr::local_tempdir())
  skip_if_not(file.exists("/usr/share/i18n/locales/tr_TR"), "no Turkish locale to build")
  built <- file.path(Sys.getenv("LOCPATH"), "tr_TR.UTF-8")
  run_tool("localedef", "-i", "tr_TR", "-f", "UTF-8", built)
  withr::local_locale(LC_CTYPE = "tr_TR.UTF-8")
  expect_identical(read(), usual)
})
