test_that("an interrupt leaves R usable, with no temporary file or thread, and old files whole", {
  skip_on_cran()
  withr::local_seed(1)
  vcf <- write_cohort(random_cohort(300, 300), file.path(withr::local_tempdir(), "x.vcf"))
  found <- run_apart(bquote({
    study <- function(file) system.file("extdata", file, package = "pgsbayes")
    gwas <- study("gwas.tsv.gz")
    cohort <- study("cohort.bed")
    weights <- suppressMessages(pgs_weights(gwas))
    on_vcf <- data.frame(id = paste0("rs", 1:300), effect_allele = "G", weight = 1)
    old_file <- tempfile()
    write_scorefile(weights, old_file)
    options(pgsbayes.vcf_memory = 0)
    calls <- alist(
      read_sumstats(gwas), read_scorefile(old_file), write_scorefile(weights, old_file),
      pgs_weights(gwas, prior_mixture()), ld_reference(cohort), pgs(gwas, cohort),
      pgs_score(weights, cohort), pgs_score(on_vcf, .(vcf)), ancestry_pcs(cohort)
    )
    traces <- function() {
      Sys.sleep(0.02) # a thread that has just ended can still be listed
      files <- list.files(tempdir(), all.files = TRUE)
      list(files, readLines(old_file), length(list.files("/proc/self/task")))
    }
    for (call in calls) {
      run <- function() {
        set.seed(1)
        suppressMessages(eval(call))
      }
      result <- run()
      before <- traces()
      outcome <- tryCatch(
        {
          close(pipe(sprintf("(sleep 0.15; kill -INT %d) >/dev/null &", Sys.getpid()), "r"))
          for (round in 1:2000) run()
        },
        interrupt = function(condition) "stopped"
      )
      same <- isTRUE(all.equal(run(), result, check.attributes = FALSE))
      writeLines(paste(call[[1]], outcome, toString(all.equal(traces(), before)), same))
    }
  }))
  found <- found[nzchar(found)]
  expect_length(found, 9)
  expect_match(found, " stopped TRUE TRUE$")
})

test_that("a log gets a line of progress a minute, and none from a short job", {
  report <- log_report("Scoring")
  said <- capture_messages(for (seconds in 2:150) report(seconds / 200, seconds))
  expect_identical(said, c("Scoring: 30% after 1 minute.\n", "Scoring: 60% after 2 minutes.\n"))
})

test_that("a job in parts has one bar, which never goes back", {
  shown <- list()
  local_replacement("start_progress", function(label, frame) {
    shown[[length(shown) + 1]] <<- numeric()
    function(done) shown[[length(shown)]] <<- c(shown[[length(shown)]], done)
  })
  measure <- function(part) {
    workers("Reading")$progress(0.9)
    workers("Measuring")$progress(0.5)
    workers("Checking")$progress(0.1)
    sum(part)
  }
  expect_equal(lapply_parts(list(a = 1:3, b = 4), measure, "Measuring"), list(a = 6, b = 4))
  expect_equal(shown, list(c(0, 3, 3, 6, 7, 7) / 8))
  expect_error(lapply_parts(list(1), \(part) stop("failed"), "Measuring"), "failed")
  workers("Scoring")$progress(0.2)
  expect_equal(shown[[3]], 0.2)
})
