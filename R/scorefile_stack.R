# Several scores may be stacked in one table, with a column that says which score each row is of.

# Names that such a column often has, and a column that describes the variants of one score too.
score_label_keys <- "^(name|score|pgs|prs|(trait|phenotype|pheno|disease|outcome)(name|id)?)$"

# What the `labels` of the column with this `name` say of the table: that it is "stacked", that it
# is "one" score, or "either". `variants` is a list of columns, which is seldom evaluated.
judge_labels <- function(name, labels, variants) {
  kinds <- length(setdiff(distinct_values(labels), NA))
  is_named <- grepl(score_label_keys, column_key(name))
  has_groups <- 2 * kinds <= length(labels)
  if (kinds < 2 || !(is_named || has_groups)) {
    return("one")
  }
  count <- function(columns) data.table::uniqueN(data.table::as.data.table(unname(columns)))
  listed <- count(c(variants, list(labels)))
  repeats <- listed - count(variants)
  if (!is_named) {
    if (listed == length(labels) && 4 * repeats >= listed) "stacked" else "one"
  } else if (repeats > 0) {
    "stacked"
  } else {
    if (has_groups) "either" else "one"
  }
}

# Whether a data frame of weights, with these columns of text, may hold more than one score.
may_be_stacked <- function(x, text) {
  variants <- .subset(x, intersect(c("id", "chr", "pos"), names(x)))
  !is.null(Find(\(name) judge_labels(name, as_text(x[[name]]), variants) != "one", text))
}

table_columns <- function(table, j) {
  if (is.null(table$data)) load_columns(table, j, j > 0) else .subset(table$data, j)
}

# Gives the `layout` the role `score_name`, if a column of another name tells scores apart.
with_score_column <- function(table, layout) {
  roles <- layout$roles
  if ("score_name" %in% c(layout$chosen, names(roles))) {
    return(layout)
  }
  # A file with a header of comments was published as one score, and is not read twice to check.
  spare <- if (length(table$comments) == 0) setdiff(seq_along(layout$keys), unlist(roles))
  is_label <- function(j) !is_numeric_sample(table$sample[[j]]) && anyDuplicated(table$sample[[j]])
  named <- setdiff(grep(score_label_keys, layout$keys), roles[["weight"]])
  for (j in union(named, Filter(is_label, spare))) {
    places <- setdiff(unlist(roles[c("id", "chr", "pos")]), j)
    if (!any(unlist(roles[c("id", "pos")]) %in% places)) next
    name <- table$names[j]
    labels <- as_text(table_columns(table, j)[[1]])
    verdict <- judge_labels(name, labels, table_columns(table, places))
    if (verdict == "either") refuse_unclear_labels(table, name)
    if (verdict == "stacked") {
      return(replace(layout, "roles", list(override_roles(roles, c(score_name = j)))))
    }
  }
  layout
}

refuse_unclear_labels <- function(table, name) {
  refuse_columns(
    table$label, " has several values of ", name, ", so it may hold several scores. If it does, ",
    "pass ", columns_hint("score_name", name), ". If it is one score, pass ",
    "`columns = c(score_name = NA)`."
  )
}

# Gives a table for each score, under its name.
split_by_score <- function(table, layout) {
  j <- layout$roles[["score_name"]][1]
  if (is.null(j)) {
    return(list(table))
  }
  names <- as_text(table_columns(table, j)[[1]])
  if (length(setdiff(names, NA)) < 2) {
    return(list(table))
  }
  if (anyNA(names)) {
    abort(
      table$label, " holds several scores, and data row ", which_na(names)[1], " has no ",
      table$names[j], " to say which it is of. Fill it in, or remove the row."
    )
  }
  columns <- table_columns(table, which(lengths(table$parts) == 0))
  table$comments <- grep("weight_type", table$comments, value = TRUE)
  groups <- split(seq_along(names), factor(names, unique(names)))
  Map(function(rows, name) {
    part <- table[setdiff(names(table), c("data", "label", "files"))]
    part$label <- paste0(table$label, " (", name, ")")
    c(part, list(data = list2DF(lapply(columns, `[`, rows))))
  }, groups, names(groups))
}
