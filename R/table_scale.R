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
  stated %||% scale_unless_belied(x, named, overruled, fields$label, name, role)
}

scale_unless_belied <- function(x, named, doubted, label, name, role) {
  if (named == "effect" && (doubted || looks_like_ratios(x))) refuse_ratios(label, name, role)
  if (named == "ratio" && (doubted || looks_like_logs(x))) refuse_logs(label, name, role)
  named
}

peek_log_p <- function(fields) suppressWarnings(log(fields$peek("p")))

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
  all_positive(x) && length(setdiff(x, 1)) >= least_witnesses && any(x != round(x)) &&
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
      direction = as_sign(fields$raw(role)[fields$sampled]),
      fields$peek(role)
    )
    agree <- sign(effects[fields$sampled]) * sign(signs)
    agree <- agree[which(agree != 0)]
    signed <- role == "odds_ratio" || any(signs < 0, na.rm = TRUE)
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

as_sign <- function(x) {
  rep(c(1, -1), each = 3)[match(as_text(x), c("+", "1", "+1", "-", "-1", "\u2212"))]
}
