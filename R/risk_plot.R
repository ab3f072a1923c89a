#' Plot absolute risks
#'
#' Draws each person's risk and its interval beside the average. A risk by age is drawn as it builds
#' up from the first age to the last.
#'
#' @param x A result of [pgs_risk()].
#' @param people The IDs of those to draw. By default everyone, but of a risk by age in over three
#'   people, those at the 5th, 50th and 95th percentiles.
#' @param ... Unused.
#' @return A ggplot object.
#' @examplesIf requireNamespace("ggplot2", quietly = TRUE)
#' set.seed(1)
#' scores <- data.frame(id = 1:500, score = rnorm(500, sd = 0.5), sd = 0.3)
#' plot(pgs_risk(scores, prevalence = 0.06, scale = "log_odds"))
#'
#' rates <- data.frame(age = 4:7 * 10, incidence = 1:4 / 500, mortality = 2^(1:4) / 1000)
#' plot(pgs_risk(scores, scale = "log_odds", incidence = rates, from = 40, to = 80))
#' @export
plot.pgs_risk <- function(x, people = NULL, ...) {
  about <- attr(x, "risk") %||% abort("Pass the result of pgs_risk() as it was returned.")
  shown <- data.frame(as.list(x)[c("id", "risk", "lower", "upper")])[!is.na(x$risk), ]
  if (!is.null(people)) {
    absent <- setdiff(id_text(people), shown$id)
    if (length(absent) > 0) abort("`people` has IDs with no risk: ", first_few(absent), ".")
    shown <- shown[shown$id %in% id_text(people), ]
  }
  if (nrow(shown) == 0) abort("There are no risks to plot.")
  if (is.null(about$horizon$rates)) {
    return(plot_risks(shown[order(shown$risk), ], about))
  }
  rows <- stats::setNames(match_people(shown$id, about$id, "x"), shown$id)
  if (anyNA(rows)) abort("Pass the result of pgs_risk() as it was returned.")
  if (is.null(people) && length(rows) > 3) {
    ranked <- rows[order(sign(about$effects$slopes[1]) * about$effects$deviation[rows])]
    rows <- ranked[ceiling(c(0.05, 0.5, 0.95) * length(rows))]
    names(rows) <- paste(c("5th", "50th", "95th"), "percentile")
  }
  plot_risk_curves(rows, about)
}

risk_caption <- function(data, about, shape) {
  paste0(
    if (!all(is.na(data$lower))) paste0(shape, ": ", format_percent(about$level), " interval. "),
    "Dashed line: the average person."
  )
}

risk_axis <- function() {
  ggplot2::scale_y_continuous(
    labels = format_percent, limits = c(0, NA), expand = ggplot2::expansion(c(0, 0.04))
  )
}

# `shown` is in order of risk.
plot_risks <- function(shown, about) {
  named <- nrow(shown) <= 30
  shown$place <- if (named) seq_len(nrow(shown)) else 100 * stats::ppoints(nrow(shown))
  shown <- shown[evenly(seq_len(nrow(shown)), 150), ]
  new_plot(
    shown, ggplot2::aes(.data$place, .data$risk, ymin = .data$lower, ymax = .data$upper),
    x = if (!named) "People, by percentile of risk", y = "Risk",
    caption = risk_caption(shown, about, "Bar")
  ) +
    ggplot2::geom_linerange(
      data = shown[!is.na(shown$lower), ],
      colour = plot_colours[["sky"]], linewidth = if (named) 0.9 else 0.4
    ) +
    guide_line(about$horizon$prevalence) +
    ggplot2::geom_point(colour = plot_colours[["blue"]], size = if (named) 2 else 0.9) +
    ggplot2::expand_limits(y = about$horizon$prevalence) +
    risk_axis() +
    if (named) {
      ggplot2::scale_x_continuous(
        breaks = shown$place, labels = shown$id, guide = ggplot2::guide_axis(angle = 45)
      )
    }
}

# One person's risk, and the average, up to each age.
risk_curve <- function(row, about) {
  horizon <- about$horizon
  ages <- seq(horizon$from[row], horizon$to[row])
  horizon[c("from", "to")] <- list(rep(ages[1], length(ages)), ages)
  effects <- about$effects
  own <- c("deviation", "spread", "error")
  effects[own] <- lapply(effects[own], function(x) rep(x[row], length(ages)))
  data.frame(
    age = ages, risk_table(effects, horizon, about$level),
    average = vapply(seq_along(ages), average_risk, 0, horizon = horizon)
  )
}

# Each of `rows` has a panel, under its name.
plot_risk_curves <- function(rows, about) {
  rows <- panel_rows(data.frame(name = names(rows), row = rows))
  curves <- lapply(rows$row, risk_curve, about)
  data <- cbind(do.call(rbind, curves), name = rep(rows$name, vapply(curves, nrow, 0L)))
  new_plot(
    data, ggplot2::aes(.data$age, .data$risk),
    x = "Age", y = "Risk up to this age", caption = risk_caption(data, about, "Band")
  ) +
    ggplot2::geom_ribbon(
      ggplot2::aes(ymin = .data$lower, ymax = .data$upper), data[!is.na(data$lower), ],
      fill = plot_colours[["sky"]], alpha = 0.35
    ) +
    ggplot2::geom_line(ggplot2::aes(y = .data$average), colour = "grey25", linetype = "dashed") +
    ggplot2::geom_line(colour = plot_colours[["blue"]], linewidth = 0.9) +
    risk_axis() +
    score_panels(data, scales = "fixed")
}
