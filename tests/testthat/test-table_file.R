test_that("a table gives one result however it was saved", {
  set.seed(1)
  for (round in 1:60) {
    cells <- gwas_cells(sample(c(1, 3, 20), 1))
    clean <- sumstats_of(join_cells(cells))
    sometimes <- function() runif(1) < 0.4
    sep <- sample(c("\t", ",", ";", " ", "   ", "|", " \t", ", "), 1)
    if (sometimes()) cells[] <- tolower(cells)
    if (sometimes()) cells[1, ] <- toupper(cells[1, ])
    if (sometimes() && !grepl(",", sep)) cells[] <- chartr(".", ",", cells)
    if (sometimes()) cells[] <- paste0('"', cells, '"')
    cells <- cells[, sample(ncol(cells))]
    lines <- join_cells(cells, sep)
    if (sometimes()) lines[1] <- paste(cells[1, ], collapse = " ")
    if (sometimes()) lines <- paste0(lines, sep)
    if (sometimes()) lines <- append(lines, c("", strrep(sep, 9)), sample(length(lines), 1))
    if (sometimes()) lines <- c("# beta and SE for each SNP", lines, "# done")
    if (sometimes()) lines <- c("Table 2: effect (beta), SE and P by SNP", "", lines)
    if (sometimes()) lines[1] <- paste0("\ufeff", lines[1])
    saved <- sumstats_of(lines, eol = sample(c("\n", "\r\n", "\r"), 1))
    expect_equal(saved, clean, info = paste(lines[1:2], collapse = "\n"))
  }
})

test_that("row numbers, repeated headers and quoted cells leave the columns in place", {
  set.seed(2)
  cells <- gwas_cells(5)
  lines <- join_cells(cells)
  clean <- sumstats_of(lines)
  frame <- read.delim(text = lines, colClasses = "character")
  path <- tempfile()
  for (write in list(write.table, write.csv, write.csv2)) {
    write(frame, path)
    expect_equal(quietly(read_sumstats(path)), clean)
  }
  expect_equal(sumstats_of(lines[c(1:3, 1, 4:6)]), clean)
  expect_equal(sumstats_of(lines[1:5], chartr("\t", " ", lines[6])), clean)
  expect_equal(sumstats_of(gsub("\t", "\u00a0\t", lines)), clean)
  notes <- c("note", '"a, ""b"", c"', '"two\nlines"', "5' end", '6" long', "")
  expect_equal(sumstats_of(join_cells(cbind(notes, cells), ",")), clean)
  expect_equal(sumstats_of(join_cells(cbind(cells, notes), ",")), clean)
})

test_that("a first field of #NA is not a comment", {
  gwas <- sumstats_of("rsid\tea\tbeta\tse", "#NA\tA\t0.1\t0.2", "#rs2\tA\t0.3\t0.2")
  expect_columns(gwas, id = NA_character_, beta = 0.1)
})

test_that("compressed files are read across blocks and members, and refused when damaged", {
  set.seed(3)
  cells <- gwas_cells(90000)
  lines <- join_cells(cells)
  halves <- lapply(split(lines, seq_along(lines) > 1000), function(x) read_bytes(gzip_file(x)))
  bytes <- unlist(halves, use.names = FALSE)
  for (threads in 1:2) {
    withr::local_options(pgsbayes.threads = threads)
    gwas <- quietly(read_sumstats(bytes_file(bytes)))
    expect_columns(gwas, id = unname(cells[-1, "rsid"]), beta = as.double(cells[-1, "beta"]))
  }
  for (lost in c(1, 8, 50000, length(bytes) - 20)) {
    expect_refusal(read_sumstats(bytes_file(head(bytes, -lost))), "is truncated")
  }
  checksum <- length(bytes) - 5
  damaged <- replace(bytes, checksum, !bytes[checksum])
  expect_refusal(read_sumstats(bytes_file(damaged)), "is corrupt")
  lines[80001] <- "rs1\t1"
  expect_refusal(sumstats_of(lines), "Line 80001 .* has 2 fields, but the table has 10")
})

test_that("bgzip files must have their last block", {
  path <- text_file(join_cells(gwas_cells()))
  clean <- quietly(read_sumstats(path))
  run_tool("bgzip", path)
  bytes <- read_bytes(paste0(path, ".gz"))
  expect_equal(quietly(read_sumstats(bytes_file(bytes))), clean)
  expect_refusal(read_sumstats(bytes_file(head(bytes, -28))), "is truncated")
})

test_that("zstd files are read, and refused when cut", {
  path <- text_file(join_cells(gwas_cells()))
  run_tool("zstd", "-q", path)
  bytes <- read_bytes(paste0(path, ".zst"))
  expect_equal(quietly(read_sumstats(bytes_file(bytes))), quietly(read_sumstats(path)))
  expect_refusal(read_sumstats(bytes_file(head(bytes, -3))), "is truncated")
})

test_that("what is not a whole table is an error that says why", {
  lines <- join_cells(gwas_cells(3))
  for (read in list(read_sumstats, read_scorefile)) {
    expect_refusal(read(bytes_file(raw())), "is empty")
    expect_refusal(read(gzip_file(character())), "is empty")
    expect_refusal(read(text_file(lines[1])), "header but no rows")
    expect_refusal(read(text_file("", "<!DOCTYPE html>", "<h1>404</h1>")), "HTML")
    expect_refusal(read(text_file("version https://git-lfs.github.com/spec/v1")), "Git LFS")
    expect_refusal(read(text_file('{"error": "denied"}')), "no header.*denied")
    expect_refusal(read(bytes_file(as.raw(c(80, 76, 3, 4, 20, 0)))), "not a text table")
    expect_refusal(read(text_file(lines, paste0(lines[2], "\textra"))), "Line 5 .* 11 fields")
    expect_refusal(read(text_file(lines[1], "rs9\t1\t5", lines[2])), "Line 2 .*ragged")
    expect_refusal(read(text_file(paste0(lines, "\n"), "rs9\t1", eol = "")), "Line 5 .*truncated")
    expect_refusal(read(text_file(lines[1], paste0('"', lines[2]), lines[3:4])), "Line 2 .*quote")
    expect_refusal(read(tempfile()), "does not exist")
    expect_refusal(read(tempdir()), "is a folder")
    expect_refusal(read(1), "paths of one or more files")
  }
})

test_that("damaged text is read or refused, and leaves no temporary file", {
  set.seed(4)
  bytes <- read_bytes(text_file(join_cells(gwas_cells(6))))
  noise <- c(charToRaw('\t\n\r",;#-.e 0A'), as.raw(c(0xe9, 0xff)))
  for (round in 1:150) {
    path <- bytes_file(replace(bytes, sample(length(bytes), 3), sample(noise, 3)))
    read <- if (round %% 3 == 0) read_scorefile else read_sumstats
    expect_no_warning(result <- tryCatch(quietly(read(path)), pgsbayes_error = identity))
    expect_true(is.list(result))
  }
  expect_length(list.files(tempdir(), "^pgsbayes[0-9a-f]+$"), 0)
})

test_that("one file for each chromosome reads as one table", {
  cells <- gwas_cells(9)
  files <- c(
    text_file(join_cells(cells)[1]), text_file(join_cells(cells[1:5, ])),
    gzip_file(join_cells(cells[c(1, 6:10), 10:1], ","))
  )
  expect_equal(quietly(read_sumstats(files)), sumstats_of(join_cells(cells)))
  expect_refusal(read_sumstats(c(files, text_file(join_cells(cells[, -8])))), "lacks the column se")
})

test_that("GWAS-VCF fields are found by each row's FORMAT", {
  vcf <- function(traits, ...) {
    header <- paste("#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT", traits)
    c(
      "##fileformat=VCFv4.2", "##SAMPLE=<ID=cad,TotalControls=300.0,TotalCases=100.0>",
      if (traits != "cad") "##SAMPLE=<ID=bmi,StudyType=Continuous>",
      chartr(" ", "\t", c(header, ...))
    )
  }
  gwas <- sumstats_of(vcf(
    "cad", "1 10 rs1 A G . PASS . ES:SE:AF:SS 0.1:0.2:0.3:200",
    "1 20 . C T . . . SE:LP:ES 0.4:1:-0.5",
    "1 30 rs3 C T,G . . . ES:SE 0.1,0.2:0.1,0.1", "1 40 rs4 C T . . . ES:SE ."
  ))
  expect_columns(
    gwas,
    effect_allele = c("G", "T"), beta = c(0.1, -0.5), se = c(0.2, 0.4), freq = c(0.3, NA),
    n = c(150, 300), ref_allele = c("A", "C")
  )
  expect_equal(statuses(gwas), c("used", "used", "multiallelic", "missing_effect"))
  two <- vcf("bmi cad", "1 10 rs1 A G . PASS . ES:SE 0.1:0.2 0.3:0.4")
  expect_refusal(sumstats_of(two), "several traits.*ES_bmi, ES_cad")
  expect_columns(sumstats_of(two, columns = c(beta = "ES_cad")), beta = 0.3, se = 0.4, n = 300)
  expect_columns(sumstats_of(two, columns = c(beta = "ES_bmi")), beta = 0.1, n = NA_real_)
  expect_refusal(sumstats_of(vcf("p1", "1 10 rs1 A G . . . GT 0/1")), "no GWAS estimates")
})

test_that("quoted line breaks and line numbers carry across blocks, on any number of threads", {
  rows <- 6000
  note <- paste0('"', strrep("long note\n", 20), 'end"')
  lines <- c("id,ea,beta,se,note", paste0("rs", 1:rows, ",A,", 1:rows, ",1,", note))
  for (threads in 1:2) {
    withr::local_options(pgsbayes.threads = threads)
    expect_columns(sumstats_of(lines), id = paste0("rs", 1:rows), beta = 1:rows)
    expect_refusal(sumstats_of(lines, "rs0,A"), paste("Line", 21 * rows + 2, ".* has 2 fields"))
  }
})

test_that("comments that fill several blocks may stand above the header", {
  comments <- rep(strrep("#", 300), 3000)
  expect_columns(sumstats_of(comments, "id ea beta se", "rs1 A 0.1 0.2"), id = "rs1", beta = 0.1)
})

test_that("lines of any length are cut where strsplit() cuts them", {
  set.seed(5)
  for (delimiter in c("\t", ",", "")) {
    random_line <- function(size) sample(c("a", "-", "\u00e9", "_"), size, TRUE, c(9, 3, 0.1, 4))
    lines <- vapply(lapply(1:200, random_line), paste, "", collapse = "")
    lines <- grep("[^_]", lines, value = TRUE)
    expected <- strsplit(paste0(lines, "_"), "_")
    if (delimiter == "") expected <- lapply(expected, function(x) x[nzchar(x)])
    lines <- gsub("_", if (delimiter == "") " " else delimiter, lines)
    expect_equal(split_fields(lines, delimiter), expected)
  }
})
