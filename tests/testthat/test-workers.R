test_that("an interrupt leaves R usable, with no temporary file or thread", {
  skip_on_cran()
  found <- run_apart(quote({
    study <- function(file) system.file("extdata", file, package = "pgsbayes")
    fit <- function() {
      set.seed(1)
      suppressMessages(pgs(study("gwas.tsv.gz"), study("cohort.bed")))$scores$score
    }
    traces <- function() list(list.files(tempdir()), length(list.files("/proc/self/task")))
    scores <- fit()
    before <- traces()
    for (delay in c(0.02, 0.2)) {
      signal <- sprintf("(sleep %g; kill -INT %d) >/dev/null &", delay, Sys.getpid())
      outcome <- tryCatch(
        {
          close(pipe(signal, "r"))
          for (round in 1:100) fit()
        },
        interrupt = function(condition) "stopped"
      )
      writeLines(paste(outcome, identical(traces(), before), identical(fit(), scores)))
    }
  }))
  expect_equal(found[nzchar(found)], rep("stopped TRUE TRUE", 2))
})
