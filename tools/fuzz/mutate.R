# Each function damages one file in place, in a way that R's random numbers choose.

one_of <- function(x) x[[sample.int(length(x), 1)]]

odd_numbers <- c(0, 1, -1, 2, 255, 65536, 1e9, 2^31 - 1, 1 - 2^31, NA)
odd_words <- c(
  "", "0", "-1", "1", "2", "0.5", "1e9", "2147483647", "2147483648", "99999999999", "NA", "NaN",
  "Inf", "+", "-", ".", "X", "chr1", "chain", "#", '"', "a b", "\u00e9", "\xff"
)

# Headers and indexes are at a file's ends, so two thirds of the damage falls there.
mutate_bytes <- function(file) {
  bytes <- readBin(file, "raw", file.size(file))
  size <- length(bytes)
  if (size == 0) {
    return(invisible())
  }
  near <- ceiling(size^stats::runif(1))
  at <- one_of(c(near, size + 1 - near, sample.int(size, 1)))
  span <- at:min(at + floor(512^stats::runif(1)) - 1, size)
  word <- function(value) replace(bytes, at - (at - 1) %% 4 + 0:3, writeBin(value, raw(), size = 4))
  writeBin(con = file, switch(sample.int(8, 1),
    replace(bytes, at, xor(bytes[at], as.raw(2^one_of(0:7)))),
    replace(bytes, span, as.raw(0)),
    replace(bytes, span, as.raw(sample(0:255, length(span), TRUE))),
    bytes[seq_len(at - 1)],
    bytes[-span],
    append(bytes, bytes[span], at),
    word(as.integer(one_of(odd_numbers))),
    word(one_of(c(odd_numbers, Inf, 1e38)))
  ))
}

mutate_lines <- function(file) {
  lines <- readLines(file, warn = FALSE, skipNul = TRUE)
  if (length(lines) == 0) {
    return(invisible())
  }
  at <- sample.int(length(lines), 1)
  words <- strsplit(lines[at], "[ \t]", useBytes = TRUE)[[1]]
  k <- sample.int(max(length(words), 1), 1)
  with_words <- function(words) replace(lines, at, paste(words, collapse = " "))
  nearby <- format(strtoi(iconv(words[k], "ASCII", "ASCII"), 10L) + one_of(c(-1, 1, 10)))
  writeLines(con = file, useBytes = TRUE, switch(sample.int(8, 1),
    lines[-at],
    lines[seq_len(at)],
    append(lines, lines[at], one_of(c(at, seq_along(lines)))),
    replace(lines, at, ""),
    with_words(words[-k]),
    with_words(replace(words, k, nearby)),
    with_words(replace(words, k, one_of(odd_words))),
    with_words(replace(words, k, one_of(odd_words)))
  ))
}

# Changes one part of an object: an element of a list, a slot, or some values of a vector.
mutate_value <- function(x) {
  if (isS4(x)) {
    name <- one_of(c("i", "p", "x", "x", "Dim"))
    attr(x, name) <- mutate_value(attr(x, name))
    return(x)
  }
  if (length(x) == 0) {
    return(x)
  }
  at <- sample.int(length(x), 1)
  if (is.list(x)) {
    return(replace(x, at, list(mutate_value(x[[at]]))))
  }
  odd <- if (is.character(x)) one_of(c(odd_words, NA)) else one_of(odd_numbers)
  switch(sample.int(4, 1),
    replace(x, at, as.vector(odd, typeof(x))),
    replace(x, at, as.vector(odd, typeof(x))),
    replace(x, at, one_of(x)),
    replace(x, TRUE, as.vector(odd, typeof(x)))
  )
}

mutate_rds <- function(file) saveRDS(mutate_value(readRDS(file)), file)

mutate_file <- function(file) {
  is_text <- grepl("info|chain", basename(file))
  knowing <- if (is_text) mutate_lines else if (endsWith(file, ".rds")) mutate_rds
  if (is.null(knowing) || stats::runif(1) < 0.25) mutate_bytes(file) else knowing(file)
}
