saved_through <- function(connection, lines, ...) {
  output <- connection(path <- tempfile(), "w", ...)
  writeLines(lines, output)
  close(output)
  path
}

zip_of <- function(...) {
  run_tool("zip", "-jq", path <- tempfile(fileext = ".zip"), ...)
  path
}

test_that("bzip2, xz and UTF-16 give the plain file's table, and any damage is an error", {
  set.seed(1)
  lines <- join_cells(gwas_cells(3000))
  clean <- sumstats_of(lines)
  for (connection in list(bzfile, xzfile)) {
    halves <- lapply(split(lines, seq_along(lines) > 500), saved_through, connection = connection)
    bytes <- unlist(lapply(halves, read_bytes), use.names = FALSE)
    expect_equal(quietly(read_sumstats(bytes_file(bytes))), clean)
    middle <- length(bytes) %/% 2
    damaged <- list(head(bytes, -2), head(bytes, middle), replace(bytes, middle, !bytes[middle]))
    for (bytes in damaged) expect_refusal(read_sumstats(bytes_file(bytes)), "truncated or corrupt")
  }
  for (order in c("UTF-16LE", "UTF-16BE")) {
    text <- paste0("\ufeff", paste0(lines, "\r\n", collapse = ""))
    bytes <- iconv(text, "UTF-8", order, toRaw = TRUE)[[1]]
    expect_equal(quietly(read_sumstats(bytes_file(bytes))), clean)
  }
  expect_equal(quietly(read_sumstats(text_file(lines, ext = ".gz"))), clean)
  expect_length(list.files(tempdir(), "^pgsbayes[0-9a-f]+$"), 0)
})

test_that("a zip archive gives its one table, and a workbook is named", {
  lines <- join_cells(gwas_cells())
  readme <- file.path(withr::local_tempdir(), "README.txt")
  writeLines("About this GWAS", readme)
  archive <- zip_of(gzip_file(lines), readme)
  expect_equal(quietly(read_sumstats(archive)), sumstats_of(lines))
  expect_refusal(read_sumstats(bytes_file(head(read_bytes(archive), -30))), "truncated")
  stored <- read_bytes(zip_of("-0", text_file(lines)))
  stored[grepRaw("0.05", stored, fixed = TRUE) + 3] <- charToRaw("6")
  expect_refusal(read_sumstats(bytes_file(stored)), "corrupt")
  expect_refusal(read_sumstats(zip_of(text_file(lines), text_file(lines))), "archive of 2 files")
  expect_refusal(read_sumstats(bytes_file(as.raw(c(0xd0, 0xcf, 0x11, 0xe0, 0)))), "Excel")
})

test_that("zeros that a failed copy left far into a file are an error", {
  bytes <- read_bytes(text_file(join_cells(gwas_cells(3000))))
  expect_refusal(read_sumstats(bytes_file(c(bytes, raw(99)))), "zero bytes")
})

test_that("gzip may hold UTF-16 or gzip, and UTF-32 is refused", {
  lines <- join_cells(gwas_cells())
  encoded <- function(to) {
    iconv(paste0("\ufeff", paste0(lines, "\n", collapse = "")), "UTF-8", to, toRaw = TRUE)[[1]]
  }
  for (bytes in list(encoded("UTF-16LE"), read_bytes(gzip_file(lines)))) {
    connection <- gzfile(path <- tempfile(), "wb")
    writeBin(bytes, connection)
    close(connection)
    expect_equal(quietly(read_sumstats(path)), sumstats_of(lines))
  }
  expect_refusal(read_sumstats(bytes_file(encoded("UTF-32LE"))), "as UTF-8")
})
