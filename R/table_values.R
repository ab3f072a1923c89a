# Columns such as chromosomes and alleles have few distinct values, so each is converted once.
convert_distinct <- function(x, convert) {
  distinct <- distinct_values(x)
  converted <- convert(distinct)
  if (identical(converted, distinct)) x else converted[match_values(x, distinct)]
}

# In no set order. unique() would build a hash table as long as `x`, however few its values.
distinct_values <- function(x) {
  seen <- unique(evenly(x, 1e4))
  if (length(x) <= 1e4) {
    seen
  } else if (is.character(x) && length(seen) < 1000) {
    c(seen, unique(x[which_na(data.table::chmatch(x, seen))]))
  } else {
    unique(x)
  }
}

match_values <- function(x, values) {
  if (is.character(x)) data.table::chmatch(x, values) else match(x, values)
}

which_na <- function(x) if (anyNA(x)) which(is.na(x)) else integer()

which_outside <- function(x, lowest, highest) {
  within <- min(x, lowest, na.rm = TRUE) >= lowest && max(x, highest, na.rm = TRUE) <= highest
  if (within) integer() else which(x < lowest | x > highest)
}

which_infinite <- function(x) which_outside(x, -.Machine$double.xmax, .Machine$double.xmax)

which_not_positive <- function(x) which_outside(x, .Machine$double.xmin, .Machine$double.xmax)

all_missing <- function(x) length(x) > 0 && is.na(x[1]) && all(is.na(x))

# In Turkish, I and i are not each other's case.
matches <- function(pattern, x) {
  if (length(x) == 0) {
    return(logical())
  }
  dotted <- function(x) gsub("I", "i", x, fixed = TRUE, useBytes = TRUE)
  grepl(dotted(pattern), dotted(x), ignore.case = TRUE, useBytes = TRUE)
}

lower_case <- function(x) tolower(chartr("I", "i", valid_text(as.character(x))))

upper_case <- function(x) toupper(chartr("i", "I", valid_text(as.character(x))))

# The rows whose value, as text, passes `test`.
which_values <- function(x, test) {
  values <- distinct_values(x)
  hit <- values[test(as_text(values))]
  if (length(hit) == 0) integer() else which(!is.na(match_values(x, hit)))
}

as_text <- function(x) {
  blank_to_na(if (is.double(x) && !is.object(x)) id_text(x) else as.character(x), missing_words)
}

blank_to_na <- function(x, missing) {
  blank <- which(data.table::`%chin%`(x, c("", missing)))
  if (length(blank) > 0) x[blank] <- NA
  x
}

valid_text <- function(x) {
  x <- enc2utf8(x)
  bad <- which(!validUTF8(x))
  if (length(bad) > 0) x[bad] <- iconv(x[bad], "UTF-8", "UTF-8", sub = "byte")
  x
}

# Text that is not a number gives NaN, and a missing value NA. Only a `count` is read as thousands
# where a decimal could be meant, as in 1,234.
as_number <- function(x, decimal = ".", count = FALSE) {
  if (holds_numbers(x)) {
    x <- as.double(x)
    return(if (anyNA(x)) replace(x, is.nan(x), NA) else x)
  }
  text <- valid_text(as_text(x))
  # Nothing but thousands are marked twice.
  twice <- sprintf("^\\d+[%1$s]\\d{3}[%1$s]\\d{3}$", decimal)
  if (count && any(grepl(twice, evenly(text, 200)))) decimal <- setdiff(c(".", ","), decimal)
  numbers <- suppressWarnings(as.double(if (decimal == ",") chartr(",.", ".,", text) else text))
  odd <- which(is.na(numbers) & !is.na(text))
  if (length(odd) > 0) numbers[odd] <- odd_numbers(text[odd], decimal, count)
  numbers
}

holds_numbers <- function(x) is.numeric(x) || (is.logical(x) && all(is.na(x)))

odd_numbers <- function(text, decimal, count) {
  plain <- sub("1[.]#INF0*$", "Inf", plain_number(text, decimal, count))
  percent <- endsWith(plain, "%")
  parsed <- suppressWarnings(as.double(sub("%$", "", plain))) / ifelse(percent, 100, 1)
  failed <- which(is.na(parsed))
  absent <- plain[failed] %in% missing_words | matches(no_number, plain[failed])
  replace(parsed, failed, ifelse(absent, NA, NaN))
}

# What spreadsheets and C libraries write for a number that they could not compute.
no_number <- "^[-+]?(#(DIV/0!|VALUE!|NULL!|NAME[?]|NUM!|REF!)|1[.]#(IND|[QS]NAN)0*|[qs]?nan)?$"

plain_number <- function(text, decimal, count = FALSE) {
  text <- gsub("[\u2212\u2013]", "-", trimws(text, whitespace = "[\\h\\v]"))
  text <- chartr("\uff10-\uff19\uff0e\uff0d", "0-9.-", text)
  text <- sub("\\h*[x\u00d7*]\\h*10\\^?(?=[-+])", "e", text, perl = TRUE)
  # Papers mark their strongest results.
  text <- sub("(?<=\\d)\\h*[*\u2020\u2021]+$", "", text, perl = TRUE)
  # RVTESTS writes all:cases:controls.
  text <- sub("^([^:]+):[^:]+:[^:]+$", "\\1", text)
  mark <- paste0("[\\h'\u2019", if (decimal == ".") "," else ".", "]")
  grouped <- grepl(paste0("^[-+]?[1-9]\\d{0,2}(", mark, "\\d{3})+([.,]\\d+)?$"), text, perl = TRUE)
  grouped <- grouped & (count | !grepl("^[-+]?\\d+[.,]\\d{3}$", text))
  text[grouped] <- gsub(mark, "", text[grouped], perl = TRUE)
  if (decimal == ",") chartr(",", ".", text) else text
}

is_grouped_or_decimal <- function(text) matches("^[-+]?[1-9]\\d{0,2}[.,]\\d{3}$", text)

# 1,234 and 1.234 could each be a whole number, so they decide only when nothing else does.
decimal_mark <- function(samples) {
  text <- unlist(lapply(Filter(Negate(is.numeric), samples), as.character), use.names = FALSE)
  grouped <- is_grouped_or_decimal(text)
  votes <- function(mark) {
    marked <- grepl(paste0("^[^.,]*[", mark, "]\\d+([eE].*|%)?$"), text, useBytes = TRUE)
    sum(marked & !grouped) + mean(c(0, marked))
  }
  if (votes(",") > votes(".")) "," else "."
}

as_flag <- function(x, name) {
  convert_distinct(x, function(values) {
    text <- lower_case(as_text(values))
    yes <- text %in% c("true", "t", "1", "1.0", "yes", "y")
    unknown <- !yes & !text %in% c("false", "f", "0", "0.0", "no", "n", NA)
    if (any(unknown)) {
      abort("The column ", name, " should hold TRUE or FALSE, not ", text[unknown][1], ".")
    }
    replace(yes, is.na(text), NA)
  })
}

# read.table() takes a column of T for TRUE.
spelled_alleles <- function(x) if (is.logical(x)) as.character(ifelse(x, "T", "F")) else x

# Letters that differ only by case, such as A and a, are labels and stay as they are.
as_alleles <- function(alleles) {
  alleles <- lapply(alleles, spelled_alleles)
  distinct <- lapply(alleles, distinct_values)
  seen <- stats::na.omit(as_text(unique(unlist(lapply(distinct, as.character)))))
  numbered <- any(c("3", "4") %in% seen) && all(seen %in% 0:4)
  has_bases <- numbered || any(matches("^[ACGT]$", seen))
  labels <- setequal(seen, c("A", "a"))
  Map(function(x, values) {
    text <- as_text(values)
    if (numbered) text <- chartr("1234", "ACGT", text)
    if (has_bases) text[text %in% "0"] <- NA
    bases <- !labels & grepl("^[ACGTNacgtn]+$", text, useBytes = TRUE)
    text[bases] <- toupper(text[bases])
    if (identical(text, values)) x else text[match_values(x, values)]
  }, alleles, distinct)
}

# The value of `key` in texts such as "a=1;b=2", or NULL if none has it.
tagged_values <- function(text, key) {
  found <- regexpr(paste0("(?:^|;)", key, "=\\K[^;]*"), text, perl = TRUE, useBytes = TRUE)
  tagged <- which(found > 0)
  if (length(tagged) > 0) replace(rep(NA_character_, length(text)), tagged, regmatches(text, found))
}
