# A layout says which columns play which role: `roles` maps each role to its columns, best first.

check_columns <- function(columns, allowed) {
  if (is.list(columns)) columns <- unlist(columns)
  if (length(columns) == 0) {
    return(character())
  }
  if (!(is.character(columns) || all(is.na(columns))) || is.null(names(columns))) {
    abort('`columns` must be a named character vector, such as c(effect_allele = "A2").')
  }
  unknown <- setdiff(names(columns), allowed)
  if (length(unknown) > 0) {
    abort(
      "`columns` has the unknown name '", unknown[1], "'. It can have: ",
      paste(allowed, collapse = ", "), "."
    )
  }
  stats::setNames(as.character(columns), sub("hazard", "odds", names(columns)))
}

# `columns = c(role = "name")`, as the user should type it.
columns_hint <- function(role, name) {
  paste0("`columns = c(", role, " = ", encodeString(name, quote = '"'), ")`")
}

# An error whose remedy is an argument of a reader.
refuse_columns <- function(...) abort(..., class = "pgsbayes_columns_error")

# For the functions that call a reader themselves, and may have no such argument.
as_reader_call <- function(code, hint) {
  withCallingHandlers(code, pgsbayes_columns_error = \(e) abort(conditionMessage(e), " ", hint))
}

effect_roles <- c("beta", "odds_ratio", "z")

find_layout <- function(table, columns) {
  keys <- unqualified_keys(table$names, replace(column_key(table$names), table$spread, ""))
  keys <- harmonised_keys(keys, table$sample)
  dialect <- find_dialect(keys)
  packed <- packed_column(table, keys)
  chosen <- chosen_columns(table, columns, !is.null(packed))
  trait <- chosen[names(chosen) %in% c(effect_roles, "weight") & !is.na(chosen)]
  roles <- without_words(assign_roles(keys, dialect), table$sample)
  if (length(trait) == 0) trait <- sole_trait(table, roles)
  if (length(trait) == 1) roles <- roles_of_trait(roles, table$names, trait, dialect)
  # A column such as chr:pos is an ID, though it is named like a position.
  if (any(packed$column %in% roles[["pos"]])) {
    roles[["pos"]] <- setdiff(roles[["pos"]], packed$column)
    roles[["id"]] <- c(roles[["id"]], packed$column)
  }
  layout <- list(roles = roles, chosen = names(chosen), keys = keys, dialect = dialect)
  layout$packed <- packed
  layout <- choose_alleles(layout, table, chosen, columns)
  layout$roles <- override_roles(layout$roles, chosen)
  layout
}

assign_roles <- function(keys, dialect) {
  rank <- match_keys(keys)
  role <- pattern_roles[rank]
  own <- keys %in% names(dialect$roles)
  role[own] <- dialect$roles[keys[own]]
  best_first <- order(rank)
  split(best_first, role[best_first])
}

effect_type_words <- "^(is_)?(add|dom|rec)|^(beta|log|ln)|^[oh]r$"

# A column named "effect" may hold a variant's consequence, or the direction in each study.
without_words <- function(roles, sample) {
  has_words <- function(j) {
    values <- stats::na.omit(as_text(sample[[j]]))
    length(values) > 0 && !any(matches("[0-9]|^-?inf", values))
  }
  roles$direction <- c(roles[["direction"]], Filter(has_words, roles[["beta"]]))
  for (role in intersect(c("beta", "weight", "info"), names(roles))) {
    roles[[role]] <- Filter(Negate(has_words), roles[[role]])
  }
  is_type <- function(j) any(matches(effect_type_words, as_text(sample[[j]])))
  roles$effect_type <- Filter(is_type, roles[["effect_type"]])
  # METAL's direction has a sign for each study.
  is_sign <- function(j) {
    values <- setdiff(as_text(sample[[j]]), c(NA, "?", "0"))
    length(values) > 0 && !anyNA(as_sign(values))
  }
  roles$direction <- Filter(is_sign, roles[["direction"]])
  roles[lengths(roles) > 0]
}

# The older GWAS Catalog layout has every column twice. The authors' own are complete, and the hm_
# ones stand in only if those are empty, since the two sets may name different effect alleles.
harmonised_keys <- function(keys, sample) {
  if (!"hmeffectallele" %in% keys) {
    return(keys)
  }
  filled <- function(names) !all(is.na(unlist(sample[keys %in% names])))
  if (filled("effectallele") && filled(c("beta", "oddsratio"))) {
    return(keys)
  }
  plain <- sub("^hm(?!pos|chr)", "", keys, perl = TRUE)
  directed <- c("beta", "oddsratio", "cilower", "ciupper", "z", "effectallelefrequency")
  replace(plain, keys %in% c(plain[plain != keys], directed), "")
}

holds_positions <- function(ids) {
  isTRUE(mean(!is.na(cpp_unpack_ids(utils::head(ids, 200))$pos)) > 0.5)
}

# The first ID column that holds positions, and whether it holds alleles too.
packed_column <- function(table, keys) {
  roles <- pattern_roles[match_keys(keys)]
  placed <- grepl(paste0("chr|pos|bp|loc|coord|variant|snp|marker|id$|", build_word), keys)
  of_another <- grepl("lead|index|proxy|tag|sentinel|cond", keys)
  unknown <- is.na(roles) & placed & !of_another & !"pos" %in% roles
  for (j in c(which(roles %in% c("id", "pos")), which(unknown))) {
    ids <- ungrouped(as_text(table$sample[[j]]))
    if (holds_positions(ids)) {
      return(list(column = j, has_alleles = mean(!is.na(cpp_unpack_ids(ids)$alt)) > 0.5))
    }
  }
}

# chr1:1,234,567
ungrouped <- function(ids) {
  grouped <- any(grepl(":[0-9]{1,3},[0-9]{3}", utils::head(ids, 200), useBytes = TRUE))
  if (grouped) replace_bytes("(?<=\\d),(?=\\d{3}(?:$|[,:_-]))", "", ids) else ids
}

# Whether the packed column has something that no other has.
needs_packed <- function(layout) {
  lacks_alleles <- isTRUE(layout$alleles_in_id) && is.null(layout$other_role)
  !is.null(layout$packed) && (lacks_alleles || !all(c("chr", "pos") %in% names(layout$roles)))
}

chosen_columns <- function(table, columns, packed) {
  at <- match(columns, table$names)
  at[is.na(at)] <- match(column_key(columns[is.na(at)]), column_key(table$names))
  in_id <- packed & names(columns) == "effect_allele" & upper_case(columns) %in% c("REF", "ALT")
  absent <- is.na(at) & !is.na(columns) & !in_id
  if (any(absent)) {
    abort(
      table$label, " has no column '", columns[absent][1], "'. It has: ",
      first_few(table$names, 60), "."
    )
  }
  stats::setNames(at, names(columns))
}

override_roles <- function(roles, chosen) {
  chosen <- chosen[!names(chosen) %in% c("effect_allele", "other_allele")]
  # A choice also rules out the columns that would otherwise come before it.
  rivals <- list(
    "^(beta|odds_ratio|ratio_(?!se)|weight$|dosage_)" = c(effect_roles, "weight"),
    "^(se|ratio_se|root_information|variance)$" = c("se", "ci_lower", "ci_upper"),
    "^(p|log10_p|log_p)$" = c("p", "log10_p", "log_p"),
    "^n(_|$)" = c("n", "n_cases", "n_controls"),
    "^(freq|maf|count_)" = c("freq", "maf")
  )
  for (pattern in names(rivals)) {
    if (any(rivals[[pattern]] %in% names(chosen)[!is.na(chosen)])) {
      roles[grepl(pattern, names(roles), perl = TRUE)] <- NULL
    }
  }
  if ("freq" %in% names(chosen)) roles[grepl("^(freq|count_)", names(roles))] <- NULL
  if ("n" %in% names(chosen)) roles[grepl("^n(_|$)", names(roles))] <- NULL
  roles <- lapply(roles, setdiff, chosen)
  for (role in unique(names(chosen))) {
    roles[[role]] <- unname(chosen[names(chosen) == role & !is.na(chosen)])
  }
  roles[lengths(roles) > 0]
}

# For names such as beta_EUR or bmi.OR: the role of the effect, and the trait's part of the name.
split_trait <- function(names) {
  stem <- "(beta|b|es|effect|log_?or|or|odds_ratio|hr|z|zscore|ez)"
  names <- lower_case(names)
  leading <- grepl(paste0("^", stem, "[_. :-]."), names)
  pattern <- ifelse(leading, paste0("^", stem, "[_. :-].*"), paste0(".*?[_. :-]", stem, "$"))
  word <- unlist(Map(sub, pattern, "\\1", names, perl = TRUE), use.names = FALSE)
  rest <- ifelse(
    leading, substring(names, nchar(word) + 1), substring(names, 1, nchar(names) - nchar(word))
  )
  trait <- column_key(rest)
  describes_effect <- "(^|[^a-z])(se|sd|std|ci|95|[lu]95|lower|upper|allele|weight|type|direction)"
  usable <- trait != "" & !grepl(paste0(describes_effect, "($|[^a-z])"), rest)
  list(role = ifelse(usable, role_of(word), NA), trait = trait)
}

# A table whose effect column carries a trait's name is readable if it has just one.
sole_trait <- function(table, roles) {
  if (any(grepl("^(beta|odds_ratio|ratio_(?!se)|weight)", names(roles), perl = TRUE))) {
    return(NULL)
  }
  parts <- split_trait(table$names)
  found <- setdiff(which(!is.na(parts$role)), c(unlist(roles), table$spread))
  found <- found[order(match(parts$role[found], effect_roles))]
  found <- found[!duplicated(parts$trait[found])]
  if (length(found) > 1 && !isTRUE(table$many_weights)) {
    refuse_columns(
      table$label, " has effects for several traits or ancestries: ",
      first_few(table$names[found], 12), ". Choose one, as in ",
      columns_hint(parts$role[found[1]], table$names[found[1]]), "; its other columns follow."
    )
  }
  found
}

# The columns that carry the trait's name take the place of the plain ones.
roles_of_trait <- function(roles, names, column, dialect) {
  parts <- split_trait(names[column])
  if (is.na(parts$role) || column %in% unlist(roles)) {
    return(roles)
  }
  keys <- column_key(names)
  bare <- sub(paste0("^", parts$trait, "|", parts$trait, "$"), "", keys)
  own <- assign_roles(replace(bare, bare == keys, ""), dialect)
  own <- own[!names(own) %in% c("id", "chr", "pos")]
  # A plain SE or p-value belongs to the plain effect, if there is one.
  if (any(c("beta", "odds_ratio") %in% names(roles))) {
    roles[c(effect_roles, error_roles)] <- NULL
  }
  roles[names(own)] <- own
  roles
}
