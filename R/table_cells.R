# Cells that hold several values become columns of their own, after the table's. `table$parts` has
# an entry for each such column: the one that it is `from`, and a function to `take` it from there.

spread_cells <- function(table) {
  table$parts <- vector("list", length(table$names))
  for (j in which(vapply(table$sample, is_text, NA))) {
    cells <- stats::na.omit(valid_text(as_text(table$sample[[j]])))
    divided <- grepl("[-=/(\\[,;>\u00b1\u2013 ]", cells, perl = TRUE)
    if (!any(divided & is.na(as_plain(cells)))) next
    name <- valid_text(table$names[j])
    takes <- tagged_parts(cells) %||% paired_parts(name, cells) %||%
      interval_parts(name, cells) %||% listed_alleles(name, cells)
    table$spread <- c(table$spread, if (length(takes) > 0) j)
    table$names <- c(table$names, names(takes))
    table$sample <- c(table$sample, lapply(unname(takes), \(take) take(as_text(table$sample[[j]]))))
    table$parts <- c(table$parts, lapply(unname(takes), function(take) list(from = j, take = take)))
  }
  table
}

as_plain <- function(text) suppressWarnings(as.double(text))

# REGENIE's --htp gives the model's own estimates as tags.
tagged_parts <- function(cells) {
  if (!any(grepl("REGENIE_SE=", cells, fixed = TRUE))) {
    return(NULL)
  }
  tags <- c("REGENIE_BETA", "REGENIE_SE", "INFO")
  tags <- Filter(function(tag) !is.null(tagged_values(cells, tag)), tags)
  lapply(stats::setNames(nm = tags), function(tag) function(text) as_text(tagged_values(text, tag)))
}

# A function for each group of `pattern`, if most of the `cells` match it.
captured_parts <- function(pattern, cells, names) {
  pattern <- paste0("^\\s*", pattern, "\\s*$")
  if (mean(grepl(pattern, cells, perl = TRUE)) <= 0.5) {
    return(NULL)
  }
  lapply(stats::setNames(seq_along(names), names), function(k) {
    # A cell that does not match stays whole, and is then no number.
    function(text) sub(pattern, paste0("\\", k), valid_text(text), perl = TRUE)
  })
}

# Hail lists a variant's alleles, with the reference first.
listed_alleles <- function(name, cells) {
  pattern <- '\\["*([ACGT]+)"*, ?"*([ACGT]+)"*\\]'
  if (column_key(name) == "alleles") captured_parts(pattern, cells, c("ref", "alt"))
}

# "EA/NEA" over A/G, or "Beta (SE)" over 0.1 (0.02).
paired_parts <- function(name, cells) {
  # Alleles (A1/A2), and Alleles (effect/other)
  name <- sub("(?i)^alleles? *[(]([^)]+)[)]$", "\\1", name, perl = TRUE)
  name <- sub("(?i)(/ *(other|non.?(effect|risk|coded)))$", "\\1 allele", name, perl = TRUE)
  between <- "([^/>\u00b1]+?)\\s*[/>\u00b1]\\s*([^/>\u00b1]+?)"
  for (pattern in c(between, "([^(]+?)\\s*[(]([^)]+)[)]")) {
    halves <- captured_parts(pattern, name, c("first", "second"))
    names <- vapply(halves, function(take) take(name), "")
    # Effect/other allele
    if (matches("allele", names[2]) && !matches("allele", names[1])) {
      names[1] <- paste(names[1], "allele")
    }
    if (length(names) == 2 && !anyNA(role_of(names))) {
      return(captured_parts(pattern, cells, names))
    }
  }
}

# "95% CI" over 1.1-1.3 or [-0.2, 0.1], and "OR (95% CI)" over 1.2 (1.1 to 1.3).
interval_parts <- function(name, cells) {
  word <- "[ _.(\\[]*(95[ %_.]*)?(ci|conf(idence)?[ _.]*int(erval)?)[ _.]*(95 *%?)?[ .)\\]]*$"
  stem <- sub(paste0("(?i)", word), "", chartr("I", "i", name), perl = TRUE)
  if (nchar(stem) == nchar(name) || (nzchar(stem) && !role_of(stem) %in% effect_roles)) {
    return(NULL)
  }
  # A comma that stands between two numbers with points is no decimal mark.
  mark <- if (any(grepl(".", cells, fixed = TRUE))) "[.]" else ","
  number <- paste0("([-+\u2212]?(?:\\d+(?:", mark, "\\d+)?|[.]\\d+)(?:[eE][-+]?\\d+)?)")
  limits <- paste0(number, "\\s*(?:[-,;:\u2013\u2014]|to|\\s)\\s*", number)
  names <- c("ci_lower", "ci_upper")
  captured_parts(paste0("[(\\[]?", limits, "[)\\]]?"), cells, names) %||% if (nzchar(stem)) {
    captured_parts(paste0(number, "\\s*[(\\[]", limits, "[)\\]]"), cells, c(stem, names))
  }
}
