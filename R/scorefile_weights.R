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

# What LDAK, GCTB, SBayesRC, bigsnpr and others write beside their weights, as keys.
not_weight_keys <- paste(collapse = "|", c(
  "", "x", "v1", "index", "row(id|nr|num|number)?", "numid(ss)?", "flip", "rev", "cm", "block",
  "window", "group(id)?", "ld(sc|score)?", "cent(re|er)", "mean", "sampling\\d+", "jackknife\\d*",
  "pip", "pep", "pi\\d+", "post(erior)?(p|prob|probability)(est|auto)?", "prob(ability)?", "psi",
  "betalast", "lastsampleeff", "varexplained", "gelmanrubinr", "isduplicated", "(beta)?(sd|var)",
  "(af|eaf|maf|frq|freq|pos|bp)(ukbb?|ref|val|ss|1kg|1000g|eur|eas|afr|sas|amr)",
  "sd(ss|val|ldref)", "r2|ldr|cadd(phred)?|(gene|tss)?dist(ance)?|year|rank|pmid|pubmedid"
))

# The names under which LDpred2 and its like put their weights beside the GWAS's beta.
fitted_keys <- paste(
  sep = "|",
  "^(final|best)?(beta|weight|effect)s?(auto|inf|grid|shrunk|post|posterior|adj|adjusted)\\d*$",
  "^(final|best|post|posterior|shrunk|adj|adjusted)(beta|weight|effect)",
  "ldpred|lassosum|prscs|sbayes|megaprs|^bj$"
)

find_weights <- function(table, layout) {
  roles <- layout$roles
  if (any(c("weight", "odds_ratio") %in% layout$chosen, all(dosage_roles %in% names(roles)))) {
    return(roles[["weight"]])
  }
  known <- grepl(paste0("^(", not_weight_keys, ")$"), layout$keys, perl = TRUE)
  spare <- setdiff(which(!known), unlist(roles))
  spare <- Filter(function(j) is_numeric_sample(table$sample[[j]]), spare)
  found <- weights_among(spare, layout)
  if (length(found) == 0 && !"odds_ratio" %in% names(roles)) {
    refuse_columns(
      table$label, " has no column that is known as a weight. It has: ",
      first_few(table$names, 60), ". Name it with ", columns_hint("weight", "..."), "."
    )
  }
  if (length(found) > 0) found
}

# The `spare` columns hold numbers and have no role. All are scores in PLINK's and LDAK's layouts.
# In any other, those that are named like the weight are, or all if none is known.
weights_among <- function(spare, layout) {
  has <- function(roles) any(roles %in% names(layout$roles))
  keys <- layout$keys
  named <- c(layout$roles[["weight"]], layout$roles[["beta"]])
  is_gwas <- has(c("z", "p", "se", "n_effective"))
  fitted <- spare[grepl(fitted_keys, keys[spare], perl = TRUE)]
  plink <- setequal(c(1, 2, named, spare), seq_along(keys))
  if (all(length(fitted) > 0, !has("weight"), any(is_gwas, "beta" %in% keys))) {
    fitted
  } else if (all(length(spare) > 0, plink | is_ldak(layout), spare > 2, keys != "effectweight")) {
    sort(c(named, spare))
  } else if (length(named) > 0) {
    c(named[1], spare[startsWith(keys[spare], keys[named[1]]) & !is_gwas])
  } else if (!any(is_gwas, has("odds_ratio"))) {
    spare
  }
}

is_ldak <- function(layout) identical(layout$dialect$name, "LDAK")

read_weights <- function(out, fields, layout, table, k) {
  weight <- if (fields$has("weight")) fields$number("weight", k, unreadable = "stop")
  if (!is.null(weight) && !all_missing(weight)) {
    name <- fields$name("weight", k)
    as_given <- "weight" %in% layout$chosen
    scale <- if (as_given) "effect" else weight_scale(weight, fields, table, name)
    out$notes <- paste0("weight: ", if (scale == "ratio") "log of ", name)
    if (scale == "ratio") weight <- suppressWarnings(log(weight))
    if (fields$count("weight") == 1 && !as_given) {
      refuse_opposite_signs(weight, fields, name, "odds_ratio")
    }
  }
  if (fields$has("odds_ratio") && fields$count("weight") < 2) {
    weight <- fill_missing(weight, weights_from_ratios(out, fields, layout))
  }
  if (all(fields$has(dosage_roles))) weight <- read_dosage_weights(out, fields, weight)
  out$weight <- weight
}

weights_from_ratios <- function(out, fields, layout) {
  values <- fields$number("odds_ratio", unreadable = "stop")
  name <- fields$name("odds_ratio")
  of_ratio <- "odds_ratio" %in% layout$chosen ||
    settle_scale(values, "ratio", fields, name, "weight") == "ratio"
  out$notes <- out$notes %||% paste0("weight: ", if (of_ratio) "log of ", name)
  if (of_ratio) log(fields$bounded("odds_ratio", 0, Inf, values)) else values
}

# Some Catalog files have the ratio itself as effect_weight, and say so in weight_type. Others say
# the same of its log, so the values have to agree.
weight_scale <- function(weight, fields, table, name) {
  type <- header_value(table$comments, "weight_type")
  if (is.na(type) && fields$has("weight_type")) type <- fields$text("weight_type")[1]
  if (matches("log|ln|beta", type)) {
    return("effect")
  }
  says_ratio <- matches("^(OR|HR)($|\\W)|(odds|hazard).?ratio", type) &&
    stats::median(weight, na.rm = TRUE) >= 2 / 3
  settle_scale(weight, "effect", fields, name, "weight", stated = if (says_ratio) "ratio")
}

# The Catalog's combined files name each weight's kind.
read_effect_types <- function(out, fields) {
  is_model <- fields$has("test") && column_key(fields$name("test")) == "model"
  role <- if (fields$has("effect_type")) "effect_type" else if (is_model) "test"
  if (is.null(role)) {
    return(drop_other_tests(fields))
  }
  types <- fields$text(role)
  kinds <- c(is_dominant = "^(is_)?dom", is_recessive = "^(is_)?rec")
  for (flag in names(kinds)) {
    rows <- which_values(types, function(x) matches(kinds[[flag]], x))
    if (length(rows) > 0) out[[flag]] <- replace(out[[flag]] %||% logical(fields$rows), rows, TRUE)
  }
  other <- which_values(types, function(x) !is.na(x) & !matches(effect_type_words, x))
  if (role == "effect_type" && length(other) > 0) {
    refuse_columns(
      fields$label, " has '", valid_text(types[other[1]]), "' in its column ", fields$name(role),
      ", in data row ", other[1], ". A weight can be additive, dominant or recessive. Mend it, or ",
      "pass `columns = c(effect_type = NA)` to take all as additive."
    )
  }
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
