#' Plot the outcome by quantile of score
#'
#' Shows the mean outcome, or the share of cases, in groups of rising score, with confidence
#' intervals. The covariates are first taken out of the score, and out of a quantitative outcome.
#'
#' @param x A result of [pgs_evaluate()].
#' @param groups The number of groups. By default 10, or 5 for fewer than 500 people.
#' @param ... Unused.
#' @return A ggplot object.
#' @examplesIf requireNamespace("ggplot2", quietly = TRUE)
#' set.seed(1)
#' people <- data.frame(id = 1:2000, score = rnorm(2000))
#' people$ill <- runif(2000) < plogis(0.6 * people$score - 2)
#' plot(pgs_evaluate(people, people, "ill"))
#' @export
plot.pgs_evaluation <- function(x, groups = NULL, ...) {
  about <- attr(x, "evaluation") %||% abort("Pass the result of pgs_evaluate() as it was returned.")
  groups <- groups %||% if (length(about$y) < 500) 5 else 10
  check_number(groups, "groups", function(x) x %in% 2:100, "a whole one from 2 to 100")
  y <- if (about$binary) about$y else about$y_adjusted
  data <- panel_rows(stack_named(lapply(about$scores_adjusted, outcome_by_group, y, groups, about)))
  unit <- c("4" = "quartile", "5" = "quintile", "10" = "decile")[as.character(groups)]
  new_plot(
    data, ggplot2::aes(.data$group, .data$mean, ymin = .data$lower, ymax = .data$upper),
    x = paste("Score", if (is.na(unit)) "group" else unit),
    y = if (about$binary) "Share who are cases" else paste("Mean", about$outcome),
    caption = paste0(
      "Bars: ", format_percent(about$level), " confidence intervals. Dashed line: everyone.",
      if (length(about$covariates) > 0) " Adjusted for covariates."
    )
  ) +
    guide_line(mean(y)) +
    ggplot2::geom_linerange(colour = plot_colours[["blue"]], linewidth = 0.5, na.rm = TRUE) +
    ggplot2::geom_point(colour = plot_colours[["blue"]], size = 2.2) +
    ggplot2::scale_x_continuous(breaks = if (groups <= 12) seq_len(groups) else ggplot2::waiver()) +
    score_panels(data, scales = "fixed") +
    if (about$binary) ggplot2::scale_y_continuous(labels = format_percent)
}

outcome_by_group <- function(score, y, groups, about) {
  members <- split(y, ceiling(groups * data.table::frank(score) / length(score)))
  summarise <- function(y) {
    if (about$binary) {
      return(c(mean(y), stats::binom.test(sum(y), length(y), conf.level = about$level)$conf.int))
    }
    with_interval(mean(y), stats::sd(y) / sqrt(length(y)), about$level, max(length(y) - 1, 1))
  }
  values <- vapply(unname(members), summarise, numeric(3))
  data.frame(
    group = as.integer(names(members)), mean = values[1, ], lower = values[2, ], upper = values[3, ]
  )
}
