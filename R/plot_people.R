#' @rdname plot.pgs_weights
#' @export
plot.pgs_scores <- function(x, type = c("distribution", "ranked", "variants"), labels = TRUE, ...) {
  switch(check_choice(type, "type", c("distribution", "ranked", "variants")),
    distribution = plot_distribution(people_to_plot(x, c("score", "lower", "upper")), "Score"),
    ranked = plot_ranked(
      people_to_plot(x, c("score", "lower", "upper")), "Score", scoring_field(x, "level"), labels
    ),
    variants = plot_fates(variant_log(x))
  )
}

#' @rdname plot.pgs_weights
#' @export
plot.pgs_standardized <- function(x, type = c("ranked", "distribution"), labels = TRUE, ...) {
  people <- people_to_plot(x, c("z", "z_lower", "z_upper"))
  title <- "Standardized score (z)"
  switch(check_choice(type, "type", c("ranked", "distribution")),
    ranked = plot_ranked(people, title, attr(x, "standardization")$level, labels),
    distribution = plot_distribution(people, title)
  )
}

people_to_plot <- function(x, columns) {
  values <- lapply(columns, function(name) x[[name]] %||% NA)
  names(values) <- c("value", "lower", "upper")
  if (!any(is.finite(values$value))) abort("There are no scores to plot.")
  people <- data.frame(name = x[["name"]] %||% "", id = x$id, values)
  panel_rows(people[is.finite(people$value), ])
}

plot_distribution <- function(people, title) {
  bins <- min(max(round(2.5 * (nrow(people) / nlevels(people$name))^(1 / 3)), 8), 60)
  new_plot(people, ggplot2::aes(.data$value), x = title, y = "People") +
    ggplot2::geom_histogram(
      bins = bins, fill = plot_colours[["blue"]], colour = "white", linewidth = 0.2
    ) +
    ggplot2::scale_y_continuous(labels = count_labels, expand = ggplot2::expansion(c(0, 0.04))) +
    score_panels(people)
}

plot_ranked <- function(people, title, level, labels) {
  check_flag(labels, "labels")
  everyone <- max(table(people$name))
  shown <- do.call(rbind, lapply(split(people, people$name), function(set) {
    ranks <- unique(round(seq(1, nrow(set), length.out = min(nrow(set), 150))))
    cbind(set[order(set$value)[ranks], ], rank = ranks)
  }))
  named <- labels && everyone <= 30 && nlevels(people$name) == 1
  caption <- c(
    if (!all(is.na(shown$lower))) {
      c("Bars:", if (!is.null(level)) format_percent(level), "credible intervals.")
    },
    if (everyone > 150) paste("150 of", format_count(everyone), "people are shown.")
  )
  new_plot(
    shown, ggplot2::aes(.data$rank, .data$value),
    x = if (!named) "People, by rank", y = title,
    caption = if (length(caption) > 0) paste(caption, collapse = " ")
  ) +
    ggplot2::geom_linerange(
      ggplot2::aes(ymin = .data$lower, ymax = .data$upper), shown[!is.na(shown$lower), ],
      colour = plot_colours[["sky"]], linewidth = if (everyone > 60) 0.4 else 0.7
    ) +
    ggplot2::geom_point(colour = plot_colours[["blue"]], size = if (everyone > 60) 0.9 else 1.8) +
    score_panels(shown) +
    if (named) {
      ggplot2::scale_x_continuous(
        breaks = shown$rank, labels = shown$id, guide = ggplot2::guide_axis(angle = 45)
      )
    } else {
      ggplot2::scale_x_continuous(breaks = \(x) unique(round(pretty(x))), labels = count_labels)
    }
}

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

#' Plot principal components
#'
#' Draws the cohort on two components, over its reference panel if it has one.
#'
#' @param x A result of [ancestry_pcs()].
#' @param components The numbers of two components.
#' @param ... Unused.
#' @return A ggplot object.
#' @examplesIf requireNamespace("ggplot2", quietly = TRUE)
#' set.seed(1)
#' freq <- matrix(runif(3 * 500, 0.3, 0.7), 3)[rep(1:3, each = 40), ]
#' plot(ancestry_pcs(matrix(rbinom(length(freq), 2, freq), 120), k = 2))
#' @export
plot.pgs_pcs <- function(x, components = 1:2, ...) {
  names <- paste0("PC", components)
  if (length(names) != 2 || !all(names %in% names(x))) {
    abort("`components` must be the numbers of two components of `x`.")
  }
  sets <- Filter(length, list(Reference = attr(x, "reference"), Cohort = x))
  data <- stack_named(lapply(sets, function(set) {
    rows <- visible_rows(set[[names[1]]], set[[names[2]]])
    data.frame(x = set[[names[1]]][rows], y = set[[names[2]]][rows])
  }))
  new_plot(
    data, ggplot2::aes(.data$x, .data$y, colour = .data$name),
    x = names[1], y = names[2], colour = NULL
  ) +
    ggplot2::geom_point(
      size = 1.2 * point_size(nrow(x)), shape = 16, alpha = 0.6, show.legend = length(sets) > 1
    ) +
    ggplot2::scale_colour_manual(values = c(Reference = "grey75", Cohort = plot_colours[["blue"]]))
}
