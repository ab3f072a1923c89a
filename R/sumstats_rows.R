# The rules that leave rows of summary statistics out.

drop_other_tests <- function(fields) {
  if (!fields$has("test")) {
    return(invisible())
  }
  tests <- fields$raw("test")
  kinds <- as_text(distinct_values(tests))
  # RVTESTS names a variant's own row by its position.
  is_additive <- function(x) {
    matches("^(add|additive|add-(wgr|condtl|firth|spa|log|lr|cox).*|\\w+:[0-9]+)$", x) &
      !matches("-(int|skat|acat)", x)
  }
  if (any(is_additive(kinds))) {
    fields$drop(which_values(tests, function(x) !is_additive(x) & !is.na(x)), "covariate")
  } else if (any(matches("^(dom|rec|het|hom|geno|add.)", kinds))) {
    abort(
      fields$label, " has no additive test: its column ", fields$name("test"), " holds ",
      first_few(kinds), ". Weights need the effect of each copy of an allele."
    )
  }
}

failure_tests <- list(
  error = function(x) !is.na(x) & !is_unfinished(x),
  extra = function(x) matches("TEST_FAIL", x),
  converged = function(x) matches("^(0|false|no)$", x)
)

drop_failed_fits <- function(fields) {
  for (role in Filter(fields$has, names(failure_tests))) {
    fields$drop(which_values(fields$raw(role), failure_tests[[role]]), "failed_fit")
  }
  rows <- if (fields$has("error")) which_values(fields$raw("error"), is_unfinished)
  if (length(rows) > 0) fields$drop(rows[!has_sound_test(rows, fields)], "failed_fit")
}

# PLINK 2 says this of fits that miss its test of convergence by rounding alone, which can be a
# fifth of them. They stay if they have an estimate that agrees with its p-value.
is_unfinished <- function(x) matches("^UNFINISHED$", x)

has_sound_test <- function(rows, fields) {
  get <- function(role) {
    if (fields$has(role)) as_number(fields$raw(role)[rows], fields$decimal) else NA_real_
  }
  log_of <- function(role) suppressWarnings(log(get(role)))
  z <- abs(if (fields$has("beta")) get("beta") else log_of("odds_ratio")) / get("se")
  stated <- z_of_log_p(log_of("p"))
  is.finite(z) & !(is.finite(stated) & abs(z - stated) > 0.5)
}

refuse_several_traits <- function(fields) {
  traits <- if (fields$has("trait")) setdiff(as_text(distinct_values(fields$raw("trait"))), NA)
  if (length(traits) > 1) {
    refuse_columns(
      fields$label, " has rows for several traits: ", first_few(traits), ". Keep the rows of one, ",
      "or pass `columns = c(trait = NA)` to read them all as one."
    )
  }
}

drop_bad_alleles <- function(out, fields) {
  if (is.null(out$effect_allele) || (!fields$from_file && all_missing(out$effect_allele))) {
    return(invisible())
  }
  fields$drop(which_na(out$effect_allele), "missing_allele")
  fields$drop(which_values(out$effect_allele, function(x) matches(",", x)), "multiallelic")
  fields$drop(which(out$effect_allele == out$other_allele), "same_alleles")
}

drop_bad_effects <- function(out, fields) {
  fields$drop(which_na(out$beta), "missing_effect")
  fields$drop(which_na(out$se), "missing_se")
  fields$drop(which_infinite(out$beta), "impossible_value")
  fields$drop(which_not_positive(out$se), "impossible_value")
  if (!is.null(out$log_p)) {
    # A code such as 99999 in place of an effect, or a mistyped SE, is belied by the p-value.
    z <- out$beta / out$se
    rows <- setdiff(which_outside(z, -10, 10), out$p_limit$rows)
    z <- abs(z[rows])
    log_p <- out$log_p[rows]
    belied <- (z > 1e4 & log_p > -600) | (z > 10 + 2 * z_of_log_p(log_p) & log_p > log(1e-7))
    fields$drop(rows[which(belied)], "impossible_value")
  }
}

# Of rows that repeat a variant and its estimate, the first stays. Where one ID has estimates that
# differ, the most precise stays, or none if they tie: a choice would depend on the rows' order.
drop_duplicates <- function(out, fields) {
  rows <- setdiff(repeated_sites(out, fields$rows), dropped_rows(fields)$row)
  if (length(rows) < 2) {
    return(invisible())
  }
  part <- function(name) out[[name]][rows] %||% rep(NA, length(rows))
  id <- part("id")
  effect <- part("effect_allele")
  other <- part("other_allele")
  # A/AT and AT/A are an insertion and a deletion, so only single letters can be swapped.
  single <- nchar(effect, "bytes") == 1 & nchar(other, "bytes") == 1
  swap <- (single & match(effect, c(effect, other)) > match(other, c(effect, other))) %in% TRUE
  placed <- (part("pos") > 0) %in% TRUE
  site <- group_numbers(list(
    part("chr"), part("pos"), replace(id, placed, NA),
    ifelse(swap, other, effect), ifelse(swap, effect, other)
  ))
  repeated <- duplicated(group_numbers(list(site, part("beta") * (1 - 2 * swap), part("se"))))
  variant <- group_numbers(list(site, id))
  conflicting <- variant %in% variant[!repeated][duplicated(variant[!repeated])]
  known <- placed | !is.na(id)
  if (sum(conflicting & known) > max(10, 0.5 * fields$rows)) {
    abort(
      fields$label, " has several different estimates for most variants, as in data rows ",
      first_few(rows[variant == variant[conflicting & known][1]]), ". Keep one trait and one test."
    )
  }
  precise <- rank_within(variant, part("se")) == 1
  rivals <- variant[precise & !repeated]
  beaten <- !precise | variant %in% rivals[duplicated(rivals)]
  fields$drop(rows[conflicting & beaten & known], "conflicting_duplicate")
  fields$drop(rows[repeated & known], "duplicate")
}

# 1 for the least `x` of each group, and for those that tie with it.
rank_within <- function(group, x) {
  rank <- group_numbers(list(group, x))
  sorted <- order(rank)
  rank - rank[sorted][match(group, group[sorted])] + 1L
}

group_numbers <- function(columns) data.table::frankv(columns, ties.method = "dense")

# The rows that may share a variant with another: by position, or by ID where there is none.
repeated_sites <- function(out, rows) {
  twins <- function(keys) {
    group <- group_numbers(keys)
    which(tabulate(group)[group] > 1L)
  }
  unplaced <- if (is.null(out$pos)) seq_len(rows) else which_na(out$pos)
  chr <- if (!is.null(out$chr)) list(match_values(out$chr, distinct_values(out$chr)))
  placed <- if (length(unplaced) < rows) twins(c(chr, list(out$pos)))
  ids <- if (length(unplaced) > 0) out$id[unplaced]
  named <- if (length(ids) > 0) unplaced[!is.na(ids) & ids %in% ids[duplicated(ids)]]
  sort(c(placed[!is.na(out$pos[placed])], named))
}
