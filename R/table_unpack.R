# From the path that a user gave to lines of text. What is unpacked goes into a `scratch` folder.

# A folder that is deleted when `frame` returns.
local_scratch <- function(frame = parent.frame()) {
  scratch <- tempfile("pgsbayes", tempdir(check = TRUE))
  do.call(on.exit, list(call("unlink", scratch, recursive = TRUE), add = TRUE), envir = frame)
  dir.create(scratch)
  scratch
}

# A file whose `path` is plain text, gzip or zstd.
open_text <- function(path, scratch) {
  label <- paste0("'", path, "'")
  if (!file.exists(path)) abort(label, " does not exist.")
  if (dir.exists(path)) abort(label, " is a folder, not a file.")
  if (file.access(path, 4) != 0) abort(label, " cannot be opened: you may not read it.")
  refuse_saved_object(path)
  path <- enc2native(path.expand(path))
  # An archive may hold a compressed file, and that UTF-16.
  for (layer in 1:3) {
    unpack <- switch(packing_of(path),
      zip = unpack_zip, bzip2 = , xz = unpack_stream, utf16 = recode_utf16,
      stream = if (packing_of(cpp_first_bytes(path, 4)) != "plain") unpack_layer,
      xls = refuse_workbook(label)
    )
    if (is.null(unpack)) break
    path <- unpack(path, tempfile(tmpdir = scratch), label)
  }
  list(path = path, label = label, scratch = scratch)
}

refuse_saved_object <- function(path) {
  if (matches("[.]rds$", path)) abort("'", path, "' is a saved R object. Pass `readRDS()` of it.")
}

signatures <- c(
  zip = "^504b0(304|506)", bzip2 = "^425a683[1-9]", xz = "^fd377a58", utf16 = "^(fffe|feff)",
  xls = "^d0cf11e0", stream = "^(1f8b|28b52ffd|502a4d18)", plain = ""
)

# `x` is a path, or bytes.
packing_of <- function(x) {
  start <- paste(readBin(x, "raw", 4), collapse = "")
  names(signatures)[vapply(signatures, grepl, NA, start)][1]
}

refuse_workbook <- function(label) {
  abort(
    label, " is an Excel or other spreadsheet workbook. Save the sheet as CSV, or pass a data ",
    "frame of it, such as `readxl::read_excel()` gives."
  )
}

refuse_damaged <- function(label) {
  abort(label, " is truncated or corrupt. Download or copy it again.")
}

# R only warns of a damaged archive.
or_damaged <- function(code, label) {
  result <- tryCatch(code, warning = identity, error = identity)
  if (inherits(result, "condition")) refuse_damaged(label) else result
}

unpack_zip <- function(path, target, label) {
  members <- or_damaged(utils::unzip(path, list = TRUE), label)$Name
  if (any(members %in% c("xl/workbook.xml", "xl/workbook.bin", "content.xml"))) {
    refuse_workbook(label)
  }
  members <- members[!matches("/$|(^|/)([.][^./]|__MACOSX|read_?me|licen[cs]e)|[.]pdf$", members)]
  if (length(members) != 1) {
    abort(
      label, " is a zip archive of ", count_of(length(members), "file"),
      if (length(members) > 0) paste0(": ", first_few(members)), ". Unpack it, and pass the table."
    )
  }
  member <- or_damaged(utils::unzip(path, members, exdir = target, junkpaths = TRUE), label)
  if (!cpp_file_crc32(member) %in% zip_checksums(path)) refuse_damaged(label)
  member
}

# Each entry of an archive's directory, which is at its end, has a CRC-32 after 16 bytes.
zip_checksums <- function(path) {
  connection <- file(path, "rb", raw = TRUE)
  on.exit(close(connection))
  seek(connection, max(file.size(path) - 2^20, 0))
  bytes <- readBin(connection, "raw", 2^20)
  entries <- grepRaw(as.raw(c(0x50, 0x4b, 1, 2)), bytes, fixed = TRUE, all = TRUE)
  colSums(matrix(as.integer(bytes[outer(16:19, entries, `+`)]), 4) * 256^(0:3))
}

# R stops in silence at the damage in a bzip2 file. So a last stream is added, which must come out.
unpack_stream <- function(path, target, label) {
  ending <- as.raw(c(10, 0, 255, 0))
  sealed <- paste0(target, ".sealed")
  or_damaged(file.copy(path, sealed, copy.mode = FALSE), label)
  appended <- file(sealed, "ab")
  writeBin(memCompress(ending, packing_of(path)), appended)
  close(appended)
  input <- gzfile(sealed, "rb")
  output <- file(target, "wb")
  on.exit(lapply(list(input, output), close))
  held <- raw()
  repeat {
    block <- or_damaged(readBin(input, "raw", 2^22), label)
    bytes <- c(held, block)
    held <- utils::tail(bytes, length(ending))
    length(bytes) <- length(bytes) - length(held)
    or_damaged(writeBin(bytes, output), label)
    if (length(block) < 2^22) break
  }
  if (identical(held, ending)) target else refuse_damaged(label)
}

unpack_layer <- function(path, target, label) {
  cpp_unpack_text(path, target)
  target
}

recode_utf16 <- function(path, target, label) {
  bytes <- readBin(path, "raw", file.size(path))
  text <- tryCatch(iconv(list(bytes), "UTF-16", "UTF-8"), error = function(e) refuse_binary(label))
  if (is.na(text)) refuse_damaged(label)
  writeBin(charToRaw(text), target)
  target
}

refuse_binary <- function(label) {
  abort(
    label, " is damaged, or is not a text table: it holds zero bytes. Unpack a tar archive, and ",
    "save text in another encoding as UTF-8."
  )
}

# The first lines of a file: all of them, or as many as are `enough()`. A huge file that is no table
# is thus refused without being unpacked.
first_lines <- function(text, enough) {
  for (most in 2^seq(16, 30, 2)) {
    bytes <- cpp_first_bytes(text$path, most)
    if (length(grepRaw(as.raw(0), bytes, fixed = TRUE)) > 0) refuse_binary(text$label)
    connection <- rawConnection(bytes)
    lines <- readLines(connection, warn = FALSE, encoding = "UTF-8")
    close(connection)
    whole <- length(bytes) < most
    lines <- valid_text(without_marks(if (whole) lines else utils::head(lines, -1)))
    if (whole || enough(lines)) {
      return(lines)
    }
  }
  abort(text$label, " has over 1 GB of text in its first lines, so it is not a table.")
}

# The `path` of the text as a plain file, its number of `lines` that are not empty, and what
# cpp_unpack_text() found.
plain_text <- function(text) {
  # fread() would take a file's name for the truth.
  packed <- packing_of(text$path) == "stream" || matches("[.](b?gz|bz2|zip|tar)$", text$path)
  copy <- if (packed) tempfile(tmpdir = text$scratch) else ""
  found <- cpp_unpack_text(text$path, copy)
  if (found$zero) refuse_binary(text$label)
  c(list(path = if (packed) copy else text$path, lines = sum(found$initials)), found)
}
