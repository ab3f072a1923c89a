# The rows that a reader leaves out must not take the signal with them.

most_signal_lost <- 0.25

# The signal of a p-value at its limit is only the least that it can be, so less may be lost.
most_lost_at_limit <- 0.05

# What z^2 has above 4, of which chance gives little.
signal_of <- function(z) sum(pmax(z[is.finite(z)]^2 - 4, 0))

judge_lost_estimates <- function(out, fields) {
  dropped <- dropped_rows(fields)
  lost <- dropped$row[!dropped$status %in% c("covariate", "failed_fit")]
  capped <- which(out$p_limit$rows %in% lost)
  at_limit <- signal_of(z_of_log_p(out$p_limit$log_p[capped]))
  lost <- setdiff(lost, out$p_limit$rows)
  z <- out$beta[lost] / out$se[lost]
  if (!is.null(out$log_p)) z <- fill_missing(z_of_log_p(out$log_p[lost]), z)
  if (at_limit + signal_of(z) == 0) {
    return(invisible())
  }
  total <- signal_of((out$beta / out$se)[-dropped$row]) + at_limit + signal_of(z)
  if (at_limit > most_lost_at_limit * total) {
    abort(
      fields$label, " has ", count_of(length(capped), "p-value"), " given only as 0 or as a ",
      "limit, as in data row ", min(out$p_limit$rows[capped]), ", and nothing else to give their ",
      "standard errors. These are the strongest variants, with at least ",
      format_percent(at_limit / total), " of the signal. Add exact p-values, SEs or z values; ",
      "beside effects, allele frequencies and sample sizes will do."
    )
  }
  # A loss of less than one significant variant, or in step with the number of rows, is by chance.
  share <- signal_of(z) / total
  if (signal_of(z) > 25 && share > most_signal_lost + length(lost) / fields$rows) {
    refuse_loss(fields, lost[which.max(abs(z))], share)
  }
}

# Rows that are left out here are not there to count against the overlap of a score.
judge_lost_weights <- function(weight, fields) {
  dropped <- dropped_rows(fields)
  lost <- dropped$row[dropped$status %in% c("impossible_value", "unreadable_number")]
  lost <- lost[is.finite(weight[lost])]
  share <- if (length(lost) > 0) sum(weight[lost]^2) / sum(weight[lost]^2, weight[-dropped$row]^2)
  if (isTRUE(share > most_signal_lost)) {
    refuse_loss(fields, lost[which.max(abs(weight[lost]))], share)
  }
}

# `row` is the strongest of those that are lost.
refuse_loss <- function(fields, row, share) {
  dropped <- dropped_rows(fields)
  abort(
    fields$label, " has ", format_percent(share), " of its signal in rows that cannot be used, ",
    "such as data row ", row, " (", chartr("_", " ", dropped$status[match(row, dropped$row)]),
    "). Mend them, or remove them to do without. ", summarise_reading(fields)
  )
}
