#' Plot the outcome by quantile of score
#'
#' `"outcome"` shows the mean outcome, or the share of cases, in groups of rising score, with
#' confidence intervals. For a time to event, it shows the Kaplan-Meier share who have had the event
#' in the lowest group, the highest, and the rest. The covariates are first taken out of the score,
#' and out of a quantitative outcome. `"ratios"` shows the adjusted odds or hazard ratio of each
#' decile. Each score and stratum has a panel.
#'
#' @param x A result of [pgs_evaluate()].
#' @param groups The number of groups. By default 10, or 5 for fewer than 500 people.
#' @param type Which plot to draw.
#' @param ... Unused.
#' @return A ggplot object.
#' @examplesIf requireNamespace("ggplot2", quietly = TRUE)
#' set.seed(1)
#' people <- data.frame(id = 1:2000, score = rnorm(2000))
#' people$ill <- runif(2000) < plogis(0.6 * people$score - 2)
#' accuracy <- pgs_evaluate(people, people, "ill")
#' plot(accuracy)
#' plot(accuracy, type = "ratios")
#' @export
plot.pgs_evaluation <- function(x, groups = NULL, type = c("outcome", "ratios"), ...) {
  about <- attr(x, "evaluation") %||% abort("Pass the result of pgs_evaluate() as it was returned.")
  if (check_choice(type, "type", c("outcome", "ratios")) == "ratios") {
    return(plot_ratios(attr(x, "deciles"), about))
  }
  groups <- groups %||% if (length(about$y) < 500 * max(nlevels(about$stratum), 1)) 5 else 10
  check_number(groups, "groups", function(x) x %in% 2:100, "a whole one from 2 to 100")
  if (is.null(about$time)) plot_outcome(about, groups) else plot_events(about, groups)
}

panel_name <- function(name, stratum) {
  paste0(name, if (any(nzchar(name)) && any(nzchar(stratum))) ": ", stratum)
}

# Stacks summarise(group, rows) over the panels, where `group` is the quantile of those `rows`.
by_panel <- function(about, groups, summarise) {
  members <- split(seq_along(about$y), about$stratum %||% factor(""))
  panels <- expand.grid(stratum = seq_along(members), score = seq_along(about$scores_adjusted))
  scores <- names(about$scores_adjusted)
  panels$name <- panel_name(scores[panels$score], names(members)[panels$stratum])
  panels <- panel_rows(panels)
  tables <- Map(function(score, rows) {
    summarise(quantile_groups(score[rows], groups), rows)
  }, about$scores_adjusted[panels$score], members[panels$stratum])
  data <- do.call(rbind, unname(tables))
  cbind(data, name = rep(panels$name, vapply(tables, nrow, 0L)))
}

quantile_name <- function(groups) {
  switch(as.character(groups), "4" = "quartile", "5" = "quintile", "10" = "decile", "group")
}

plot_estimates <- function(data, groups, y, caption) {
  new_plot(
    data, ggplot2::aes(.data$group, .data$estimate, ymin = .data$lower, ymax = .data$upper),
    x = paste("Score", quantile_name(groups)), y = y, caption = caption
  ) +
    ggplot2::geom_hline(
      ggplot2::aes(yintercept = .data$guide), unique(data[c("name", "guide")]),
      colour = plot_colours[["grey"]], linewidth = 0.3, linetype = "dashed"
    ) +
    ggplot2::geom_linerange(colour = plot_colours[["blue"]], linewidth = 0.5, na.rm = TRUE) +
    ggplot2::geom_point(colour = plot_colours[["blue"]], size = 2.2, na.rm = TRUE) +
    ggplot2::scale_x_continuous(breaks = if (groups <= 12) seq_len(groups) else ggplot2::waiver()) +
    score_panels(data, scales = "fixed")
}

describe_bars <- function(about) {
  paste0("Bars: ", format_percent(about$level), " confidence intervals.")
}

# What the covariates were taken out of, for a caption.
describe_adjustment <- function(about) {
  if (length(about$covariates) == 0) {
    return(NULL)
  }
  if (!about$binary && is.null(about$time)) {
    return(" Adjusted for covariates.")
  }
  "\nThe score is adjusted for covariates; the shares are not."
}

plot_outcome <- function(about, groups) {
  y <- if (about$binary) about$y else about$y_adjusted
  mean_of <- function(y) {
    if (about$binary) {
      return(c(mean(y), stats::binom.test(sum(y), length(y), conf.level = about$level)$conf.int))
    }
    with_interval(mean(y), stats::sd(y) / sqrt(length(y)), about$level, max(length(y) - 1, 1))
  }
  data <- by_panel(about, groups, function(group, rows) {
    values <- vapply(unname(split(y[rows], group)), mean_of, numeric(3))
    data.frame(
      group = sort(unique(group)), estimate = values[1, ], lower = values[2, ], upper = values[3, ],
      guide = mean(y[rows])
    )
  })
  plot_estimates(
    data, groups, if (about$binary) "Share who are cases" else paste("Mean", about$outcome),
    paste0(describe_bars(about), " Dashed line: all scores together.", describe_adjustment(about))
  ) +
    if (about$binary) ggplot2::scale_y_continuous(labels = format_percent)
}

plot_ratios <- function(deciles, about) {
  if (is.null(deciles)) abort("Only a binary outcome or a time to event has ratios by decile.")
  data <- panel_rows(data.frame(
    name = panel_name(deciles[["name"]] %||% "", deciles[["stratum"]] %||% ""),
    group = deciles$decile, deciles[c("estimate", "lower", "upper")], guide = 1
  ))
  adjusted <- if (length(about$covariates) > 0) " Adjusted for covariates."
  plot_estimates(
    data, 10, paste(ratio_name(about), "ratio"),
    paste0("Against deciles 5 and 6. ", describe_bars(about), adjusted)
  ) +
    ggplot2::scale_y_log10(breaks = 2^(-8:8), labels = format_number)
}

plot_events <- function(about, groups) {
  check_installed("survival", "plot a time to event")
  bands <- append(paste(c("Highest", "Lowest"), quantile_name(groups)), "Others", 1)
  data <- by_panel(about, groups, function(group, rows) {
    members <- split(rows, factor(bands[2 + (group == 1) - (group == groups)], bands), drop = TRUE)
    curves <- lapply(members, function(rows) {
      time <- about$time[rows, , drop = FALSE]
      curve <- survival::survfit(as_surv(time, about$y[rows]) ~ 1, conf.type = "none")
      steps <- unique(c(evenly(which(curve$n.event > 0), 500), length(curve$time)))
      start <- if (ncol(time) == 2) min(time[, 1]) else 0
      data.frame(time = c(start, curve$time[steps]), share = c(0, 1 - curve$surv[steps]))
    })
    data.table::setDF(data.table::rbindlist(curves, idcol = "band"))
  })
  new_plot(
    data, ggplot2::aes(.data$time, .data$share, colour = factor(.data$band, bands)),
    x = "Time", y = "Share who have had the event", colour = NULL,
    caption = paste0("Kaplan-Meier estimates.", describe_adjustment(about))
  ) +
    ggplot2::geom_step(linewidth = 0.6) +
    ggplot2::scale_colour_manual(
      values = stats::setNames(plot_colours[c("orange", "grey", "blue")], bands)
    ) +
    ggplot2::scale_y_continuous(labels = format_percent) +
    score_panels(data, scales = "fixed")
}
