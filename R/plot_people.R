#' @rdname plot.pgs_weights
#' @export
plot.pgs_scores <- function(x, type = c("distribution", "ranked", "variants"), labels = TRUE, ...) {
  type <- check_choice(type, "type", c("distribution", "ranked", "variants"))
  if (type == "variants") {
    return(plot_fates(variant_log(x)))
  }
  people <- people_to_plot(x, c("score", "lower", "upper"))
  scoring <- scoring_table(x)
  note <- if (!is.null(scoring)) paste0("In ", describe_scale(scoring), ".")
  switch(type,
    distribution = plot_distribution(people, "Score", note),
    ranked = plot_ranked(people, "Score", scoring$level[1], labels, note)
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

plot_distribution <- function(people, title, note = NULL) {
  bins <- min(max(round(2.5 * (nrow(people) / nlevels(people$name))^(1 / 3)), 8), 60)
  new_plot(people, ggplot2::aes(.data$value), x = title, y = "People", caption = note) +
    ggplot2::geom_histogram(
      bins = bins, fill = plot_colours[["blue"]], colour = "white", linewidth = 0.2
    ) +
    ggplot2::scale_y_continuous(labels = count_labels, expand = ggplot2::expansion(c(0, 0.04))) +
    score_panels(people)
}

plot_ranked <- function(people, title, level, labels, note = NULL) {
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
  caption <- c(if (length(caption) > 0) paste(caption, collapse = " "), note)
  new_plot(
    shown, ggplot2::aes(.data$rank, .data$value),
    x = if (!named) "People, by rank", y = title,
    caption = if (length(caption) > 0) paste(caption, collapse = "\n")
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
