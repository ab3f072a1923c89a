test_that("any table is read, with or without a header", {
  table <- data.frame(id = c("007", "8"), allele = "T", x = c(0.5, NA), day = "2020-01-02")
  rows <- c("007 T 0.5 2020-01-02", "8 T NA 2020-01-02")
  read <- function(..., header = TRUE) read_text_table(text_file(...), header, text = 1)
  expect_equal(read("id allele x day", rows), table)
  expect_equal(read("A title", "", chartr(" .", ";,", c("id allele x day", rows))), table)
  expect_equal(unname(read("## about", "#id allele x day", rows)), unname(table))
  expect_equal(read(rows, header = FALSE), setNames(table, paste0("V", 1:4)))
  expect_equal(read("01", "", "2", header = FALSE), data.frame(V1 = c("01", "2")))
  expect_equal(read("#IID", "01", "2")[["#IID"]], c("01", "2"))
  expect_equal(nrow(read("id x")), 0)
  expect_refusal(read("a b c", "1 2 3", "1 2 3", "1 2"), "Line 4 .*ragged")
  regions <- gzip_file(c("track name=a", "chr1\t5\t9", "track name=b", "chr2\t1\t3"))
  expect_equal(read_text_table(regions, FALSE, comment = c("#", "track"))$V3, c(9, 3))
  expect_equal(read_text_lines(regions, 2), c("track name=a", "chr1\t5\t9"))
})

test_that("what is odd far below the head of a file is found too", {
  set.seed(1)
  lines <- join_cells(gwas_cells(1500))
  clean <- sumstats_of(lines)
  for (other in c(lines[1], paste0("#", lines[9]), strrep("\t", 9), "", "# done")) {
    expect_equal(sumstats_of(append(lines, other, 1200)), clean)
  }
  dittos <- paste0(lines, "\t", replace(rep("x", 1501), c(1200, 1300), '"'))
  expect_refusal(sumstats_of(dittos), "Line 1200 .*quote")
  late <- replace(lines, 1200, "rs0\t1\t3000000000\tA\tC\t0.1\t0.1\t0.1\t0.3\t9")
  expect_equal(statuses(sumstats_of(late))[1199], "impossible_value")
})

test_that("a comment as wide as the rows is skipped when the first column is read last", {
  lines <- join_cells(gwas_cells(300))
  for (mark in c("#", " #")) {
    commented <- append(lines, paste0(mark, lines[250]), 280)
    expect_equal(c(sumstats_of(commented)), c(sumstats_of(lines)))
  }
  lines[2] <- sub("^rs1", " NA ", lines[2])
  expect_equal(sumstats_of(lines)$id[1:2], c(NA, "rs2"))
})

test_that("every word for NA is NA, in columns of text, whole numbers and fractions", {
  for (delimiter in c("\t", ",", " ")) {
    for (word in missing_words) {
      rows <- paste(paste0("rs", 1:300), 1:300, 0.5, sep = delimiter)
      path <- withr::local_tempfile(lines = c(
        paste("id", "pos", "beta", sep = delimiter), rows, paste(word, word, 1, sep = delimiter),
        paste("last", 7, word, sep = delimiter)
      ))
      table <- read_text_table(path)
      expect_identical(table$id[301:302], c(NA, "last"))
      numbers <- c(table$pos[301:302], table$beta[301:302])
      expect_true(identical(numbers, c(NA, 7, 1, NA)), label = word)
    }
  }
})
