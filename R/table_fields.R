# Fields give a table's columns by role, and keep the list of the rows to leave out. `text_roles`
# and `number_roles` are all that may be asked for, and `later` those not to read until then.
# Columns are held against one another in the `sampled` rows, whose numbers peek() gives.
open_fields <- function(table, layout, text_roles, number_roles, later = NULL) {
  text_roles <- c(text_roles, names(allele_partners), "chosen", "chosen_other")
  roles <- layout$roles[intersect(c(text_roles, number_roles), names(layout$roles))]
  refuse_repeated_names(table, roles[!names(roles) %in% later])
  roles$packed <- layout$packed$column
  is_count <- function(role) grepl("^(pos$|alt_pos|n$|n_|count_)", role)
  measures <- intersect(number_roles[!is_count(number_roles)], names(roles))
  decimal <- decimal_mark(table$sample[unlist(roles[measures])])
  from_file <- is.null(table$data)
  numbers <- setdiff(unlist(roles[names(roles) %in% number_roles]), roles$packed)
  store <- open_store(table, first_columns(roles, layout, later), numbers, decimal)
  sampled <- evenly(seq_len(store$rows), 10000)
  cut_column <- length(table$header)[!store$complete]
  dropped <- list()
  drop <- function(rows, reason) {
    if (length(rows) > 0) dropped[[length(dropped) + 1]] <<- list(rows = rows, reason = reason)
  }
  name <- function(role, k = 1) table$names[roles[[role]][k]]
  raw <- function(role, k = 1) store$column(roles[[role]][k])
  text <- function(role, k = 1) if (from_file) raw(role, k) else as_text(raw(role, k))
  # Each row's first ID that is not missing.
  ids <- function(role) {
    Reduce(function(ids, k) fill_missing(ids, text(role, k)), seq_along(roles[[role]]), NULL)
  }

  # `unreadable` says what text that is not a number does: "drop" its row, "ignore" or "stop".
  number <- function(role, k = 1, unreadable = "drop") {
    values <- as_number(raw(role, k), decimal, is_count(role))
    bad <- if (anyNA(values)) which(is.nan(values))
    if (length(bad) > 0) {
      most <- switch(unreadable, drop = max(1, 0.05 * store$rows), ignore = Inf, stop = 0)
      if (length(bad) > most) refuse_text(table, name(role, k), raw(role, k), bad)
      if (unreadable == "drop") drop(bad, "unreadable_number")
      values[bad] <- NA
    }
    if (roles[[role]][k] %in% cut_column) refuse_cut_number(values, table)
    values
  }

  peek <- function(role) {
    cells <- if (role %in% names(roles)) raw(role)[sampled] else rep(NA, length(sampled))
    as_number(cells, decimal, is_count(role))
  }

  # A column that is mostly out of range has been taken for something that it is not.
  bounded <- function(role, lowest, highest, values = number(role)) {
    bad <- which_outside(values, lowest, highest)
    if (length(bad) >= least_witnesses && length(bad) > 0.5 * store$rows) {
      refuse_columns(
        table$label, " has impossible values in most of its column ", name(role), ", such as ",
        values[bad[1]], ". Name the right column with `columns =`, or pass NA for it there."
      )
    }
    drop(bad, "impossible_value")
    if (length(bad) > 0) values[bad] <- NA
    values
  }

  list(
    label = table$label, rows = store$rows, complete = store$complete, decimal = decimal,
    from_file = from_file, has = function(role) role %in% names(roles),
    count = function(role) length(roles[[role]]), name = name, raw = raw,
    text = text, spelled = function(role) store$spelled(roles[[role]][1]), ids = ids,
    flag = function(role) as_flag(raw(role), name(role)),
    number = number, bounded = bounded, drop = drop, dropped = function() dropped,
    sampled = sampled, peek = peek, release = store$release
  )
}

# Only weights and positions often have a use for more than their best column.
first_columns <- function(roles, layout, later) {
  roles <- roles[!names(roles) %in% c(later, if (!needs_packed(layout)) "packed")]
  unlist(Map(utils::head, roles, ifelse(names(roles) %in% c("weight", "pos"), Inf, 1)))
}

refuse_text <- function(table, name, cells, rows) {
  abort(
    table$label, " has text that is not a number in its column ", name, ": '",
    valid_text(as.character(cells[rows[1]])), "' in data row ", rows[1],
    if (length(rows) > 1) paste(", and", format_count(length(rows) - 1), "more"), "."
  )
}

# People do leave out the last line end. But so does a cut, which makes 1.5 of 1.5e-05.
refuse_cut_number <- function(values, table) {
  rows <- length(values)
  if (rows > 20 && isTRUE(abs(values[rows]) > 10 * max(abs(values[-rows]), 0, na.rm = TRUE))) {
    abort(
      table$label, " seems truncated: it has no last line end, and its last number, ",
      format_number(values[rows]), ", is far above all the others. Download it again, or end ",
      "the line."
    )
  }
}

refuse_repeated_names <- function(table, roles) {
  claims <- roles[["effect_allele"]]
  if (length(unique(unname(table$sample[claims]))) > 1) {
    refuse_columns(
      table$label, " has effect alleles that differ, in ", first_few(table$names[claims]),
      ". Choose with ", columns_hint("effect_allele", table$names[claims[1]]), "."
    )
  }
  decisive <- c(effect_roles, "se", "weight", names(allele_partners))
  for (columns in roles[intersect(decisive, names(roles))]) {
    twins <- columns[table$names[columns] == table$names[columns[1]]]
    if (length(unique(unname(table$sample[twins]))) > 1) {
      abort(
        table$label, " has ", length(twins), " different columns named ", table$names[twins[1]],
        ". Rename or remove all but one."
      )
    }
  }
}
