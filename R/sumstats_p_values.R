# P-values, as logs. The smallest are often written as 0, as a bound such as <0.0001, or as a floor.
# They belong to the strongest signals, and `out$p_limit` holds their `rows` and the `log_p` that
# each is at most.

read_p_values <- function(out, fields, layout) {
  out$log_p <- read_log_p(fields, layout)
  if (is.null(out$log_p)) {
    return(invisible())
  }
  zeros <- which_infinite(out$log_p)
  least <- min(if (length(zeros) > 0) out$log_p[-zeros] else out$log_p, 0, na.rm = TRUE)
  # Whatever else the table holds, a program's 0 may be any p-value that a double cannot.
  zero_limit <- if (least < 0) max(least, log(.Machine$double.xmin)) else log(1e-4)
  bounds <- stated_bounds(fields, which_na(out$log_p))
  floor <- if (length(zeros) + length(bounds$rows) == 0) floor_rows(out$log_p, least, fields)
  out$p_limit <- list(
    rows = c(zeros, bounds$rows, floor),
    log_p = c(rep(zero_limit, length(zeros)), bounds$log_p, rep(least, length(floor)))
  )
}

read_log_p <- function(fields, layout) {
  if (fields$has("log_p")) {
    log_p <- fields$number("log_p", unreadable = "ignore")
    # Others use this name for -log10 p.
    if (length(which_outside(log_p, -Inf, 0)) > 0.5 * fields$rows) -log(10) * log_p else log_p
  } else if (fields$has("log10_p") && !fields$has("p")) {
    refuse_plain_p(fields, layout)
    -log(10) * abs(fields$number("log10_p", unreadable = "ignore"))
  } else if (fields$has("p")) {
    log_of_p(fields, layout)
  }
}

# A column with no value above 1 may hold plain p-values, unless the table's own z says otherwise.
refuse_plain_p <- function(fields, layout) {
  values <- fields$peek("log10_p")
  could_be <- all(values >= 0 & values <= 1, na.rm = TRUE) && any(values %% 1 > 0, na.rm = TRUE)
  if (!could_be || "log10_p" %in% layout$chosen) {
    return(invisible())
  }
  effect <- first_known(fields$peek("beta"), log(abs(fields$peek("odds_ratio"))))
  p <- 2 * stats::pnorm(-abs(first_known(fields$peek("z"), effect / fields$peek("se"))))
  if (!isTRUE(stats::median(abs(values + log10(p)) - abs(values - p), na.rm = TRUE) < 0)) {
    name <- fields$name("log10_p")
    refuse_columns(
      fields$label, " may have plain p-values in its column ", name, ": none is above 1. ",
      "Pass ", columns_hint("p", name), " if so, or else ", columns_hint("log10_p", name), "."
    )
  }
}

# To drop the rows above 1 as impossible would be to drop the strongest. A code has one value.
refuse_logged_p <- function(fields) {
  values <- stats::na.omit(fields$peek("p"))
  above <- values[values > 1.01]
  if (length(unique(above)) >= 2 && length(above) > 0.03 * length(values)) {
    name <- fields$name("p")
    refuse_columns(
      fields$label, " has impossible values in its column ", name, ", such as ",
      format_number(above[1]), ". If it holds -log10 p, pass ", columns_hint("log10_p", name),
      ". Otherwise name the right column, or pass NA for it."
    )
  }
}

log_of_p <- function(fields, layout) {
  p <- fields$number("p", unreadable = "ignore")
  if (identical(layout$dialect$name, "Pan-UKB") && length(which_outside(p, -Inf, 0)) == 0) {
    return(p)
  }
  refuse_logged_p(fields)
  p <- fields$bounded("p", 0, 1, p)
  log_p <- log(p)
  tiny <- which_outside(p, 1e-300, Inf)
  text <- if (length(tiny) > 0) fields$spelled("p")
  if (is_text(text)) log_p[tiny] <- log_of_text(as.character(text[tiny]), fields$decimal)
  # A p-value this small may have been capped.
  gaps <- if (fields$has("log10_p")) sort(c(tiny, which_na(log_p)))
  if (length(gaps) > 0) {
    exact <- -log(10) * abs(fields$number("log10_p", unreadable = "ignore")[gaps])
    log_p[gaps] <- fill_missing(exact, log_p[gaps])
  }
  log_p
}

# The natural log of p-values written as text, from the mantissa and exponent apart.
log_of_text <- function(text, decimal) {
  text <- plain_number(valid_text(text), decimal)
  exponent <- ifelse(grepl("[eE]", text), sub(".*[eE]", "", text), "0")
  suppressWarnings(log(as.double(sub("[eE].*", "", text))) + as.double(exponent) * log(10))
}

# Those of `rows` that hold a bound such as <0.0001, or >300 for -log10 p.
stated_bounds <- function(fields, rows) {
  role <- Find(fields$has, c("p", "log10_p"))
  text <- if (!is.null(role)) valid_text(as.character(fields$raw(role)[rows]))
  mark <- if (identical(role, "p")) "^ *[pP]? *[<\u2264]=? *" else "^ *[>\u2265]=? *"
  bound <- grep(mark, text)
  text <- sub(mark, "", text[bound])
  log_p <- if (identical(role, "p")) {
    log_of_text(text, fields$decimal)
  } else {
    -log(10) * as_number(text, fields$decimal)
  }
  known <- which(log_p < 0 & log_p > -Inf)
  list(rows = rows[bound][known], log_p = log_p[known])
}

# The smallest p-value is a floor if rows with different effects pile up on it.
floor_rows <- function(log_p, least, fields) {
  rows <- which(log_p == least)
  if (length(rows) < least_witnesses) {
    return(NULL)
  }
  role <- Find(fields$has, c("beta", "odds_ratio"))
  effects <- if (!is.null(role)) as_number(fields$raw(role)[rows], fields$decimal)
  if (identical(role, "odds_ratio")) effects <- suppressWarnings(log(effects))
  sizes <- abs(c(effects[is.finite(effects)], if (is.null(role)) 1:2))
  next_up <- sum(log_p == min(log_p[-rows], 0, na.rm = TRUE), na.rm = TRUE)
  piled <- least < log(1e-15) || (least < log(0.002) && length(rows) > 5 + 3 * next_up)
  if (piled && length(sizes) > 0 && max(sizes) > 1.2 * min(sizes)) rows
}

# The log p-values that are measures, not limits.
exact_log_p <- function(out) {
  if (length(out$p_limit$rows) > 0) replace(out$log_p, out$p_limit$rows, NA) else out$log_p
}

# A one-sided p is near 1 for the strong effects of one sign, which it would then seem to belie.
pass_over_one_sided <- function(out, fields) {
  z <- out$beta[fields$sampled] / out$se[fields$sampled]
  is_large <- out$log_p[fields$sampled] > log(0.9)
  on_side <- function(z) {
    large <- stats::na.omit(is_large[which(z > 2 & z < 10)])
    length(large) >= least_witnesses && all(large)
  }
  if (on_side(z) || on_side(-z)) {
    out$log_p <- out$p_limit <- NULL
    add_note(out, "p-values passed over, as they are one-sided")
  }
}
