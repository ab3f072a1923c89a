# Finds the weight columns of a scoring file, and puts them on the additive scale.

is_numeric_sample <- function(values) {
  numbers <- as_number(values, decimal_mark(list(values)))
  sum(!is.na(numbers)) > sum(is.nan(numbers))
}

# Two layouts come with no header: PLINK's ID, allele and weights, and the output of PRS-CS.
name_score_columns <- function(sample) {
  kind <- function(values) {
    bases <- matches("^[ACGT]+$", values)
    if (bases[1] && mean(bases) > 0.9) "A" else if (is_numeric_sample(values)) "N" else "T"
  }
  kinds <- paste(vapply(sample, kind, ""), collapse = "")
  weights <- function(taken) {
    count <- length(sample) - taken
    if (count == 1) "weight" else paste0("score_", seq_len(count))
  }
  if (grepl("^[NT]AN+$", kinds)) {
    c("id", "effect_allele", weights(2))
  } else if (grepl("^[NT]TNAAN$", kinds)) {
    c("chr", "id", "pos", "effect_allele", "other_allele", "weight")
  }
}

find_weights <- function(table, layout) {
  roles <- layout$roles
  if (any(c("weight", "odds_ratio") %in% layout$chosen, all(dosage_roles %in% names(roles)))) {
    return(roles[["weight"]])
  }
  named <- c(roles[["weight"]], roles[["beta"]])
  # Columns with no role are scores: all of them in PLINK's layout, and in any other those that
  # are named like the weight, or all if none is known.
  not_weights <- c("", "x", "v1", "index", "rowid", "cm", "ld", "pip")
  spare <- setdiff(which(!layout$keys %in% not_weights), unlist(roles))
  spare <- Filter(function(j) is_numeric_sample(table$sample[[j]]), spare)
  plink <- setequal(c(1, 2, named, spare), seq_along(table$names))
  if (all(plink, length(spare) > 0, spare > 2, layout$keys != "effectweight")) {
    return(sort(c(named, spare)))
  }
  if (length(named) > 0) {
    return(c(named[1], spare[startsWith(layout$keys[spare], layout$keys[named[1]])]))
  }
  if ("odds_ratio" %in% names(roles)) {
    return(NULL)
  }
  if (length(spare) == 0 || any(c("z", "p", "se") %in% names(roles))) {
    abort(
      table$label, " has no column that is known as a weight. It has: ",
      first_few(table$names, 60), ". Name it with ", columns_hint("weight", "..."), "."
    )
  }
  spare
}

read_weights <- function(out, fields, layout, table, k) {
  weight <- if (fields$has("weight")) fields$number("weight", k, unreadable = "stop")
  if (!is.null(weight) && !all_missing(weight)) {
    out$notes <- paste("weight:", fields$name("weight", k))
    if (!"weight" %in% layout$chosen) weight <- settle_scale(out, fields, table, weight, k)
  }
  if (fields$has("odds_ratio") && fields$count("weight") < 2) {
    out$notes <- out$notes %||% paste("weight: log of", fields$name("odds_ratio"))
    weight <- fill_missing(weight, log(
      fields$bounded("odds_ratio", 0, Inf, fields$number("odds_ratio", unreadable = "stop"))
    ))
  }
  if (all(fields$has(dosage_roles))) weight <- read_dosage_weights(out, fields, weight)
  out$weight <- weight
}

stated_weight_type <- function(fields, table) {
  type <- header_value(table$comments, "weight_type")
  if (is.na(type) && fields$has("weight_type")) fields$text("weight_type")[1] else type
}

# Some Catalog files have the ratio itself as effect_weight, and say so in weight_type. Others say
# the same of its log, so the values have to agree.
settle_scale <- function(out, fields, table, weight, k) {
  if (!all_positive(weight) || stats::median(weight, na.rm = TRUE) < 2 / 3) {
    return(weight)
  }
  type <- stated_weight_type(fields, table)
  beside_its_ratio <- fields$has("odds_ratio") &&
    isTRUE(stats::median(abs(exp(weight) / fields$number("odds_ratio") - 1), na.rm = TRUE) < 0.05)
  if (matches("log|ln|beta", type) || beside_its_ratio) {
    return(weight)
  }
  if (!matches("^(OR|HR)($|\\W)|(odds|hazard).?ratio", type)) {
    if (looks_like_ratios(weight)) refuse_ratios(fields, fields$name("weight", k), "weight")
    return(weight)
  }
  out$notes <- paste0("weight: log of ", fields$name("weight", k), ", whose type is ", type)
  suppressWarnings(log(weight))
}

# In a file with both kinds of weight, additive rows are spelled out for each genotype too.
read_dosage_weights <- function(out, fields, weight) {
  by_dosage <- lapply(dosage_roles, fields$number, unreadable = "stop")
  given <- !is.na(Reduce(`+`, by_dosage))
  if (!any(given)) {
    return(weight %||% rep(NA_real_, fields$rows))
  }
  weight <- weight %||% NA_real_
  dominant <- out$is_dominant %||% FALSE
  recessive <- out$is_recessive %||% FALSE
  implied <- list(0, weight * !recessive, weight * (2 - (dominant | recessive)))
  for (i in 1:3) out[[dosage_roles[i]]] <- ifelse(given, by_dosage[[i]], implied[[i]])
  out$is_dominant <- NULL
  out$is_recessive <- NULL
  out$notes <- "weights: one for each genotype"
  (out$dosage_2_weight - out$dosage_0_weight) / 2
}
