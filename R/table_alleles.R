# Settles which column of a layout is the effect allele, and which is the other.

# Each effect allele, in the order of its claim, with the roles that its other allele may have.
allele_partners <- list(
  effect_allele = c("other_allele", "a2", "a0"), a1 = c("other_allele", "a0", "a2"),
  allele_b = "allele_a", alt = c("other_allele", "ref"), minor = "major",
  a2 = "a1", a0 = "a1", allele_a = "allele_b", ref = c("other_allele", "alt"), major = "minor",
  other_allele = "effect_allele", allele = "other_allele", risk = "other_allele"
)

choose_alleles <- function(layout, table, chosen, columns) {
  roles <- layout$roles
  present <- intersect(names(allele_partners), names(roles))
  if (isTRUE(layout$packed$has_alleles) && !any(c("ref", "alt") %in% present)) {
    layout$alleles_in_id <- TRUE
  }
  role_of_column <- function(j) Find(function(role) j %in% roles[[role]], present)
  if ("effect_allele" %in% names(chosen)) {
    column <- chosen[["effect_allele"]]
    role <- if (is.na(column)) lower_case(columns[["effect_allele"]]) else role_of_column(column)
    choice <- list(role = role %||% "chosen", why = "as given")
    if (!is.na(column)) roles[[choice$role]] <- column
  } else {
    ruled_out <- if ("other_allele" %in% names(chosen)) role_of_column(chosen[["other_allele"]])
    choice <- guess_effect_allele(layout, table, setdiff(present, ruled_out), ruled_out)
  }
  if (!is.null(choice)) {
    partners <- allele_partners[[choice$role]] %||% "other_allele"
    # Beside a stated effect allele, A1 and A2 are just the pair, in either order.
    if (choice$role == "effect_allele" && "a1" %in% present) partners <- "other_allele"
    layout$other_role <- Find(function(role) role %in% present, partners)
  }
  if ("other_allele" %in% names(chosen) && !is.na(chosen[["other_allele"]])) {
    layout$other_role <- role_of_column(chosen[["other_allele"]]) %||% "chosen_other"
    roles[[layout$other_role]] <- chosen[["other_allele"]]
  }
  layout$effect_role <- choice$role
  layout$why <- choice$why
  layout$roles <- untie_roles(roles, choice$role, layout$other_role)
  layout
}

assumed_reason <- "by convention"

guess_effect_allele <- function(layout, table, present, ruled_out) {
  tied_to <- function(prefix) present[paste0(prefix, present) %in% names(layout$roles)]
  named_by_effect <- unique(c(tied_to("beta_"), tied_to("ratio_")))
  beside_other <- "other_allele" %in% present && !any(c("alt", "a1") %in% present)
  # The candidates of each rule, under the reason that the message gives. The first one there wins.
  rules <- list(
    "by its name" = c("effect_allele", if (!any(c("alt", "a1") %in% present)) "risk"),
    "as given" = unlist(allele_partners[ruled_out], use.names = FALSE),
    "named by the effect column" = if (length(named_by_effect) == 1) named_by_effect,
    dialect = layout$dialect$effect,
    "beside the other allele" = if (beside_other) "ref"
  )
  names(rules)[names(rules) == "dialect"] <- layout$dialect$name %||% ""
  rules <- lapply(rules, intersect, c(present, if (isTRUE(layout$alleles_in_id)) "alt"))
  rules <- rules[lengths(rules) > 0]
  if (length(rules) > 0) {
    return(list(role = rules[[1]][1], why = names(rules)[1]))
  }
  conventional <- intersect(c("a1", "allele_b", "alt", "minor", "allele"), present)[1]
  if (is.na(conventional)) {
    return(refuse_missing_allele(layout, table, present))
  }
  refuse_doubtful_allele(layout, table, conventional, present, tied_to("freq_"))
  list(role = conventional, why = assumed_reason)
}

# A data frame may hold estimates alone.
refuse_missing_allele <- function(layout, table, present) {
  if (!is.null(table$data) && length(present) == 0) {
    return(NULL)
  }
  if (isTRUE(layout$alleles_in_id)) {
    refuse_columns(
      table$label, " has alleles only inside its IDs. If effects are those of the second, pass ",
      columns_hint("effect_allele", "ALT"), ', and if of the first, "REF".'
    )
  }
  refuse_columns(
    table$label, " has no column that is known as an effect allele. It has: ",
    first_few(table$names, 60), ". Name it with ", columns_hint("effect_allele", "..."), "."
  )
}

refuse_doubtful_allele <- function(layout, table, role, present, with_frequency) {
  rival <- intersect(c("risk", allele_partners[[role]]), present)[1]
  if (is.na(rival) || role %in% with_frequency) {
    return(invisible())
  }
  munged <- identical(layout$keys[1:5], c("snp", "chr", "bp", "a1", "a2")) &&
    (!isTRUE(table$many_weights) || any(c("se", "p") %in% names(layout$roles)))
  if (munged || rival %in% c("risk", with_frequency)) {
    names <- table$names[c(layout$roles[[role]][1], layout$roles[[rival]][1])]
    contrary <- if (rival == "risk") "there is also" else "the frequency is that of"
    refuse_columns(
      table$label, " does not say which allele its effects belong to: ",
      if (munged) "MungeSumstats writes this header and means A2, and other tools mean A1",
      if (!munged) paste(names[1], "is usual, but", contrary, names[2]),
      ". Pass ", columns_hint("effect_allele", names[1]), " or ",
      columns_hint("effect_allele", names[2]), "."
    )
  }
}

# Gives plain roles to the columns that are named after an allele, such as FREQ_A1 and OR_A1.
untie_roles <- function(roles, effect, other) {
  tied <- function(prefix, role) unlist(roles[paste0(prefix, role)], use.names = FALSE)
  own <- c(effect, "effect_allele")
  untied <- list(
    beta = c(tied("beta_", own), roles[["beta"]], tied("beta_", names(allele_words))),
    odds_ratio = c(tied("ratio_", own), roles[["odds_ratio"]], tied("ratio_", names(allele_words))),
    freq = c(tied("freq_", own), roles[["freq"]]),
    freq_other = tied("freq_", c(other, "other_allele"))
  )
  roles[names(untied)] <- lapply(untied, unique)
  roles[lengths(roles) > 0]
}
