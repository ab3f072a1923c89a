people_of <- function(..., outcome = "bmi", id = NULL) c(read_people(text_file(...), outcome, id))

test_that("a table of people gives one result however it was saved", {
  clean <- list(id = c("007", "#8", "9"), bmi = c(21.5, NA, 1030.25), smokes = c("None", "x", NA))
  expect_equal(people_of("id,bmi,smokes", "007,21.5,None", "#8,,x", '9,"1,030.25",NA'), clean)
  saved <- c("id;bmi;smokes", "007;21,5;None", ";;", "#8;#N/A;x", "9;1.030,25;")
  expect_equal(people_of("\ufeffOur bmi study", "", saved, eol = "\r\n"), clean)
  expect_equal(c(read_people(gzip_file(saved), "BMI", NULL)), clean)
  expect_named(people_of("## from PLINK", "#IID  bmi", "a  1"), c("#IID", "bmi"))
})

test_that("IDs stay text, and row names become a column", {
  ids <- c("1.10", "1.1", "12E3", "1:2:3", "1e+05")
  expect_equal(people_of("who,bmi", paste0(ids, ",1"), id = "who")$who, c(ids[1:4], "100000"))
  named <- people_of("age bmi", "p1 40 20", "p2 50 30")
  expect_equal(unname(named), list(c("p1", "p2"), c(40, 50), c(20, 30)))
})

test_that("dates are dates, and what is ambiguous stays text", {
  people <- people_of("id\tbmi\tborn\tkids", "a\t2\t1970-01-03\t1", "b\t1,234\t\tNone")
  expect_equal(people$born, as.Date(c("1970-01-03", NA)))
  expect_equal(people[c("bmi", "kids")], list(bmi = c("2", "1,234"), kids = c("1", "None")))
})

test_that("what is not a whole table of people is refused", {
  expect_refusal(people_of("id,bmi"), "no rows")
  expect_refusal(people_of("bmi", "20"), "a column of IDs")
  expect_refusal(people_of("id,bmi", "a,1", "b", "c,2"), "Line 3 .*ragged")
})

test_that("a column name in another encoding stops nothing", {
  data <- stats::setNames(data.frame(1, 2, 3), c("ID", "caf\xe9", "BMI"))
  expect_equal(c(id_column(data, "1"), people_column(data, "bmi", "outcome")), c(1, 3))
})

test_that("dates are read in any order that they themselves settle, and units are no row", {
  born <- function(...) people_of("id,bmi,born", ",kg/m2,", paste0("a,1,", c(...)))$born
  dates <- as.Date(c("1970-01-03", "1981-12-25"))
  expect_equal(born("03/01/1970", "25/12/1981"), dates)
  expect_equal(born("1/3/1970", "12/25/1981"), dates)
  expect_equal(born("3 Jan 1970", "25 December 1981"), dates)
  expect_equal(born("1970/01/03", "1981/12/25"), dates)
  expect_equal(born("03.01.1970", "05.12.1981"), c("03.01.1970", "05.12.1981"))
})
