# What both readers end with: the table, its log and the message.

# Takes the dropped rows out of the columns in `out`, and gives a data frame with its log. Unless
# it is `logged`, that has only the dropped rows' variants, and spares a copy of the others.
finish_table <- function(out, fields, always, optional, logged = TRUE) {
  skipped <- dropped_rows(fields)
  kept <- if (length(skipped$row) > 0) seq_len(fields$rows)[-skipped$row]
  blanks <- c(blank_variant[variant_columns], lapply(stats::setNames(nm = always), \(x) NA_real_))
  present <- Filter(function(name) !is.null(out[[name]]), optional)
  for (name in c(names(blanks), present)) {
    values <- out[[name]] %||% rep(blanks[[name]], fields$rows)
    if (name %in% variant_columns) skipped[[name]] <- values[skipped$row]
    out[[name]] <- if (is.null(kept)) values else values[kept]
  }
  present <- Filter(function(name) !all_missing(out[[name]]), present)
  result <- list2DF(mget(c(variant_columns, always, present), out))
  variants <- if (logged) result else list2DF(nrow = nrow(result))
  with_log(result, new_log(variants, "used", if (!is.null(kept)) list2DF(skipped)))
}

# data.table changes columns in place, so a result shares none with its input or with itself. If
# they are `fresh`, only the latter can be.
with_own_columns <- function(table, fresh = FALSE) {
  shared <- !fresh | duplicated(vapply(table, data.table::address, ""))
  copy <- replace(as.list(table), shared, lapply(.subset(table, shared), data.table::copy))
  kept <- attributes(table)
  kept$row.names <- .row_names_info(table, 0L)
  `attributes<-`(copy, kept)
}

# A status for every row, which summarise_statuses() takes, would cost a tenth of the reading time.
summarise_reading <- function(fields) {
  dropped <- dropped_rows(fields)$status
  summarise_counts("Read", c(used = fields$rows - length(dropped), c(table(dropped))))
}

# Matching stops if the frequencies of an effect allele that was only assumed run backwards.
mark_assumed <- function(result, layout, input) {
  assumed <- identical(layout$why, assumed_reason) || isTRUE(attr(input, "effect_allele_assumed"))
  attr(result, "effect_allele_assumed") <- if (assumed && !"effect_allele" %in% layout$chosen) TRUE
  result
}

describe_effect_allele <- function(fields, layout) {
  role <- layout$effect_role
  if (is.null(role)) {
    return("There is no effect allele")
  }
  name <- if (fields$has(role)) {
    fields$name(role)
  } else {
    paste(upper_case(role), "in", fields$name("packed"))
  }
  paste0("Effect allele: ", name, " (", layout$why, ")")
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
