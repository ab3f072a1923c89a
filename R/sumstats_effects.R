# Brings effects, standard errors and sample sizes to one scale. `out` gathers the columns, and
# `out$notes` what the message should say about them.

add_note <- function(out, ...) out$notes <- c(out$notes, paste0(...))

read_log_p <- function(fields, layout) {
  if (fields$has("log_p")) {
    log_p <- fields$number("log_p", unreadable = "ignore")
    # Others use this name for -log10 p.
    if (length(which_outside(log_p, -Inf, 0)) > 0.5 * fields$rows) -log(10) * log_p else log_p
  } else if (fields$has("log10_p") && !fields$has("p")) {
    -log(10) * abs(fields$number("log10_p", unreadable = "ignore"))
  } else if (fields$has("p")) {
    log_of_p(fields, layout)
  }
}

log_of_p <- function(fields, layout) {
  p <- fields$number("p", unreadable = "ignore")
  if (identical(layout$dialect$name, "Pan-UKB") && length(which_outside(p, -Inf, 0)) == 0) {
    return(p)
  }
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

# |z| for a two-sided p-value. Before R 4.3, qnorm() is rough in the far tail.
z_of_log_p <- function(log_p) {
  z <- stats::qnorm(log_p - log(2), lower.tail = FALSE, log.p = TRUE)
  far <- which_outside(z, -Inf, 25)
  far <- far[is.finite(z[far])]
  tail <- log_p[far] - log(2)
  for (step in 1:3) {
    z[far] <- z[far] + (stats::pnorm(-z[far], log.p = TRUE) - tail) / (z[far] + 1 / z[far])
  }
  z
}

effective_n <- function(cases, controls) 4 / (1 / cases + 1 / controls)

# Gives the share of cases too, where it is known.
read_sample_sizes <- function(out, fields, table, n) {
  if (!is.null(n)) {
    out$n <- rep(if (length(n) == 2) effective_n(n[[1]], n[[2]]) else as.double(n), fields$rows)
    return(if (length(n) == 2) n[["cases"]] / sum(n))
  }
  size <- function(role) if (fields$has(role)) fields$bounded(role, 0, 1e10)
  total <- size("n")
  groups <- counted_groups(total, size("n_cases"), size("n_controls")) %||%
    stated_groups(total, stated_counts(table), fields$rows)
  effective <- size("n_effective") %||%
    if (fields$has("n_effective_half")) 2 * size("n_effective_half")
  out$n <- fill_missing(effective, groups$n)
  if (all_missing(out$n %||% NA)) out$n <- total
  zeros <- if (!is.null(out$n)) which_outside(out$n, .Machine$double.xmin, Inf)
  if (length(zeros) > 0) out$n[zeros] <- NA
  groups$share
}

counted_groups <- function(total, cases, controls) {
  controls <- controls %||% pmax(total - cases, 0)
  if (any(cases > 0 & controls > 0, na.rm = TRUE)) {
    list(n = effective_n(cases, controls), share = cases / (cases + controls))
  }
}

stated_groups <- function(total, counts, rows) {
  if (!is.null(counts)) {
    share <- counts[1] / sum(counts)
    list(n = 4 * share * (1 - share) * fill_missing(total, rep(sum(counts), rows)), share = share)
  }
}

# Cases and controls, from the column names of PGC files or the header of a GWAS-VCF.
stated_counts <- function(table) {
  find <- function(pattern, text) {
    as.double(sub(pattern, "\\1", grep(pattern, text, TRUE, value = TRUE), TRUE))
  }
  samples <- grep("^##SAMPLE=", table$comments, value = TRUE)
  if (length(samples) > 1) {
    ids <- sub("^##SAMPLE=<ID=([^,>]*).*", "\\1", samples)
    samples <- samples[paste0("ES_", ids) %in% table$effect_name]
  }
  counts <- c(
    find("^FRQ.A[_ .-]([0-9]+)$", table$names), find("^FRQ.U[_ .-]([0-9]+)$", table$names),
    find(".*TotalCases=([0-9]+).*", samples), find(".*TotalControls=([0-9]+).*", samples)
  )
  if (length(counts) == 2 && all(counts > 0)) counts
}

read_effects <- function(out, fields, layout) {
  filled <- function(x) if (!all_missing(x)) x
  beta <- if (fields$has("beta")) filled(fields$number("beta"))
  se <- if (fields$has("se")) fields$number("se")
  logs <- function() if (fields$has("odds_ratio")) filled(log(fields$bounded("odds_ratio", 0, Inf)))
  if (!is.null(beta)) {
    add_note(out, "effect: ", fields$name("beta"))
    if (!"beta" %in% layout$chosen) refuse_ratios_as_beta(fields, beta, se, out$log_p)
    beta <- fill_missing(beta, logs())
  } else if (!is.null(beta <- logs())) {
    add_note(out, "effect: log of ", fields$name("odds_ratio"))
    se <- se_on_log_scale(out, fields, beta, se)
  } else if (fields$has("z")) {
    return(effects_from_z(out, fields, filled(se)))
  }
  out$beta <- beta %||% rep(NA_real_, fields$rows)
  out$se <- complete_se(out, fields, se)
}

# How far the |z| of `beta` and `se` typically is from that of the table's own p-value.
z_mismatch <- function(beta, se, log_p) {
  rows <- evenly(which(is.finite(beta / se) & is.finite(log_p) & log_p < log(0.5)), 10000)
  stats::median(abs(log(abs(beta[rows] / se[rows]) / z_of_log_p(log_p[rows]))))
}

refuse_ratios_as_beta <- function(fields, beta, se, log_p) {
  if (!all_positive(beta)) {
    return(invisible())
  }
  # The table's own p-values, where it has them, say more than the spread of the values.
  mismatch <- function(x) if (is.null(se) || is.null(log_p)) NA else z_mismatch(x, se, log_p)
  fits_as_given <- isTRUE(mismatch(beta) < 0.1)
  if (!fits_as_given && (looks_like_ratios(beta) || isTRUE(mismatch(log(abs(beta))) < 0.1))) {
    refuse_ratios(fields, fields$name("beta"), "beta")
  }
}

refuse_ratios <- function(fields, name, role) {
  abort(
    fields$label, " seems to have odds ratios in its column ", name, ": the values are positive ",
    "and centred on 1. Pass ", columns_hint("odds_ratio", name), " to take their logs, or ",
    columns_hint(role, name), " to use them as they are."
  )
}

# An SE beside a ratio is that of its log, unless the p-values show it to be the ratio's own.
se_on_log_scale <- function(out, fields, logs, se) {
  if (is.null(se) || is.null(out$log_p)) {
    return(se)
  }
  rows <- evenly(which_outside(logs, -0.05, 0.05), 10000)
  mismatch <- function(scale) z_mismatch(logs[rows], se[rows] / scale, out$log_p[rows])
  if (length(rows) < 5 || !isTRUE(mismatch(exp(logs[rows])) < mismatch(1) / 3)) {
    return(se)
  }
  out$se_note <- paste(fields$name("se"), "over the ratio")
  se / exp(logs)
}

# Each way to a standard error, best first, with the roles that it needs.
se_sources <- list(
  list(roles = "root_information", se = function(out, fields) {
    1 / fields$number("root_information")
  }),
  list(roles = c("ci_lower", "ci_upper"), se = function(out, fields) {
    lower <- fields$number("ci_lower")
    upper <- fields$number("ci_upper")
    inside <- function(x) sum(x >= lower & x <= upper, na.rm = TRUE)
    of_ratio <- inside(exp(out$beta)) > inside(out$beta)
    width <- if (of_ratio) suppressWarnings(log(upper / lower)) else upper - lower
    abs(width) / (2 * stats::qnorm(0.975))
  }),
  list(roles = "z", se = function(out, fields) abs(out$beta / fields$number("z"))),
  list(roles = "chisq", se = function(out, fields) {
    abs(out$beta) / sqrt(fields$bounded("chisq", 0, Inf))
  }),
  list(roles = "p", se = function(out, fields) abs(out$beta) / z_of_log_p(out$log_p)),
  list(roles = "log10_p", se = function(out, fields) abs(out$beta) / z_of_log_p(out$log_p)),
  list(roles = "ratio_se", se = function(out, fields) fields$number("ratio_se") / exp(out$beta))
)

complete_se <- function(out, fields, se) {
  sources <- Filter(function(source) all(fields$has(source$roles)), se_sources)
  if (is.null(se) && length(sources) == 0) {
    abort(
      fields$label, " has no standard error, and no interval, z or p-value to derive one from. ",
      "Name the column with ", columns_hint("se", "..."), ". If it holds finished weights, use ",
      "read_scorefile()."
    )
  }
  if (!is.null(se)) out$se_note <- out$se_note %||% fields$name("se")
  no_effect <- which_na(out$beta)
  gaps <- function() count_gaps(se, no_effect, fields$rows)
  for (source in sources) {
    before <- gaps()
    if (before == 0) break
    derived <- source$se(out, fields)
    derived[c(which_not_positive(derived), which_na(derived), no_effect)] <- NA
    se <- fill_missing(se, derived)
    if (before - gaps() > 0.5 * fields$rows || is.null(out$se_note)) {
      out$se_note <- paste("from", paste(vapply(source$roles, fields$name, ""), collapse = " and "))
    }
  }
  if (!is.null(out$se_note)) add_note(out, "SE: ", out$se_note)
  se %||% rep(NA_real_, fields$rows)
}

count_gaps <- function(x, ignored, rows) {
  if (is.null(x)) rows - length(ignored) else sum(!which_na(x) %in% ignored)
}

effects_from_z <- function(out, fields, se) {
  z <- fields$number("z")
  if (!is.null(se)) {
    add_note(out, "effect: ", fields$name("z"), " times ", fields$name("se"))
  } else {
    if (all(is.na(out$n))) {
      abort(fields$label, " has z values but no effects, so it needs the sample size. Pass `n =`.")
    }
    add_note(out, "effect: from ", fields$name("z"), " and the sample size")
    freq <- fill_missing(out$freq, out$maf) %||% rep(NA_real_, fields$rows)
    per_sd <- is.na(freq)
    se <- 1 / sqrt((out$n + z^2) * replace(heterozygosity(freq), per_sd, 1))
    if (any(per_sd)) out$per_sd <- per_sd
  }
  out$beta <- z * se
  out$se <- se
}
