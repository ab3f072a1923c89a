# Brings effects and standard errors to one scale, and holds the columns against one another. `out`
# gathers the columns, and `out$notes` what the message should say about them.

add_note <- function(out, ...) out$notes <- c(out$notes, paste0(...))

read_effects <- function(out, fields, layout, reconcile) {
  for (role in Filter(fields$has, c("beta", "odds_ratio"))) {
    values <- fields$number(role)
    if (!all_missing(values)) {
      out$beta <- effects_of(values, role, out, fields, layout)
      return(read_errors(out, fields, reconcile))
    }
  }
  if (fields$has("z") || has_signed_p(fields$has)) {
    return(effects_from_z(out, fields))
  }
  out$beta <- out$se <- rep(NA_real_, fields$rows)
}

has_signed_p <- function(has) has("direction") && any(has(p_roles))

effects_of <- function(values, role, out, fields, layout) {
  name <- fields$name(role)
  scale <- named <- if (role == "beta") "effect" else "ratio"
  if (!role %in% layout$chosen) {
    log_p <- exact_log_p(out)[fields$sampled]
    scale <- settle_scale(values, named, fields, name, "beta", log_p)
  }
  out$effect_role <- role
  out$of_ratio <- scale == "ratio"
  add_note(
    out, "effect: ", if (out$of_ratio) "log of ", name,
    if (scale != named) paste0(", which the other columns show to hold ", scale, "s")
  )
  if (out$of_ratio) values <- log(fields$bounded(role, 0, Inf, values))
  signed <- c("odds_ratio", "z", "direction", if (has_interval(fields)) "ci_lower")
  refuse_opposite_signs(values, fields, name, setdiff(signed, role))
  if (role == "beta" && fields$has("odds_ratio") && anyNA(values)) {
    logs <- suppressWarnings(log(fields$number("odds_ratio")))
    gap <- gap_between(values[fields$sampled], logs[fields$sampled])
    if (!isTRUE(gap$size > 0.3)) values <- fill_missing(values, logs)
  }
  values
}

read_errors <- function(out, fields, reconcile) {
  sources <- error_sources(fields)
  if (length(sources) == 0) {
    refuse_columns(
      fields$label, " has no standard error, and no interval, z or p-value to derive one from. ",
      "Name the column with ", columns_hint("se", "..."), ". If it holds finished weights, use ",
      "read_scorefile()."
    )
  }
  if (out$of_ratio) sources <- scale_ratio_errors(sources, out, fields)
  if (reconcile) sources <- sound_sources(sources, out, fields)
  unproven <- reconcile && !out$of_ratio && !isTRUE(out$se_borne_out)
  if (unproven && all(fields$has(c("beta", "odds_ratio")))) refuse_unlike_ratios(out$beta, fields)
  if (has_rounded_errors(out, fields)) sources <- sources[order(names(sources) == "se")]
  fill_errors(out, sources, fields)
  if (reconcile) pass_over_one_sided(out, fields)
  recover_errors(out)
}

# Where rounding has made many SEs 0, it has left the others one digit.
has_rounded_errors <- function(out, fields) {
  se <- fields$peek("se")[which(out$beta[fields$sampled] != 0)]
  sum(se == 0, na.rm = TRUE) > max(least_witnesses, 0.05 * length(se))
}

# Each row takes its SE from the best source that has one. A stated 0 is the work of rounding.
fill_errors <- function(out, sources, fields) {
  no_effect <- which_na(out$beta)
  se <- zeros <- NULL
  main <- names(sources)[1]
  gaps <- function() if (is.null(se)) fields$rows else length(setdiff(which_na(se), no_effect))
  for (kind in names(sources)) {
    before <- gaps()
    if (before == 0 && !is.null(se)) break
    derived <- sources[[kind]]$se(out$beta, fields$number, exact_log_p(out))
    unusable <- which_not_positive(derived)
    if (kind == "se") {
      unusable <- zeros <- unusable[derived[unusable] == 0]
    } else {
      unusable <- c(unusable, which_na(derived), no_effect)
    }
    derived <- replace_rows(derived, unusable, NA)
    se <- fill_missing(se, derived)
    if (before - gaps() > 0.5 * fields$rows) main <- kind
  }
  add_note(
    out, "SE: ", if (main != "se") "from ", source_name(sources[[main]], fields),
    sources[[main]]$note
  )
  out$se <- replace_rows(se, zeros[is.na(se[zeros])], 0)
}

# Genomic control is often applied to the p-values alone, and moves z by up to this factor.
most_disagreement <- 1.8

# The sources that agree. Where some do not, the best one that another bears out wins. Two tests
# count as one against a stated SE, since each was probably computed from the other.
sound_sources <- function(sources, out, fields) {
  log_p <- exact_log_p(out)[fields$sampled]
  errors <- sampled_errors(sources, out$beta[fields$sampled], fields, log_p)
  filled <- names(Filter(function(se) any(!is.na(se)), errors))
  agreement <- function(kind) {
    vapply(errors[setdiff(filled, kind)], function(se) {
      gap <- gap_between(errors[[kind]], se)
      if (gap$rows >= least_witnesses) gap$size < log(most_disagreement) else NA
    }, NA)
  }
  if (length(filled) < 2) {
    return(sources)
  }
  best <- filled[1]
  if (any(!agreement(best), na.rm = TRUE)) {
    stated <- filled[!is_test(filled)]
    borne_out <- function(kind) any(agreement(kind), na.rm = TRUE)
    best <- Find(borne_out, if (length(stated) > 0) stated else filled)
    if (is.null(best)) {
      rivals <- c(filled[1], names(which(!agreement(filled[1])))[1])
      refuse_errors(sources[rivals], do.call(gap_between, unname(errors[rivals])), fields)
    }
  }
  out$se_borne_out <- any(agreement(best), na.rm = TRUE)
  wrong <- names(which(!agreement(best)))
  for (source in sources[wrong]) {
    add_note(out, source_name(source, fields), " passed over, as the other columns contradict it")
  }
  if ("p" %in% wrong) out$log_p <- out$p_limit <- NULL
  sources[setdiff(names(sources), wrong)]
}

refuse_errors <- function(rivals, gap, fields) {
  names <- vapply(rivals, source_name, "", fields)
  without <- function(source) paste0("`columns = c(", source$roles[1], " = NA)`")
  refuse_columns(
    fields$label, " contradicts itself: the standard errors from ", names[1],
    if (abs(log(gap$ratio)) > gap$size / 2) {
      paste(" are", format_number(gap$ratio, 2), "times those that follow from ")
    } else {
      " have little to do with those that follow from "
    },
    names[2], ". Pass over the wrong one with ", without(rivals[[1]]), " or ", without(rivals[[2]]),
    ", or name the right effect and SE."
  )
}

# Beside a ratio, "SE" should be that of its log and "OR_se" its own. Either may be the other.
scale_ratio_errors <- function(sources, out, fields) {
  beta <- out$beta[fields$sampled]
  errors <- sampled_errors(sources, beta, fields, exact_log_p(out)[fields$sampled])
  witnesses <- errors[setdiff(names(errors), c("se", "ratio_se"))]
  witness <- do.call(first_known, unname(witnesses))
  telling <- which(abs(beta) > 0.05)
  turned <- function(source, power, note) {
    se <- source$se
    source$se <- function(beta, get, log_p) se(beta, get, log_p) * exp(power * beta)
    c(source, note = note)
  }
  for (kind in intersect(c("se", "ratio_se"), if (!is.null(witness)) names(sources))) {
    power <- if (kind == "se") -1 else 1
    usual <- gap_between(errors[[kind]][telling], witness[telling])
    other <- gap_between((errors[[kind]] * exp(power * beta))[telling], witness[telling])
    if (other$rows >= least_witnesses && other$size < usual$size / 3) {
      note <- if (kind == "se") " over the ratio" else ", which is that of the log"
      sources[[kind]] <- turned(sources[[kind]], power, note)
    }
  }
  sources
}

# A p-value at its limit gives no SE. But SE^2 n 2f(1 - f) is the same for all variants, and where
# the table shows that it is, the other rows give it.
recover_errors <- function(out) {
  open <- which(is.na(out$se[out$p_limit$rows]) & !is.na(out$beta[out$p_limit$rows]))
  if (length(open) == 0) {
    return(invisible())
  }
  rows <- out$p_limit$rows[open]
  expected <- expected_errors(out, rows)
  if (is.null(expected) || expected$span > 1.3) {
    return(invisible())
  }
  se <- expected$se
  se <- pmin(replace(se, se == Inf, NA), abs(out$beta[rows]) / z_of_log_p(out$p_limit$log_p[open]))
  out$se[rows] <- se
  add_note(out, count_of(sum(!is.na(se)), "SE"), " from the other rows', as p is at its limit")
}

# The `se` that the other rows lead one to expect at `rows`, and the `span` from a low to a high
# one, as a ratio. NULL if the other rows are too few.
expected_errors <- function(out, rows) {
  known <- evenly(which(abs(out$beta / out$se) > 1 & out$se > 0), 10000)
  freq <- fill_missing(out$freq, out$maf)
  factors <- list(out$n, if (!is.null(freq)) heterozygosity(freq))
  factors <- Filter(function(x) !all_missing(x %||% NA), factors)
  spread <- function(at) 1 / sqrt(Reduce(`*`, lapply(factors, `[`, at), rep(1, length(at))))
  logs <- log(out$se[known] / spread(known))
  logs <- logs[is.finite(logs)]
  if (length(logs) >= 10) {
    span <- exp(diff(stats::quantile(logs, c(0.1, 0.9), names = FALSE)))
    list(se = exp(stats::median(logs)) * spread(rows), span = span)
  }
}

effects_from_z <- function(out, fields) {
  if (fields$has("z")) {
    z <- fields$number("z")
    name <- fields$name("z")
    check_z(z, out, fields)
    out$overflowed <- which_infinite(z)
  } else {
    z <- as_sign(fields$raw("direction")) * z_of_log_p(exact_log_p(out))
    name <- paste(fields$name("direction"), "and", fields$name(Find(fields$has, p_roles)))
  }
  se <- if (fields$has("se")) fields$number("se")
  if (!all_missing(se %||% NA)) {
    add_note(out, "effect: ", name, " times ", fields$name("se"))
  } else {
    if (all(is.na(out$n))) {
      refuse_columns(
        fields$label, " has z values but no effects, so it needs the sample size. Pass `n =`."
      )
    }
    add_note(out, "effect: from ", name, " and the sample size")
    freq <- fill_missing(out$freq, out$maf) %||% rep(NA_real_, fields$rows)
    per_sd <- is.na(freq)
    se <- 1 / sqrt((out$n + z^2) * replace(heterozygosity(freq), per_sd, 1))
    if (any(per_sd)) out$per_sd <- per_sd
  }
  out$beta <- z * se
  out$se <- se
}

# With no effect beside it, z must agree with the p-values and the directions.
check_z <- function(z, out, fields) {
  refuse_opposite_signs(z, fields, fields$name("z"), "direction")
  sources <- error_sources(fields)
  sources <- sources[intersect(c("z", "p"), names(sources))]
  errors <- sampled_errors(sources, z[fields$sampled], fields, exact_log_p(out)[fields$sampled])
  gap <- gap_between(errors$z, errors$p)
  if (gap$rows >= least_witnesses && gap$size > log(most_disagreement)) {
    refuse_errors(sources, gap, fields)
  }
}
