text_file <- function(..., eol = "\n", ext = ".txt") {
  path <- tempfile(fileext = ext)
  writeBin(charToRaw(enc2utf8(paste0(c(...), eol, collapse = ""))), path)
  path
}

sumstats_of <- function(..., columns = NULL, n = NULL) {
  quietly(read_sumstats(text_file(...), columns, n))
}

score_of <- function(..., columns = NULL) quietly(read_scorefile(text_file(...), columns))

# The columns alone, without the log and other attributes.
expect_columns <- function(table, ..., tolerance = 1e-8) {
  expected <- list(...)
  testthat::expect_equal(c(table)[names(expected)], expected, tolerance = tolerance)
}

statuses <- function(x) variant_log(x)$status

bytes_file <- function(bytes) {
  path <- tempfile()
  writeBin(bytes, path)
  path
}

gzip_file <- function(lines) {
  path <- tempfile(fileext = ".gz")
  connection <- gzfile(path, "wb", compression = 1)
  on.exit(close(connection))
  writeLines(lines, connection)
  path
}

# A clean GWAS as text, with the header as its first row.
gwas_cells <- function(rows = 20) {
  beta <- round(rnorm(rows, sd = 0.1), 4)
  cells <- cbind(
    rsid = paste0("rs", seq_len(rows)), chr = sample(c(1:22, "X"), rows, replace = TRUE),
    pos = sprintf("%d", sample(2e8, rows)), effect_allele = sample(c("A", "T"), rows, TRUE),
    other_allele = sample(c("C", "G"), rows, TRUE), eaf = round(runif(rows), 3),
    beta = sprintf("%.4f", beta), se = "0.05", p = signif(2 * pnorm(-abs(beta) / 0.05), 3),
    n = sample(1000:90000, rows, replace = TRUE)
  )
  rbind(colnames(cells), cells)
}

join_cells <- function(cells, sep = "\t") do.call(paste, c(asplit(cells, 2), sep = sep))

# A sound GWAS on four chromosomes, whose first 20 rows are its strongest.
sound_gwas <- function(rows = 400) {
  freq <- runif(rows, 0.1, 0.9)
  se <- 1 / sqrt(2 * freq * (1 - freq) * 1e4)
  z <- rnorm(rows) + 9 * (seq_len(rows) <= 20) * rep_len(c(1, -1), rows)
  data.frame(
    id = paste0("rs", seq_len(rows)), chr = rep_len(1:4, rows), pos = seq_len(rows), ea = "A",
    nea = "G", eaf = freq, beta = z * se, se = se, p = 2 * pnorm(-abs(z)), n = 1e4
  )
}

frame_of <- function(...) quietly(read_sumstats(data.frame(..., check.names = FALSE)))
