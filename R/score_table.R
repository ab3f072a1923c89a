# Our own wide format, for draws and for several scores: see ?write_scorefile. A column is named
# "field" if all scores share it, and "field:score" if not.

is_score_table <- function(header) is_own_file(header) && header["layout"] %in% "score_table"

write_score_table <- function(scores, file, about) {
  suffixes <- if (is.null(names(scores))) "" else paste0(":", escape_text(names(scores)))
  variants <- table_variants(scores)
  size <- length(variants$id)
  check_memory(8 * size * length(scores) * 3, "A table of these scores")
  spread <- function(k, values, absent = NA) {
    replace(rep(c(values[0], absent), size), variants$rows[[k]], values)
  }
  each_score <- function(field, make) {
    columns <- stats::setNames(lapply(seq_along(scores), make), paste0(field, suffixes))
    Filter(Negate(is.null), columns)
  }
  weights <- each_score("weight", function(k) spread(k, scores[[k]]$columns$weight, 0))
  draw <- lapply(seq_along(scores), function(k) {
    if (!is.null(scores[[k]]$draws)) spread(k, scores[[k]]$draw)
  })
  fields <- unique(unlist(lapply(scores, function(score) names(score$columns))))
  others <- lapply(setdiff(fields, c("id", "effect_allele", "weight")), function(field) {
    values <- lapply(scores, function(score) score$columns[[field]])
    shared <- shared_column(values, variants$rows, size)
    if (!is.null(shared)) {
      return(stats::setNames(list(shared), field))
    }
    each_score(field, function(k) if (!is.null(values[[k]])) spread(k, values[[k]]))
  })
  places <- each_score("row", function(k) {
    if (!identical(variants$rows[[k]], seq_len(size))) spread(k, seq_along(variants$rows[[k]]))
  })
  first <- c(variants[c("id", "effect_allele")], weights)
  last <- c(unlist(others, recursive = FALSE), places)
  columns_at <- function(rows) {
    draws <- lapply(which(lengths(draw) > 0), function(k) {
      columns <- cpp_draw_columns(scores[[k]]$draws, draw[[k]][rows])
      stats::setNames(columns, paste0("draw_", seq_along(columns), suffixes[k]))
    })
    c(rows_of(first, rows), unlist(draws, recursive = FALSE), lapply(last, `[`, rows))
  }
  names <- names(columns_at(1L))
  width <- length(names)
  header <- c(
    # PLINK takes the first line for the header, and passes over the rest as unknown variants.
    paste0("##", paste(names, collapse = "\t")),
    header_lines(c(
      pgsbayes_format = own_format, layout = "score_table", pgs_name = about$name,
      trait_reported = about$trait, variants_number = size, columns_number = width,
      plink2_score_col_nums = paste(unique(c(3L, width - length(last))), collapse = "-")
    )),
    unlist(Map(function(score, suffix) note_lines(score$notes, suffix), scores, suffixes))
  )
  write_table(file, header, size, columns_at, na = "NA")
}

# The `id` and `effect_allele` of the table's rows, and the `rows` of each score. PLINK refuses a
# second row for one ID and allele, so scores share it whatever else they say of the variant.
table_variants <- function(scores) {
  stacked <- data.table::rbindlist(idcol = "score", lapply(unname(scores), function(score) {
    columns <- score$columns
    id <- columns$id %||% rep(NA_character_, length(columns$weight))
    place <- function(field, none) if (is.null(columns[[field]])) none else columns[[field]]
    list(
      id = id, effect_allele = columns$effect_allele,
      chr = data.table::fifelse(is.na(id), place("chr", NA_character_), NA_character_),
      pos = data.table::fifelse(is.na(id), place("pos", NA_integer_), NA_integer_)
    )
  }))
  key <- c("id", "effect_allele", "chr", "pos")
  data.table::set(stacked, j = "copy", value = data.table::rowidv(stacked, c("score", key)))
  group <- data.table::frankv(stacked, c(key, "copy"), ties.method = "dense", na.last = TRUE)
  first <- which(!duplicated(group))
  dotted <- function(x) replace(x, is.na(x), ".")
  list(
    id = dotted(stacked$id[first]), effect_allele = dotted(stacked$effect_allele[first]),
    rows = unname(split(match(group, group[first]), stacked$score))
  )
}

# One column for all scores, or NULL unless all have it and agree.
shared_column <- function(values, rows, size) {
  if (any(lengths(values) == 0)) {
    return(NULL)
  }
  values <- unlist(values, use.names = FALSE)
  rows <- unlist(rows)
  column <- replace(values[rep(NA_integer_, size)], rows, values)
  if (identical(column[rows], values)) column
}

score_table_types <- list(
  text = c("id", "chr", "effect_allele", "other_allele", "unscorable", "ref_allele", "alt_chr"),
  flag = c("is_dominant", "is_recessive", "alt_reversed"), whole = c("pos", "alt_pos", "row")
)

read_score_table <- function(table, header) {
  if (length(table$files) > 1) abort(table$label, " is a score table, which is read by itself.")
  damaged <- function(...) abort(table$label, " is damaged: ", ..., ". Copy or write it again.")
  names <- table$names
  field <- sub(":.*", "", names)
  suffix <- substring(names, nchar(field) + 1)
  textual <- field %in% c(score_table_types$text, score_table_types$flag)
  columns <- load_columns(table, seq_along(names), textual)
  if (!table$files[[1]]$state$plain$complete) damaged("it stops in the middle of a row")
  size <- lengths(list(columns[[1]], columns))
  stated <- as_number(unname(header[c("variants_number", "columns_number")]))
  if (!identical(stated, as.double(size)) || anyDuplicated(names)) {
    damaged(
      "it has ", count_of(size[1], "row"), " and ", count_of(size[2], "column"),
      ", and its header counts ", paste(format_count(stated), collapse = " and ")
    )
  }
  columns <- stats::setNames(Map(score_table_column, columns, field, list(damaged)), field)
  suffixes <- suffix[field == "weight"]
  if (length(suffixes) == 0 || !all(c("id", "effect_allele") %in% names)) {
    damaged("it lacks its IDs, alleles or weights")
  }
  by_score <- function(x, suffix) split(x, factor(match(suffix, suffixes), seq_along(suffixes)))
  shared <- if (!identical(suffixes, "")) columns[suffix == ""]
  keys <- sub(":.*", "", names(header))
  notes <- by_score(stats::setNames(header, keys), substring(names(header), nchar(keys) + 1))
  scores <- Map(function(own, notes) {
    with_notes(table_score(c(own, shared), damaged), read_notes(notes))
  }, by_score(columns, suffix), notes)
  inform(
    "Read ", count_of(length(scores), "score"), " of ", count_of(size[1], "variant"),
    if ("draw_1" %in% field) ", with posterior draws", "."
  )
  if (identical(suffixes, "")) {
    return(scores[[1]])
  }
  join_ancestries(stats::setNames(scores, unescape_text(substring(suffixes, 2))))
}

score_table_column <- function(values, field, damaged) {
  if (field %in% score_table_types$text) {
    return(as.character(values))
  }
  if (field %in% score_table_types$flag) {
    return(as_flag(values, field))
  }
  needed <- field == "weight" || startsWith(field, "draw_")
  values <- as_number(values)
  if (if (needed) !all(is.finite(values)) else any(is.nan(values))) {
    damaged("its column ", field, " does not hold numbers alone")
  }
  if (field %in% score_table_types$whole) writable_position(values, field) else values
}

table_score <- function(columns, damaged) {
  place <- columns[["row"]] %||% seq_along(columns$weight)
  rows <- order(place, na.last = NA)
  if (length(rows) == 0 || !identical(place[rows], seq_along(rows))) {
    damaged("the rows of a score are not numbered from 1")
  }
  is_draw <- startsWith(names(columns), "draw_")
  kept <- lapply(columns[!is_draw & names(columns) != "row"], `[`, rows)
  for (name in setdiff(variant_columns, names(kept))) {
    kept[[name]] <- rep(blank_variant[[name]], length(rows))
  }
  weights <- list2DF(kept[union(c(variant_columns, "weight"), names(kept))])
  if (any(is_draw)) {
    weights$draw <- seq_along(rows)
    draws <- cpp_stored_draws(columns[is_draw], rows)
    attr(weights, "draws") <- structure(draws, weight = columns$weight[rows])
  }
  with_log(weights, new_log(weights))
}
