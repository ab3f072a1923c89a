# Whether a column holds effects or ratios. One rule serves GWAS and weights, in files and in data
# frames. The table's own tests settle it, even against the column's name. Without them the name
# stands, unless the values belie it: that is refused, since they do not show what is right.

# Fewer rows than this may agree, or disagree, by chance.
least_witnesses <- 3

# `x` is the column `name`, which is `named` an "effect" or a "ratio". Gives the one that it is.
# `role` is what `columns =` calls an effect, and `log_p` is for the fields' sampled rows. A scale
# that the file has `stated` elsewhere comes before the look of the values.
settle_scale <- function(x, named, fields, name, role, log_p = peek_log_p(fields), stated = NULL) {
  if (if (named == "effect") !all_positive(x) else looks_like_ratios(x)) {
    if (named == "effect") refuse_mixed_scales(x, fields, name, role)
    return(named)
  }
  other <- setdiff(c("effect", "ratio"), named)
  gaps <- scale_gaps(x[fields$sampled], fields, log_p, named)
  size <- vapply(gaps, function(gap) gap$size %||% NA_real_, 0)
  if (isTRUE(size[[named]] < 0.15)) {
    return(named)
  }
  overruled <- isTRUE(size[[other]] < 0.15) && !isTRUE(size[[named]] < 0.3)
  if (overruled && gaps[[other]]$rows >= least_witnesses) {
    return(other)
  }
  stated %||% scale_unless_belied(x, named, overruled, fields, name, role)
}

# The files of a table's chromosomes may come from different runs.
refuse_mixed_scales <- function(x, fields, name, role) {
  parts <- if (fields$has("chr")) split(x[fields$sampled], fields$raw("chr")[fields$sampled])
  odd <- names(Filter(function(x) length(x) >= 20 && looks_like_ratios(x), parts))
  if (length(odd) > 0) {
    refuse_columns(
      fields$label, " seems to mix logs and ratios in its column ", name, ": on chromosome ",
      odd[1], " the values are positive and centred on 1. Read those rows apart, or pass ",
      columns_hint(role, name), " to use them as they are."
    )
  }
}

scale_unless_belied <- function(x, named, doubted, fields, name, role) {
  belied <- doubted || if (named == "effect") looks_like_ratios(x) else looks_like_logs(x)
  if (!belied) {
    return(named)
  }
  other <- setdiff(c("effect", "ratio"), named)
  if (identical(scale_by_interval(x[fields$sampled], fields), other)) {
    return(other)
  }
  (if (named == "effect") refuse_ratios else refuse_logs)(fields$label, name, role)
}

# The scale on which `x` is the centre of its intervals, if it is far less so on the other.
scale_by_interval <- function(x, fields) {
  if (!has_interval(fields) || sum(is.finite(x)) < least_witnesses) {
    return(NULL)
  }
  off_centre <- function(beta) {
    interval <- interval_of(beta, fields$peek)
    stats::median(abs(beta - interval$centre) / interval$reach, na.rm = TRUE)
  }
  off <- c(effect = off_centre(x), ratio = if (all_positive(x)) off_centre(log(abs(x))) else Inf)
  if (isTRUE(min(off) < 0.15 && min(off) < max(off) / 3)) names(which.min(off))
}

peek_log_p <- function(fields) {
  fill_missing(suppressWarnings(log(fields$peek("p"))), -log(10) * abs(fields$peek("log10_p")))
}

# How far `x` is from the rest of the table, as an effect and as a ratio.
scale_gaps <- function(x, fields, log_p, named) {
  logs <- suppressWarnings(log(x))
  gap_as <- function(beta, of_ratio) {
    errors <- sampled_errors(error_sources(fields), beta, fields, log_p)
    stated <- errors[!is_test(names(errors))]
    if (of_ratio) stated <- c(stated, lapply(errors[names(errors) == "se"], `/`, x))
    gaps <- lapply(errors[is_test(names(errors))], function(test) lapply(stated, gap_between, test))
    gaps <- unlist(gaps, recursive = FALSE)
    if (named == "effect" && fields$has("odds_ratio")) {
      ratio_logs <- suppressWarnings(log(fields$peek("odds_ratio")))
      gaps <- c(gaps, list(gap_between(abs(beta), abs(ratio_logs))))
    }
    best <- which.min(vapply(gaps, `[[`, 0, "size"))
    if (length(best) > 0) gaps[[best]]
  }
  list(effect = gap_as(x, FALSE), ratio = gap_as(logs, TRUE))
}

# The typical `size` of the log of a / b, that ratio's median, and the `rows` that have both.
gap_between <- function(a, b) {
  logs <- suppressWarnings(log(a / b))
  logs <- logs[is.finite(logs)]
  list(size = stats::median(abs(logs)), ratio = exp(stats::median(logs)), rows = length(logs))
}

# The log likelihood ratio of two accounts of positive values, each at its best spread: their logs
# are normal around 0, or they are the sizes of effects that are. A 1 may be a plain count.
ratio_evidence <- function(x) {
  x <- sort(x[is.finite(x) & x > 0 & x != 1])
  outer <- length(x) %/% 10
  x <- x[seq_len(length(x) - 2 * outer) + outer]
  # Ratios too may all have been turned to the risk allele.
  sides <- if (all(x >= 1)) 1 else 2
  length(x) * (log(mean(x^2) / mean(log(x)^2)) / 2 - mean(log(x)) - log(sides))
}

# Whole numbers are points that someone chose.
looks_like_ratios <- function(x) {
  x <- evenly(x, 10000)
  x <- x[is.finite(x)]
  # The count settles most weights, and spares them the median.
  2 * sum(x > 0.5) >= length(x) && all_positive(x) &&
    all(length(setdiff(x, 1)) >= least_witnesses, any(x != round(x))) &&
    abs(log(stats::median(x))) < log(2) && isTRUE(ratio_evidence(x) > log(20))
}

looks_like_logs <- function(x) {
  x <- evenly(x, 10000)
  x <- x[is.finite(x)]
  isTRUE(mean(x < 0 & x != round(x)) > 0.01) ||
    isTRUE(stats::median(x) < 0.5 && ratio_evidence(x) < -log(20))
}

# A few values such as -9 may be codes.
all_positive <- function(x) isTRUE(mean(evenly(x, 10000) < 0, na.rm = TRUE) <= 0.01)

refuse_ratios <- function(label, name, role) {
  refuse_columns(
    label, " seems to have odds ratios in its column ", name, ": the values are positive and ",
    "centred on 1. Pass ", columns_hint("odds_ratio", name), " to take their logs, or ",
    columns_hint(role, name), " to use them as they are."
  )
}

refuse_logs <- function(label, name, role) {
  refuse_columns(
    label, " does not seem to have ratios in its column ", name, ": the values are negative or ",
    "gather around 0. Pass ", columns_hint(role, name), " if they are logs already, or ",
    columns_hint("odds_ratio", name), " to take their logs."
  )
}

# Columns that give each effect's direction must give the same one. One with no negative value may
# only be unsigned.
refuse_opposite_signs <- function(effects, fields, name, roles) {
  for (role in Filter(fields$has, roles)) {
    signs <- switch(role,
      odds_ratio = if (all_positive(fields$peek(role))) fields$peek(role) - 1 else NA,
      ci_lower = interval_signs(effects[fields$sampled], fields),
      direction = as_sign(fields$raw(role)[fields$sampled]),
      fields$peek(role)
    )
    agree <- sign(effects[fields$sampled]) * sign(signs)
    agree <- agree[which(agree != 0)]
    signed <- role %in% c("odds_ratio", "ci_lower") || any(signs < 0, na.rm = TRUE)
    if (signed && sum(agree < 0) >= 2 && mean(agree < 0) > 0.25) {
      refuse_columns(
        fields$label, " contradicts itself: ", name, " and ", fields$name(role), " point opposite ",
        "ways in ", format_percent(mean(agree < 0)), " of rows, so one of them is not that of the ",
        "effect allele. Name the right one with `columns =`, and pass NA for the other, as in ",
        "`columns = c(", role, " = NA)`."
      )
    }
  }
}

# Rounding may turn the sign of a centre that is near 0.
interval_signs <- function(beta, fields) {
  interval <- interval_of(beta, fields$peek)
  sign(interval$centre) * (abs(interval$centre) > interval$reach / 4)
}

# With no test to bear the effects out, they must be the logs of any ratios beside them.
refuse_unlike_ratios <- function(beta, fields) {
  ratios <- fields$peek("odds_ratio")
  # Ratios near 1 lose their logs to rounding.
  telling <- if (all_positive(ratios)) which(ratios > 0 & abs(ratios - 1) > 0.02)
  gap <- gap_between(beta[fields$sampled][telling], log(ratios[telling]))
  repeated <- isTRUE(gap_between(beta[fields$sampled], ratios)$size < 0.01)
  if (gap$rows >= least_witnesses && gap$size > log(most_disagreement) && !repeated) {
    refuse_columns(
      fields$label, " contradicts itself: ", fields$name("beta"), " is not the log of ",
      fields$name("odds_ratio"), ". Name the one that the SE belongs to, with ",
      columns_hint("beta", fields$name("beta")), " or ",
      columns_hint("odds_ratio", fields$name("odds_ratio")), "."
    )
  }
}

as_sign <- function(x) {
  up <- c("+", "1", "+1", "pos", "positive", "up", "increase")
  down <- c("-", "-1", "\u2212", "neg", "negative", "down", "decrease")
  convert_distinct(as_text(x), function(text) {
    rep(c(1, -1), c(length(up), length(down)))[match(lower_case(text), c(up, down))]
  })
}
