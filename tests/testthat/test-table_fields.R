test_that("a column that is mostly unreadable or impossible is an error, not a loss of rows", {
  rows <- function(header, values) c(header, paste0("rs", 1:20, " A 0.1 ", values))
  expect_refusal(
    sumstats_of(rows("id ea se beta", c("0.1", "(0.2)"))),
    "not a number in its column beta: '\\(0.2\\)' in data row 2, and 9 more"
  )
  expect_refusal(sumstats_of(rows("id ea se beta eaf", "0.1 35")), "impossible values.*eaf")
  expect_refusal(sumstats_of(rows("id ea se beta pos", "0.1 1.5")), "not base-pair positions")
  expect_refusal(sumstats_of(rows("id ea se beta beta", "0.1 0.2")), "2 different columns")
  expect_equal(sumstats_of(rows("id ea se beta beta", "0.1 0.1"))$beta, rep(0.1, 20))
})

test_that("a file's IDs behave as any character vector", {
  ids <- c("rs1", NA, "caf\u00e9", "rs4")
  fresh <- function() sumstats_of("id ea beta se", paste(ids, "A 0.1 0.1"))$id
  expect_true(cpp_is_lazy(fresh()[2:3]))
  for (rows in list(4:1, c(0L, 9L, NA, 1L), -1, c(TRUE, FALSE), integer(), c(1, 3))) {
    expect_identical(fresh()[rows], ids[rows])
  }
  expect_identical(unserialize(serialize(fresh(), NULL)), ids)
  expect_identical(data.table::chmatch(fresh(), rev(ids)), 4:1)
  expect_identical(which_na(fresh()), 2L)
  original <- fresh()
  copy <- original
  copy[1] <- ""
  expect_identical(list(original, copy), list(ids, replace(ids, 1, "")))
  lazy <- fresh()
  gctorture(TRUE)
  pasted <- paste(lazy[4:3], lazy[1])
  gctorture(FALSE)
  expect_identical(pasted, paste(ids[4:3], ids[1]))
})
