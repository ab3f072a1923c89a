test_that("numbers are read as people write them", {
  written <- c("1e-3", "\u22120.5", "12.5%", "1,234.5", "3.2 \u00d7 10-8", "5 000", "#N/A", "-")
  expect_identical(as_number(written), c(1e-3, -0.5, 0.125, 1234.5, 3.2e-8, 5000, NA, NA))
  expect_identical(as_number(c("0,5", "1.234,5", "1,5E-3"), ","), c(0.5, 1234.5, 1.5e-3))
  expect_identical(as_number(factor(c("2.5", "7"))), c(2.5, 7))
  expect_true(all(is.nan(as_number(c("abc", "0,5", "1,234")))))
  expect_identical(as_number("1,234", count = TRUE), 1234)
  expect_identical(as_number(c("1.234.567", "2.345"), count = TRUE), c(1234567, 2345))
  expect_identical(as_number("\uff0d\uff12\uff0e\uff15"), -2.5)
  expect_identical(as_number(c("1.234", "503,000"), ",", count = TRUE), c(1234, 503))
})

test_that("the decimal mark is the one that the unambiguous values use", {
  expect_equal(decimal_mark(list(c("1.234", "5.678"), "0,05")), ",")
  expect_equal(decimal_mark(list(c("1,234", "5,678"), "0.05")), ".")
  expect_equal(decimal_mark(list("1,234")), ",")
  expect_equal(decimal_mark(list()), ".")
})

test_that("bases are put in upper case, and labels keep theirs", {
  pair <- function(a, b) unname(unlist(as_alleles(list(a, b))))
  expect_equal(pair(c("a", "At"), c("g", "0")), c("A", "AT", "G", NA))
  expect_equal(pair(c("1", "2"), c("3", "4")), c("A", "C", "G", "T"))
  expect_equal(pair(1, 2), c("1", "2"))
  expect_equal(pair("D", "d"), c("D", "d"))
  expect_equal(pair("A", "a"), c("A", "a"))
  expect_equal(pair(TRUE, factor("C")), c("T", "C"))
})

test_that("IDs keep their digits", {
  expect_equal(as_text(c(1e5, NA)), c("100000", NA))
  expect_equal(sumstats_of("id ea beta se", "007 A 1 1", "1e5 A 1 1")$id, c("007", "1e5"))
})

test_that("flags are read in their common spellings", {
  expect_equal(as_flag(c("True", "false", "1", "no", NA), "x"), c(TRUE, FALSE, TRUE, FALSE, NA))
  expect_refusal(as_flag("maybe", "is_dominant"), "is_dominant should hold TRUE or FALSE")
})

test_that("a number is read to the last digit that a double holds", {
  set.seed(1)
  x <- rnorm(5000) * 10^sample(-290:290, 5000, replace = TRUE)
  expect_lt(max(abs(as_number(sprintf("%.17g", x)) / x - 1)), 1e-15)
  expect_lt(max(abs(as_number(chartr(".", ",", sprintf("%.25e", x)), ",") / x - 1)), 1e-15)
  expect_identical(as_number(c("+.5", "5.", "1E+2", "0e999", "1e-999")), c(0.5, 5, 100, 0, 0))
  expect_true(all(is.nan(as_number(c("--1", "1.2.3", "e5", "1e5x", "1 2")))))
})

test_that("a number that a program could not compute is missing, whatever is beside it", {
  failed <- c("#DIV/0!", "#NUM!", "-1.#IND", "1.#QNAN", "x")
  gwas <- sumstats_of("id ea beta se", paste0("rs", 1:6, " A ", c(failed, 1), " 1"))
  expect_equal(statuses(gwas), c(rep("missing_effect", 4), "unreadable_number", "used"))
  expect_identical(as_number("-1.#INF"), -Inf)
})
