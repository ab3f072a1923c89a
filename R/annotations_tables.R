# Tables with a row for each variant: data frames, LDSC's .annot files and SBayesRC's table.

# The text that is parsed at once. As columns, it takes about twice this.
annotation_piece_bytes <- 2^25

# Tables that match less than this share of what they could have matched by chance alone.
min_annotated <- 0.1

# `sources` are parts of one table.
match_annotation_tables <- function(sources, variants, scratch) {
  names <- sources[[1]]$names[sources[[1]]$fields]
  pieces <- do.call(c, lapply(sources, read_annotation_table, names, scratch))
  listed <- data.table::setDF(data.table::rbindlist(lapply(pieces, `[[`, "listed"), fill = TRUE))
  pieces <- lapply(pieces, `[[`, "columns")
  if (length(sources) > 1) check_parts(listed, sources)
  rows <- annotation_rows(listed, variants, sources)
  rm(listed)
  at <- which(!is.na(rows))
  rows <- rows[at]
  column <- function(j) {
    parts <- lapply(pieces, function(piece) piece[[j]]())
    is_raw <- vapply(parts, is.raw, NA)
    if (all(is_raw)) {
      return(as.integer(unlist(parts)[rows]))
    }
    unlist(replace(parts, is_raw, lapply(parts[is_raw], as.integer)))[rows]
  }
  title <- annotation_title(sources, "table")
  # LDSC's make_annot.py calls every annotation ANNOT.
  new_annotation_set(title, replace(names, names == "ANNOT", title), at, column)
}

# Only the first rows were compared when the sources were taken for parts of one table.
check_parts <- function(listed, sources) {
  key <- if (anyNA(listed[["pos"]] %||% NA)) "id" else c("chr", "pos")
  listed <- stats::na.omit(data.table::as.data.table(listed[intersect(key, names(listed))]))
  if (data.table::uniqueN(listed) < 0.75 * nrow(listed)) {
    abort(
      sources[[1]]$label, " has the same columns as other annotations, and many of the same ",
      "variants. Give their columns different names, or leave out the copies."
    )
  }
}

# The rows of a source in pieces, each with the variants that are `listed` and a function that gives
# each of the `columns` called `names`.
read_annotation_table <- function(source, names, scratch) {
  own <- source$names[source$fields]
  fields <- source$fields[order(column_key(own))][order(order(column_key(names)))]
  text <- source$keys[names(source$keys) != "pos"]
  pieces <- list()
  rows <- 0
  visit_pieces(source, c(source$keys, fields), text, function(cells) {
    columns <- lapply(fields, function(j) {
      x <- annotation_numbers(cells[[j]], source, j)
      is_byte <- is.integer(x) && isTRUE(min(x, 0L) == 0L && max(x, 0L) <= 255L)
      shelve(if (is_byte) as.raw(x) else as.vector(x), scratch)
    })
    listed <- listed_variants(lapply(source$keys, function(j) cells[[j]]), source)
    pieces[[length(pieces) + 1]] <<- list(listed = listed, columns = columns)
    rows <<- rows + length(cells[[fields[1]]])
  })
  if (!is.null(source$bim)) {
    # The other pieces list nothing.
    pieces[[1]]$listed <- thin_variants(source, rows)
  }
  pieces
}

# Calls `visit` on each piece of a source: a list that holds at least the columns `wanted`.
visit_pieces <- function(source, wanted, text, visit) {
  file <- source$file
  if (is.null(file)) {
    return(visit(as.list(source$data)))
  }
  path <- tempfile(tmpdir = file$scratch)
  on.exit(unlink(path))
  cpp_visit_pieces(file$path, path, annotation_piece_bytes, function(lines_before) {
    piece <- replace(file, c("path", "state"), list(path, new.env()))
    if (lines_before > 0) {
      piece$header_line <- 0
      piece$label <- paste0(file$label, " (after its first ", count_of(lines_before, "line"), ")")
    }
    cells <- load_columns(table_of_files(list(piece)), wanted, wanted %in% text, file$decimal)
    visit(replace(vector("list", file$width), wanted, cells))
  })
}

listed_variants <- function(keys, source) {
  text <- function(x) if (is.character(x)) x else id_text(x)
  listed <- lapply(keys[names(keys) != "pos"], text)
  if (!is.null(keys$pos)) listed$pos <- annotation_positions(keys$pos, source, source$keys[["pos"]])
  if (is.null(keys$pos) && !is.null(keys$id) && holds_positions(listed$id)) {
    listed[c("chr", "pos")] <- cpp_unpack_ids(listed$id)[c("chr", "pos")]
  }
  listed
}

annotation_positions <- function(x, source, j) {
  numbers <- if (is.numeric(x) && !is.object(x)) x else as_number(as_text(x))
  bad <- which(is.nan(numbers) | numbers < 0 | numbers > .Machine$integer.max | numbers %% 1 != 0)
  if (length(bad) > 0) {
    abort(
      source$label, " has \"", x[bad[1]], "\" in its column `", source$names[j],
      "`, which must hold base-pair positions."
    )
  }
  as.integer(numbers)
}

thin_variants <- function(source, rows) {
  bim <- read_text_table(source$bim, header = FALSE, text = TRUE)
  if (ncol(bim) != 6 || nrow(bim) != rows) {
    abort(
      source$label, " has ", count_of(rows, "row"), ", but '", source$bim, "' has ",
      format_count(nrow(bim)), " rows of ", count_of(ncol(bim), "column"),
      ". A thin .annot file needs the .bim that it was made from."
    )
  }
  list(id = bim[[2]], chr = bim[[1]], pos = as.integer(as_number(bim[[4]])))
}

# The row of `listed` for each variant, or NA. Alleles only choose among the rows of one site.
annotation_rows <- function(listed, variants, sources) {
  places <- c("id", "chr", "pos", "alt_chr", "alt_pos")
  variants <- as.data.frame(variants)
  align <- function(columns) {
    ours <- variants[intersect(columns, names(variants))]
    theirs <- table_source(listed[intersect(columns, names(listed))])
    align_variants(ours, theirs, "keep", function(rows) rep(NA_real_, length(rows)))$variant
  }
  comparable <- function(key) {
    !all(is.na(listed[[key]])) && !all(is.na(variants[[key]]))
  }
  can_match <- comparable("id") || comparable("pos") || holds_positions(id_text(variants[["id"]]))
  rows <- if (can_match) align(places) else rep(NA_integer_, nrow(variants))
  check_annotated(sum(!is.na(rows)), listed, variants, sources)
  if (comparable("effect_allele")) {
    rows <- fill_missing(align(c(places, "effect_allele", "other_allele")), rows)
  }
  rows
}

check_annotated <- function(found, listed, variants, sources) {
  possible <- min(nrow(listed), nrow(variants))
  placed <- !all(is.na(listed[["pos"]])) && !all(is.na(variants[["pos"]]))
  if (found < min_annotated * possible && placed) {
    possible <- most_matches(listed[["chr"]], variants[["chr"]])
  }
  if (found > 0 && found >= min_annotated * possible) {
    return(invisible())
  }
  example <- function(x) {
    place <- if (!all(is.na(x[["pos"]]))) paste0(x[["chr"]][1], ":", x[["pos"]][1])
    paste(c(if (!all(is.na(x[["id"]]))) id_text(x[["id"]][1]), place), collapse = " at ")
  }
  abort(
    sources[[1]]$label, if (length(sources) > 1) ", with the other files of its set,", " matches ",
    format_count(found), " of the GWAS's ", count_of(nrow(variants), "variant"),
    ". It begins with ", example(listed), ", and the GWAS with ", example(variants), ". ",
    if (!placed) {
      "They name variants differently: give both of them rsIDs, or both `chr` and `pos`."
    } else if (possible == 0) {
      "They have no chromosome in common: give the files of all chromosomes."
    } else {
      paste("They are probably on different genome builds, and share too few IDs.", lift_advice())
    },
    class = "pgsbayes_annotation_mismatch"
  )
}

# How many variants two lists could share, given their chromosomes.
most_matches <- function(ours, theirs) {
  counts <- lapply(list(ours, theirs), function(chr) c(table(chr)))
  keys <- common_chromosomes(as.character(names(counts[[1]])), as.character(names(counts[[2]])))
  shared <- intersect(keys$ours, keys$theirs)
  on_shared <- Map(function(n, key) vapply(shared, function(k) sum(n[key %in% k]), 0), counts, keys)
  sum(do.call(pmin, on_shared))
}
