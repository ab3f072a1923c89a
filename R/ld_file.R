# An LD file is little-endian, and has
# * a header: `ld_magic`, and as doubles the format, and the offset, size and CRC-32 of the index;
# * each band's values, as 16-bit integers;
# * the index: pack_reference() of the rest, as R serializes it. Each band has
#   its `offset` and `checksum` there.

ld_magic <- c(as.raw(0x89), charToRaw("pgsbayes LD\r\n"), as.raw(c(0x1a, 0x0a)))
ld_header_bytes <- 64

is_ld_file <- function(path) {
  is_readable <- !dir.exists(path) && file.access(path, 4) == 0 && file.size(path) > 0
  is_readable && identical(readBin(path, "raw", length(ld_magic)), ld_magic)
}

check_ld_target <- function(file) {
  check_string(file, "file")
  if (isTRUE(file.size(file) > 0) && !dir.exists(file) && !is_ld_file(file)) {
    abort("'", file, "' exists and is no LD file, so it was not replaced. Choose another `file`.")
  }
}

# `build(store)` gives the reference. Its own refusals are not reported as failures to write.
write_ld_file <- function(file, build) {
  refusal <- NULL
  write <- function(draft) {
    writeBin(raw(ld_header_bytes), draft)
    store <- appending_store(enc2native(draft))
    reference <- withCallingHandlers(build(store), pgsbayes_error = \(error) refusal <<- error)
    reference$bands <- lapply(reference$bands, band_in_file, enc2native(draft), store)
    write_ld_index(reference, draft)
  }
  tryCatch(replace_file(path.expand(file), write), error = function(error) stop(refusal %||% error))
  read_ld_file(file)
}

band_in_file <- function(band, file, store) {
  if (!identical(band$file, file)) {
    check_band(band)
    place <- store(band_bytes(band), 1)
    cpp_copy_band(band, file, place$offset)
    band[names(place)] <- place
    band$values <- NULL
  }
  band$checksum <- cpp_band_checksum(band, quiet_workers())
  band[names(band) != "file"]
}

write_ld_index <- function(reference, file) {
  reference$file <- NULL
  index <- serialize(pack_reference(reference), NULL, xdr = FALSE, version = 2)
  header <- c(ld_format, file.size(file), length(index), cpp_checksum(index))
  connection <- file(file, "ab")
  tryCatch(writeBin(index, connection), finally = close(connection))
  connection <- file(file, "r+b")
  on.exit(close(connection))
  writeBin(c(ld_magic, writeBin(as.double(header), raw(), endian = "little")), connection)
}

# Reads and checks the index alone. The bands are checked by check_band(), when they are used.
read_ld_file <- function(file) {
  file <- normalizePath(file)
  connection <- file(file, "rb", raw = TRUE)
  on.exit(close(connection))
  header <- readBin(connection, "raw", ld_header_bytes)[-seq_along(ld_magic)]
  is_padded <- identical(header[-(1:32)], raw(16))
  header <- readBin(header, "double", 4, endian = "little")
  if (isTRUE(header[1] %in% (ld_format + 1:100))) refuse_later_format()
  size <- header[3]
  is_whole <- is_padded && header[1] == ld_format &&
    all(header[2:3] > 0 & header[2:3] == round(header[2:3])) && header[2] + size == file.size(file)
  if (!isTRUE(is_whole)) refuse_damaged_ld(file)
  seek(connection, header[2])
  index <- readBin(connection, "raw", size)
  if (!isTRUE(cpp_checksum(index) == header[4])) refuse_damaged_ld(file)
  reference <- unpack_reference(unserialize(index))
  reference$bands <- lapply(reference$bands, c, file = enc2native(file))
  replace(reference, "file", file)
}

check_band <- function(band) {
  if (is.null(band$checksum)) {
    return(invisible())
  }
  if (!file.exists(band$file)) {
    abort(
      "This LD reference lives in '", band$file, "', which is not there. If the file has moved, ",
      "pass its new path."
    )
  }
  is_sound <- file.size(band$file) >= band$offset + band_bytes(band) &&
    cpp_band_checksum(band, workers("Checking the LD file")) == band$checksum
  if (!is_sound) refuse_damaged_ld(band$file)
}

refuse_damaged_ld <- function(file) {
  abort(
    "The LD file '", file, "' is damaged or cut short, or was replaced while in use. Copy it ",
    "again, or make it again with ld_reference().",
    class = "pgsbayes_damaged"
  )
}

# Making strings is most of the time that opening takes, so each is stored once, and the columns
# hold places in that `text`.
pack_reference <- function(reference) {
  log <- attr(reference, "variant_log")
  columns <- c(reference$variants, log$variants, list(log$status))
  text <- unique(unlist(Filter(is.character, columns), use.names = FALSE))
  pack <- function(x) if (is.character(x)) list(match(x, text)) else x
  list(text = text, reference = convert_columns(reference, pack))
}

unpack_reference <- function(packed) {
  convert_columns(packed$reference, function(x) if (is.list(x)) packed$text[x[[1]]] else x)
}

# Applies `convert` to each column of the reference's variants and of its log.
convert_columns <- function(reference, convert) {
  each <- function(columns) replace(unclass(columns), TRUE, lapply(columns, convert))
  log <- attr(reference, "variant_log")
  log$variants <- each(log$variants)
  log$status <- convert(log$status)
  reference$variants <- structure(each(reference$variants), class = "data.frame")
  with_log(reference, log)
}
