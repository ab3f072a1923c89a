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

# The example study, taken as a GWAS of a disease, and so in log odds.
disease_fit <- function() {
  withr::local_seed(1)
  example <- function(name) system.file("extdata", name, package = "pgsbayes")
  gwas <- quietly(read_sumstats(example("gwas.tsv.gz")))
  gwas <- data.frame(gwas[c(variant_columns, "freq")], OR = exp(2 * gwas$beta), se = 2 * gwas$se)
  quietly(pgs(gwas, example("cohort.bed")))
}

test_that("a person's page has their risk, its range and its limits, and names nobody else", {
  fit <- disease_fit()
  person <- fit$scores$id[5]
  text <- without_images(report_of(fit, person = person, trait = hostile, prevalence = 0.2))
  risk <- quietly(pgs_risk(fit, 0.2))[5, ]
  percentile <- round(pgs_standardize(fit)$percentile[5])
  wanted <- c(
    paste("could be", format_risk(risk$lower), "to", format_risk(risk$upper)),
    paste("score like yours, about", round(100 * risk$risk), "would"), "in general, about 20 would",
    paste("about", percentile, "in 100 people"), "not a diagnosis", "&lt;script&gt;"
  )
  for (phrase in wanted) expect_match(text, phrase, fixed = TRUE)
  expect_length(gregexpr("class=\"ill\"", text)[[1]], round(100 * risk$risk) + 20)
  expect_equal(headings(text)[1], "What this cannot tell you")
  expect_equal(intersect(fit$scores$id, strsplit(text, "[<> ,.]")[[1]]), person)
  expect_false(grepl("<script", text, fixed = TRUE))

  alone <- quietly(pgs_score(fit, open_genotypes(
    system.file("extdata", "cohort.bed", package = "pgsbayes"), people = person
  )))
  rates <- data.frame(age = c(40, 60), incidence = c(2, 6), mortality = c(3, 20))
  page <- report_of(alone, person = person, incidence = rates, per = 1000, from = 45, to = 80)
  expect_match(page, "from age 45 to 80")
  expect_match(page, "takes you to have the same ancestry")
  placed <- as.numeric(sub(".*about ([0-9]+) in 100 people.*", "\\1", page))
  expect_lt(abs(placed - percentile), 5)
})

test_that("a person's page says when there is no range, and refuses what it cannot make", {
  scores <- published_scores(30)
  page <- report_of(scores, person = scores$id[2], prevalence = 0.1, auc = 0.6)
  expect_match(page, "No range can be given")
  expect_false(grepl("<script|NA", without_images(page)))
  file <- withr::local_tempfile(fileext = ".html")
  expect_refusal(pgs_report(scores, file, person = "nobody"), "no score")
  expect_refusal(pgs_report(scores, file, person = scores$id), "one ID")
  expect_refusal(pgs_report(scores, file, person = scores$id[1], covariates = "age"), "pgs_risk")
  expect_refusal(pgs_report(scores[1, ], file, person = scores$id[1]), "reference")
  expect_false(file.exists(file))
})

test_that("the cohort's page leads with reliability and units, and labels what is not adjusted", {
  fit <- disease_fit()
  people <- read.delim(system.file("extdata", "outcomes.tsv", package = "pgsbayes"))
  text <- without_images(report_of(fit, people, "case", covariates = "age", by = "sex"))
  terms <- regmatches(text, gregexpr("(?<=<d[td]>)[^<]+", text, perl = TRUE))[[1]]
  expect_equal(terms[c(1, 3, 4)], c("Reliability (r\u00b2)", "Units", "log odds"))
  expect_lt(abs(as.numeric(terms[2]) - cor(fit$scores$score, people$genetic_value)^2), 0.1)
  expect_match(text, "AUC (not adjusted)", fixed = TRUE)
  expect_match(text, "logistic regression, adjusted for age, within each stratum of sex")
})

test_that("the page covers each study, the correlations and the enrichments", {
  fit <- diverse_fit()
  about <- summary(fit)
  text <- without_images(report_of(fit))
  expect_equal(headings(text)[3:6], c("Model", "Studies", "Annotations", "Diagnostics"))
  methods <- sub(".*<h2>Methods", "", text)
  wanted <- c(
    "2 GWAS of the trait: A (about 12,000 people), B &amp; &lt;b&gt; (about 4,000 people)",
    "1 related trait: kin", sprintf("%.2f (kin)", about$correlations$effects[1, 3]),
    sprintf("%.2f (A and kin)", about$correlations$errors[1, 3]), "linear in 6 annotations",
    paste0("coding ", signif(about$enrichment$enrichment[1], 2), "-fold"), "Gibbs sampling",
    "blended for each person",
    paste("The scores use", format_count(nrow(fit$weights)), "variants")
  )
  for (phrase in wanted) expect_match(methods, phrase, fixed = TRUE)
  expect_false(grepl("<b>|\\bNA\\b|gc.content =", text))
  own <- report_of(fit, person = fit$scores$id[1])
  expect_match(own, paste("uses", format_count(nrow(fit$weights)), "genetic variants[.]"))
})

test_that("a fit that release 0.1.0 stored has a report, which claims nothing of today's sampler", {
  fit <- readRDS(real_file("..", "released", "8c9442a", "objects.rds"))$fit
  page <- report_of(fit)
  expect_length(gregexpr("<img src=", page)[[1]], 6)
  expect_match(page, "as measured in the cohort (300 people)", fixed = TRUE)
  expect_false(grepl("one prior for the whole genome", page, fixed = TRUE))
})
