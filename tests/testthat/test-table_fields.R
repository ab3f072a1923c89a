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

test_that("a file that was cut inside its last number is refused", {
  bytes <- read_bytes(text_file("id ea weight", paste0("rs", 1:30, " A 1.5e-05")))
  expect_equal(quietly(read_scorefile(bytes_file(head(bytes, -1))))$weight, rep(1.5e-5, 30))
  for (lost in 2:7) expect_refusal(read_scorefile(bytes_file(head(bytes, -lost))), "truncated")
})
