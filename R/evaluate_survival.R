# Time to event, by the survival package.

timed_response <- function(data, values, name, time, type, case) {
  check_installed("survival", "judge a time to event")
  if (type == "quantitative") abort("A time to event cannot have `type = \"quantitative\"`.")
  if (inherits(values, "Surv")) {
    if (!is.null(time) || !is.null(case)) {
      abort("\"", name, "\" is a Surv() column, so it takes no `time` or `case`.")
    }
    if (!attr(values, "type") %in% c("right", "counting")) {
      abort("\"", name, "\" must be Surv(time, event) or Surv(entry, exit, event), with one event.")
    }
    values <- unname(unclass(values))
    times <- lapply(seq_len(ncol(values) - 1), function(k) values[, k])
    event <- new_response(name, "binary", values[, ncol(values)])
    time <- rep(name, length(times))
  } else {
    if (!is.character(time) || !length(time) %in% 1:2 || anyNA(time)) {
      abort("`time` must name one column of `data`, or two: the times of entry and of exit.")
    }
    times <- lapply(time, function(column) people_column(data, column, "time"))
    event <- code_event(clean_variable(values, name), name, case)
  }
  new_response(name, "a time to event", event$y, event$case, follow_up(times, time))
}

code_event <- function(values, name, case) {
  kinds <- outcome_kinds(values)
  if (length(kinds) == 1 && kinds == 1) {
    return(new_response(name, "binary", as.numeric(values), as.character(kinds)))
  }
  # Here a third value is more often a competing event than PLINK's code for unknown.
  if (length(kinds) > 2) {
    abort(
      "With `time`, \"", name, "\" must say whether the event happened, but it has the values ",
      first_few(kinds, 4), ". Make it TRUE for the event, and FALSE for any other end."
    )
  }
  code_outcome(values, name, "binary", case)
}

follow_up <- function(times, names) {
  times <- Map(function(x, name) {
    x <- clean_variable(if (inherits(x, "difftime")) as.numeric(x, units = "days") else x, name)
    if (!is.numeric(x) && !(inherits(x, "Date") && length(times) == 2)) {
      abort("The time \"", name, "\" must be numbers. For dates, name entry and exit in `time`.")
    }
    as.numeric(x)
  }, times, names)
  span <- times[[length(times)]] - if (length(times) == 2) times[[1]] else 0
  if (any(span < 0, na.rm = TRUE)) {
    abort(
      "Follow-up in \"", names[length(names)], "\" ends before it starts for ",
      count_of(sum(span < 0, na.rm = TRUE), "person", "people"),
      ". Leave out those whose event came before entry, or make their time NA."
    )
  }
  # Someone who leaves on entry was never at risk.
  if (length(times) == 2) times[[2]][span %in% 0] <- NA
  do.call(cbind, times)
}

as_surv <- function(time, event) {
  if (ncol(time) == 1) {
    return(survival::Surv(time[, 1], event))
  }
  survival::Surv(time[, 1], time[, 2], event)
}

# As logistic_effects().
cox_effects <- function(x, sample, level) {
  design <- cbind(sample$design[, -1, drop = FALSE], x)
  surv <- survival::aeqSurv(as_surv(sample$time, sample$y))
  fitter <- if (ncol(surv) == 2) survival::coxph.fit else survival::agreg.fit
  # It warns of an unbounded effect of any term. Only the tested terms matter, and are checked.
  fit <- suppressWarnings(fitter(
    design, surv,
    strata = NULL, offset = NULL, init = NULL, control = survival::coxph.control(),
    weights = NULL, method = "efron", rownames = NULL, resid = FALSE
  ))
  tested <- ncol(design) - NCOL(x) + seq_len(NCOL(x))
  bounded_effects(fit$coefficients[tested], sqrt(diag(fit$var))[tested], level)
}

# Harrell's C. The squares of `influence` add up to its variance.
concordance_of <- function(score, sample) {
  surv <- as_surv(sample$time, sample$y)
  fit <- survival::concordancefit(surv, score, reverse = TRUE, influence = 1)
  list(estimate = unname(fit$concordance), influence = fit$dfbeta)
}

survival_metrics <- function(score, sample, level) {
  concordance <- concordance_of(score, sample)
  effects <- function(x) cox_effects(x, sample, level)
  per_sd <- effects((score - mean(score)) / stats::sd(score))[1, ]
  list(
    rows = list(
      c_index = probability_interval(concordance, level), hr_per_sd = exp(per_sd),
      hr_top_decile = exp(effects(in_top_decile(score))[1, ]), slope = per_sd / stats::sd(score)
    ),
    paired = list(c_index = concordance), deciles = decile_ratios(score, sample$y, effects)
  )
}
