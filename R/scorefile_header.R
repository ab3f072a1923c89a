# The key=value lines above a scoring file, and the notes in them that travel with our weights.

# Format 1 had no such line and no notes, and reads as any Catalog file does.
own_format <- 2L

# The Catalog's reader splits a line at every "=".
header_lines <- function(values) {
  text <- gsub("=", "%3D", trimws(enc2utf8(as.character(values))), fixed = TRUE)
  paste0("#", names(values), "=", replace(text, !nzchar(text), "NR"))
}

# The values of a file's comment lines, named by their keys.
scorefile_header <- function(table) {
  lines <- grep("^#[^#=]+=", sub("[\t\r ]+$", "", table$comments), value = TRUE)
  keys <- trimws(sub("^#([^=]+)=.*", "\\1", lines))
  header <- stats::setNames(trimws(sub("^[^=]+=", "", lines)), keys)
  if (!header["pgsbayes_format"] %in% c(NA, own_format)) {
    abort(
      table$label, " is in format ", header[["pgsbayes_format"]], " of pgsbayes, and this version ",
      "reads formats up to ", own_format, ". Update pgsbayes."
    )
  }
  header
}

is_own_file <- function(header) "pgsbayes_format" %in% names(header)

# The Catalog's rsID column holds rsIDs alone.
own_columns <- function(header, names, columns) {
  has_ids <- is_own_file(header) && "locus_name" %in% names && !"id" %in% names(columns)
  if (has_ids) c(columns, id = "locus_name") else columns
}

# One value, or a few with names.
is_note <- function(x) {
  most <- if (is.null(names(x))) 1 else 1000
  is.vector(x) && mode(x) %in% c("numeric", "logical", "character") && length(x) %in% seq_len(most)
}

notes_in <- function(fields) {
  if (!are_distinct_names(names(fields))) {
    return(list())
  }
  notes <- lapply(fields, function(x) if (is.vector(x, "list")) notes_in(x) else if (is_note(x)) x)
  notes[lengths(notes) > 0]
}

# The attributes of weights, less the parts that are too large for a header.
weight_notes <- function(weights) {
  note <- function(name) notes_in(as.list(attr(weights, name, exact = TRUE)))
  fit <- note("fit")
  variance <- trait_variance(weights)
  if (is.finite(variance)) fit$trait_variance <- variance
  list(genome_build = as.list(stats::na.omit(builds_of(weights))), trait = note("trait"), fit = fit)
}

# Gives lines such as #fit.coefficients=alpha:-0.4,heritability:0.3 and #fit.prior='mixture'.
note_lines <- function(notes, suffix = "", prefix = "#") {
  keys <- paste0(prefix, gsub(".", "%2E", escape_text(names(notes)), fixed = TRUE), recycle0 = TRUE)
  lines <- Map(function(x, key) {
    if (is.list(x)) {
      return(note_lines(x, suffix, paste0(key, ".")))
    }
    paste0(key, suffix, "=", note_text(x))
  }, notes, keys)
  unlist(lines, use.names = FALSE)
}

note_text <- function(x) {
  values <- if (is.numeric(x)) sprintf("%.15g", x) else paste(x)
  if (is.character(x)) values[!is.na(x)] <- paste0("'", escape_text(x[!is.na(x)]), "'")
  if (!is.null(names(x))) values <- paste0(escape_text(names(x)), ":", values)
  paste(values, collapse = ",")
}

note_value <- function(text) {
  items <- strsplit(text, ",", fixed = TRUE)[[1]]
  text <- sub(".*:", "", items)
  quoted <- startsWith(text, "'")
  values <- if (any(quoted)) {
    replace(unescape_text(gsub("'", "", text, fixed = TRUE)), !quoted, NA)
  } else if (all(text %in% c("TRUE", "FALSE", "NA"))) {
    as.logical(text)
  } else {
    as_number(text)
  }
  if (any(text != items)) names(values) <- unescape_text(sub(":.*", "", items))
  values
}

# The reverse of note_lines(): a list with a level for each part of the keys.
read_notes <- function(header) {
  nest <- function(lines) {
    first <- sub("[.].*", "", names(lines))
    groups <- split(lines, factor(first, unique(first)))
    notes <- lapply(groups, function(group) {
      if (!all(grepl(".", names(group), fixed = TRUE))) {
        return(note_value(group[[1]]))
      }
      nest(stats::setNames(group, sub("^[^.]*[.]", "", names(group))))
    })
    stats::setNames(notes, unescape_text(names(groups)))
  }
  nest(header[grepl("^(genome_build|trait|fit)[.]", names(header))])
}

escape_text <- function(text) {
  encode <- function(x) utils::URLencode(x, reserved = TRUE, repeated = TRUE)
  vapply(enc2utf8(as.character(text)), encode, "", USE.NAMES = FALSE)
}

unescape_text <- function(text) {
  text <- as.character(text)
  escaped <- grepl("^([^%]|%(?!00)[0-9A-F]{2})*$", text, perl = TRUE) & grepl("%", text)
  text[escaped] <- vapply(text[escaped], utils::URLdecode, "")
  Encoding(text) <- "UTF-8"
  text
}

# Gives weights what their file's header says of them.
with_header <- function(weights, header) {
  stated_build <- function(keys) {
    build <- build_name(header[names(header) %in% keys][1])
    if (build %in% names(human_builds)) build else NA_character_
  }
  reported <- stated_build(c("genome_build", "Original Genome Build"))
  harmonised <- stated_build("HmPOS_build")
  if (is_own_file(header)) {
    notes <- read_notes(header)
    # People fill in that line by hand.
    if (!is.na(reported)) notes$genome_build$pos <- reported
    return(with_notes(weights, notes))
  }
  if (is.na(harmonised) || !is.null(weights[["alt_pos"]])) {
    with_builds(weights, reported, harmonised)
  } else {
    # The reader keeps one set of positions where the author gave none, or the same.
    with_builds(weights, harmonised)
  }
}

with_notes <- function(weights, notes) {
  builds <- notes$genome_build
  weights <- with_builds(weights, builds[["pos"]] %||% NA, builds[["alt_pos"]] %||% NA)
  if (length(notes$trait) > 0) attr(weights, "trait") <- notes$trait
  if (length(notes$fit) > 0) {
    attr(weights, "fit") <- notes$fit
    class(weights) <- c("pgs_shared", "data.frame")
  }
  weights
}

#' @rawNamespace S3method("[", pgs_shared, "[.pgs_weights")
#' @export
coef.pgs_shared <- function(object, ...) attr(object, "fit")$coefficients
