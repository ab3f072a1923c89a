# Fields give a table's columns by role, parsed when they are asked for, and keep the list of the
# rows to leave out. `text_roles` and `number_roles` are all that may be asked for.
open_fields <- function(table, layout, text_roles, number_roles, folder) {
  text_roles <- c(text_roles, names(allele_partners), "chosen", "chosen_other")
  roles <- layout$roles[intersect(c(text_roles, number_roles), names(layout$roles))]
  refuse_repeated_names(table, roles)
  wanted <- unique(c(unlist(roles, use.names = FALSE), layout$packed$column))
  store <- load_columns(table, wanted, utils::head(roles[["p"]], 1), folder)
  is_count <- function(role) grepl("^(pos$|alt_pos|n$|n_|count_)", role)
  measures <- intersect(number_roles[!is_count(number_roles)], names(roles))
  decimal <- decimal_mark(table$sample[unlist(roles[measures])])
  from_file <- is.null(table$data)
  dropped <- list()
  drop <- function(rows, reason) {
    if (length(rows) > 0) dropped[[length(dropped) + 1]] <<- list(rows = rows, reason = reason)
  }
  column <- function(role, k) if (is.character(role)) roles[[role]][k] else role
  name <- function(role, k = 1) table$names[column(role, k)]
  raw <- function(role, k = 1) store$column(column(role, k), "character", ".")
  cells <- function(role, rows, k = 1) store$cells(column(role, k), rows)

  # `unreadable` says what text that is not a number does: "drop" its row, "ignore" or "stop".
  number <- function(role, k = 1, unreadable = "drop") {
    values <- store$column(column(role, k), "numeric", decimal)
    numbers <- as_number(values, decimal, is_count(role))
    bad <- if (!is.numeric(values)) which(is.nan(numbers))
    if (length(bad) > 0 && unreadable != "ignore") {
      if (unreadable == "stop" || length(bad) > max(1, 0.05 * store$rows)) {
        abort(
          table$label, " has text that is not a number in its column ", name(role, k), ": '",
          valid_text(as_text(values[bad[1]])), "' in data row ", bad[1],
          if (length(bad) > 1) paste(", and", format_count(length(bad) - 1), "more"), "."
        )
      }
      drop(bad, "unreadable_number")
    }
    numbers
  }

  # A column that is mostly out of range has been taken for something that it is not.
  bounded <- function(role, lowest, highest, values = number(role)) {
    bad <- cpp_which_outside(values, lowest, highest)
    if (length(bad) > max(5, 0.5 * store$rows)) {
      abort(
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
    count = function(role) length(roles[[role]]), name = name, raw = raw, cells = cells,
    text = function(role, k = 1) if (from_file) raw(role, k) else as_text(raw(role, k)),
    ids = store$ids, flag = function(role) as_flag(raw(role), name(role)),
    number = number, bounded = bounded, drop = drop, dropped = function() dropped
  )
}

refuse_repeated_names <- function(table, roles) {
  claims <- roles[["effect_allele"]]
  if (length(unique(unname(table$sample[claims]))) > 1) {
    abort(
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

# The rows that were dropped, in order, each with the first reason that it was given.
dropped_rows <- function(fields) {
  rows <- lapply(fields$dropped(), `[[`, "rows")
  reasons <- rep(vapply(fields$dropped(), `[[`, "", "reason"), lengths(rows))
  rows <- as.integer(unlist(rows))
  first <- which(!duplicated(rows))
  first <- first[order(rows[first])]
  list(row = rows[first], status = reasons[first])
}

# R collects garbage only when its heap is well above what is in use. With columns this long, that
# would double the peak.
release_memory <- function(rows, full = FALSE) {
  if (rows > 2e6) gc(verbose = FALSE, full = full)
}
