test_that("each row that is left out has its reason", {
  rows <- c(
    used = "1 1 A G ADD . 0.3 0.1 0.1 0.3", covariate = "1 1 A G AGE . 0.3 0.5 0.1 0.3",
    covariate = "1 1 A G ADDxAGE . 0.3 0.6 0.1 0.3",
    failed_fit = "1 2 A G ADD UNFINISHED 0.3 1 1 1",
    missing_effect = "1 3 A G ADD . 0.3 NA NA NA", missing_se = "1 4 A G ADD . 0.5 0 -nan 1",
    missing_allele = "1 5 NA G ADD . 0.3 0.1 0.1 0.3", same_alleles = "1 6 A a ADD . 0.3 1 1 0.3",
    impossible_value = "1 7 A G ADD . 1.2 1 1 0.3", impossible_value = "1 8 A G ADD . 0.3 1 0 NA",
    impossible_value = "1 9 A G ADD . 0.3 Inf 1 0.3",
    impossible_value = "1 -1 A G ADD . 0.3 1 1 0.3",
    impossible_value = "1 10 A G ADD . 0.3 1 1 1.5", unreadable_number = "1 11 A G ADD . 0.3 x 1 1",
    impossible_value = "1 12 A G ADD . 0.3 99999 0.1 0.3", used = "1 13 A G ADD . 1e-9 200 250 0.4",
    duplicate = "1 1 G A ADD . 0.7 -0.1 0.1 0.3", used = "1 1 A T ADD . 0.3 0.1 0.1 0.3",
    used = "2 1 A G ADD . 0.3 0.1 0.1 0.3", used = "2 5 A AT ADD . 0.3 0.1 0.1 0.3",
    used = "2 5 AT A ADD . 0.3 0.2 0.1 0.3", conflicting_duplicate = "2 9 A G ADD . 0.3 1 1 0.3",
    conflicting_duplicate = "2 9 A G ADD . 0.3 2 1 0.3"
  )
  gwas <- sumstats_of("chr pos ea oa test errcode eaf beta se p", rows)
  log <- variant_log(gwas)
  expect_equal(log$status, names(rows))
  expect_equal(c(log[log$used, variant_columns]), c(gwas[variant_columns]))
  expect_equal(log$pos[4:6], 2:4)
})

test_that("duplicates are found by ID where there is no position, in any order", {
  set.seed(1)
  for (placed in c(FALSE, TRUE)) {
    number <- sample(c(1:3000, 1:40, 21:60))
    table <- data.frame(id = paste0("rs", number), effect_allele = "A", beta = number / 1e4, se = 1)
    if (placed) table$pos <- number
    table$beta[match(51:60, number)] <- 0
    expected <- ifelse(duplicated(number), "duplicate", "used")
    expected[number %in% 51:60] <- "conflicting_duplicate"
    expect_equal(statuses(as_sumstats(table)), expected)
  }
})

test_that("variants with their own IDs and estimates may share a position", {
  rows <- c("a 1 5 A 1 1", "b 1 5 A 2 1", "c 0 0 A 1 1", "d 0 0 A 1 1")
  gwas <- sumstats_of("id chr pos ea beta se", rows)
  expect_equal(gwas$id, c("a", "b", "c", "d"))
})

test_that("REGENIE's and fastGWA's failed fits are left out", {
  rows <- c("a A 1 1 NA 1", "b A 1 1 TEST_FAIL 1", "c A 1 1 NA 0")
  gwas <- sumstats_of("id ea beta se EXTRA CONVERGE", rows)
  expect_equal(statuses(gwas), c("used", "failed_fit", "failed_fit"))
})

test_that("tables that are not one additive test of one trait are refused", {
  expect_refusal(sumstats_of("id ea test beta se", "a A DOM 1 1"), "no additive test")
  lines <- c("id ea trait beta se", "a A bmi 1 1", "b A height 1 1")
  expect_refusal(sumstats_of(lines), "several traits: bmi, height")
  expect_equal(nrow(sumstats_of(lines, columns = c(trait = NA))), 2)
  stacked <- paste0("rs", 1:10, " A ", rep(c(0.1, -0.2), each = 10), " 1")
  expect_refusal(sumstats_of("id ea beta se", stacked), "several different estimates.*rows 1, 11")
  expect_refusal(sumstats_of("id ea beta se", "a A NA NA"), "no usable row.*1 missing effect")
})

test_that("repeated sites are found whether or not the rows are sorted", {
  set.seed(1)
  for (round in 1:50) {
    sites <- data.frame(chr = sample(c("1", "2"), 12, TRUE), pos = sample(c(1:15, NA), 12, TRUE))
    sites <- sites[order(sites$chr, sites$pos, na.last = round %% 2 == 0), ]
    if (round > 25) sites <- sites[c(3:12, 1:2), ]
    twins <- (duplicated(sites) | duplicated(sites, fromLast = TRUE)) & !is.na(sites$pos)
    expect_equal(repeated_sites(sites, 12), which(twins))
  }
})

test_that("of different estimates for one variant the most precise stays, in any order", {
  rows <- c("a A 0.1 0.3", "a A 0.2 0.1", "a A 0.3 0.2", paste0("b", 1:20, " A 1 1"))
  for (order in list(rows, rev(rows))) {
    gwas <- sumstats_of("id ea beta se", order)
    expect_equal(gwas$beta[gwas$id == "a"], 0.2)
  }
})

test_that("PLINK 2's unfinished fits stay if they have an estimate", {
  rows <- c("a A 1.1 0.05 0.057 UNFINISHED", "b A NA NA NA UNFINISHED", "c A 1 1 1 SEPARATION")
  gwas <- sumstats_of("ID EA OR SE P ERRCODE", rows)
  expect_equal(statuses(gwas), c("used", rep("failed_fit", 2)))
})
