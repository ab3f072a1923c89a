# The rows that a reader leaves out must not take the signal with them.

most_signal_lost <- 0.25

# The signal of a p-value at its limit is only the least that it can be, so less may be lost.
most_lost_at_limit <- 0.05

# What z^2 has above 4, of which chance gives little.
signal_of <- function(z) sum(pmax(z[is.finite(z)]^2 - 4, 0))

judge_lost_estimates <- function(out, fields) {
  dropped <- dropped_rows(fields)
  lost <- dropped$row[!dropped$status %in% c("covariate", "failed_fit")]
  refuse_lost_chromosomes(out, fields, dropped)
  capped <- which(out$p_limit$rows %in% lost)
  at_limit <- signal_of(z_of_log_p(out$p_limit$log_p[capped]))
  lost <- setdiff(lost, out$p_limit$rows)
  z <- out$beta[lost] / out$se[lost]
  if (!is.null(out$log_p)) z <- fill_missing(z_of_log_p(out$log_p[lost]), z)
  untested <- lost[!is.finite(z)]
  presumed <- presumed_z(out, untested)
  if (at_limit + signal_of(z) + signal_of(presumed) == 0) {
    return(invisible())
  }
  total <- signal_of((out$beta / out$se)[-dropped$row]) + at_limit + signal_of(c(z, presumed))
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
  least <- signal_of(presumed) / total
  strong <- sum(presumed > 5, na.rm = TRUE) >= least_witnesses
  if (strong && least > most_lost_at_limit + length(lost) / fields$rows) {
    refuse_loss(fields, untested[which.max(presumed)], least + share)
  }
}

# The least |z| of `rows` that have an effect and no test, as when a p-value underflows to a blank.
# A failed fit leaves a wild effect too, mostly at a rare variant, so those count for little.
presumed_z <- function(out, rows) {
  z <- ifelse(rows %in% out$overflowed, Inf, NA_real_)
  sized <- which(is.finite(out$beta[rows]))
  expected <- if (length(sized) > 0) expected_errors(out, rows[sized])
  if (!is.null(expected)) {
    z[sized] <- abs(out$beta[rows[sized]]) / (expected$se * sqrt(expected$span))
  }
  freq <- fill_missing(out$freq[rows], out$maf[rows])
  z[which(freq < 0.01 | freq > 0.99)] <- NA
  pmin(z, 8)
}

# Rows fail here and there by chance. An autosome fails as a whole when its file or its job did.
refuse_lost_chromosomes <- function(out, fields, dropped) {
  lost <- dropped$row[!dropped$status %in% c("covariate", "duplicate")]
  if (is.null(out$chr) || length(lost) < max(20, 0.01 * fields$rows)) {
    return(invisible())
  }
  count <- function(chr) tabulate(data.table::chmatch(chr, as.character(1:22)), 22)
  gone <- count(out$chr[lost])
  kept <- count(out$chr[-dropped$row])
  failed <- which(gone >= 20 & kept < 0.1 * gone)
  if (length(failed) > 0 && any(kept > gone)) {
    abort(
      fields$label, " has next to no usable row on chromosome", if (length(failed) > 1) "s", " ",
      first_few(failed, 22), ". Mend those rows, or remove them to do without. ",
      summarise_reading(fields)
    )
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
