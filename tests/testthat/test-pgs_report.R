skip_if_not_installed("ggplot2", "3.4.0")
skip_if_not_installed("htmltools", "0.5.0")

report_of <- function(fit, ...) {
  file <- withr::local_tempfile(fileext = ".html")
  testthat::expect_equal(suppressMessages(pgs_report(fit, file, ...)), file)
  paste(readLines(file, encoding = "UTF-8"), collapse = "\n")
}

without_images <- function(page) gsub("data:image/png;base64,[^\"]+", "", page)

headings <- function(page) regmatches(page, gregexpr("(?<=<h2>)[^<]+", page, perl = TRUE))[[1]]

hostile <- "<script>alert(1)</script> `r stop()` {stop()} & Zo\u00eb"

# A published score, which has no posterior, for a few people with awkward IDs.
published_scores <- function(people = 3) {
  ids <- paste(hostile, seq_len(people))
  dosages <- matrix(seq_len(2 * people) %% 3, people, dimnames = list(ids, c("a", "b")))
  weights <- data.frame(id = c("a", "b"), effect_allele = "A", weight = c(0.1, 0.3))
  suppressMessages(pgs_score(weights, dosages))
}

test_that("the page has every section and needs no other file", {
  withr::local_seed(1)
  example <- function(name) system.file("extdata", name, package = "pgsbayes")
  folder <- file.path(withr::local_tempdir(), "a & b")
  dir.create(folder)
  gwas <- file.path(folder, "Q&A {x}.tsv.gz")
  file.copy(example("gwas.tsv.gz"), gwas)
  fit <- quietly(pgs(gwas, example("cohort.bed")))
  page <- report_of(fit, example("outcomes.tsv"), "trait", covariates = c("age", "sex"))
  expect_equal(headings(page), c(
    "Inputs", "Matching", "Model", "Diagnostics", "Scores", "Accuracy", "Limits", "Methods"
  ))
  expect_length(gregexpr("<img src=\"data:image/png;base64,", page)[[1]], 7)
  text <- without_images(page)
  expect_match(text, "<head>(\\s*<meta [^>]+>){2}\\s*<title>")
  expect_false(grepl("<script|<link|url\\(|https?:|src=\"[^\"]|href=\"[^#]", text))
  r2 <- quietly(pgs_evaluate(fit, example("outcomes.tsv"), "trait", c("age", "sex")))$estimate[1]
  wanted <- c(
    "Q&amp;A {x}.tsv.gz", sprintf("%.3f", r2), "carry over poorly between ancestries",
    "It assumes that", paste("pgsbayes", packageVersion("pgsbayes")), "adjusted for age, sex"
  )
  for (phrase in wanted) expect_match(text, phrase, fixed = TRUE)
  expect_length(intersect(fit$scores$id, strsplit(text, "[<> ,]")[[1]]), 0)
})

test_that("no one is named unless asked, and then names stay text", {
  expect_false(grepl("alert(1)", report_of(published_scores()), fixed = TRUE))
  page <- report_of(published_scores(), title = hostile, individuals = TRUE)
  escaped <- "&lt;script&gt;alert(1)&lt;/script&gt; `r stop()` {stop()} &amp; Zo\u00eb"
  expect_match(page, paste0("<td>", escaped, " 3</td>"), fixed = TRUE)
  expect_match(page, paste0("<h1>", escaped, "</h1>"), fixed = TRUE)
  expect_false(grepl("<script", page, fixed = TRUE))
})

test_that("one person gets a report without ranks", {
  expect_match(report_of(published_scores(1)), "People were not ranked")
})

test_that("it leaves the user's graphics device and folder as they were", {
  folder <- withr::local_tempdir()
  withr::local_dir(folder)
  withr::local_pdf(NULL)
  devices <- grDevices::dev.list()
  pgs_report(published_scores(), "report.html")
  expect_equal(grDevices::dev.list(), devices)
  expect_equal(list.files(all.files = TRUE, no.. = TRUE), "report.html")
})

test_that("it works inside another R Markdown document, and adds nothing to it", {
  skip_if_not_installed("knitr")
  withr::local_dir(withr::local_tempdir())
  scores <- published_scores()
  outer <- knitr::knit(text = c("```{r}", "pgs_report(scores, 'inner.html')", "```"), quiet = TRUE)
  expect_false(grepl("Error|Warning|!\\[", outer))
  expect_equal(list.files(), "inner.html")
})

test_that("a failure leaves the old report whole", {
  file <- withr::local_tempfile(lines = "old")
  scores <- published_scores()
  expect_refusal(pgs_report(scores, file, data.frame(id = "x", y = 1), "y"), "share no ID")
  expect_refusal(pgs_report(scores, file, outcome = "y"), "both `data` and `outcome`")
  expect_refusal(pgs_report(data.frame(id = 1, score = 1), file), "result of pgs")
  expect_refusal(pgs_report(scores, file.path(file, "absent", "x.html")), "folder")
  expect_equal(readLines(file), "old")
})

test_that("one of several stacked scores has a report, which is never called a PDF", {
  skip_if_not_installed("ggplot2")
  skip_if_not_installed("htmltools")
  weights <- data.frame(id = c("a", "b"), effect_allele = "A", weight = 1:2)
  scores <- quietly(pgs_score(list(one = weights[1, ], two = weights), cbind(a = 0:2, b = 1)))
  file <- withr::local_tempfile(fileext = ".html")
  expect_refusal(pgs_report(scores, file), "one `name`")
  pgs_report(scores[scores$name == "two", ], file)
  expect_match(readLines(file), "Used 2 of 2 variants", all = FALSE)
  expect_refusal(pgs_report(scores, "report.pdf"), "HTML")
})
