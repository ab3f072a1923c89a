# The plots of what a joint fit learned about its studies and its annotations.

# The columns of summary()'s table of studies that are drawn.
study_measures <- c(
  n = "Sample size", heritability = "Heritability", reliability = "Reliability of the score",
  z_variance = "Variance of errors (1 = as stated)"
)

study_names <- function(studies) paste0(studies$study, ifelse(studies$related, " (related)", ""))

# Every panel has a row for each study, and runs from 0 to 1. Its numbers are written on it.
plot_studies <- function(fit) {
  studies <- fit$studies
  if (is.null(studies)) {
    abort("These weights have no table of studies. It comes with a fit that samples under `ld`.")
  }
  matrices <- fit$correlations
  panels <- c(study_measures, if (!is.null(matrices)) correlation_titles)
  place <- function(tables) {
    table <- stack_named(tables)
    table$panel <- factor(panels[table$name], panels)
    table
  }
  bars <- place(Map(study_bars, studies[names(study_measures)], names(study_measures) == "n"))
  # A related trait gets no score.
  bars <- bars[!(bars$name == "reliability" & studies$related[bars$row]), ]
  new_plot(bars, ggplot2::aes(.data$x, -.data$row), x = NULL, y = NULL) +
    ggplot2::geom_tile(
      ggplot2::aes(.data$x / 2, width = .data$x), height = 0.6, fill = plot_colours[["blue"]]
    ) +
    ggplot2::geom_text(ggplot2::aes(label = paste0(" ", .data$label)), hjust = 0, size = 3.1) +
    list(if (!is.null(matrices)) correlation_layers(place(lapply(matrices, matrix_cells)))) +
    ggplot2::facet_wrap("panel", ncol = 2) +
    ggplot2::scale_x_continuous(limits = c(-1e-6, 1 + 1e-6), breaks = NULL, expand = c(0, 0)) +
    ggplot2::scale_y_continuous(breaks = -seq_len(nrow(studies)), labels = study_names(studies)) +
    ggplot2::theme(
      axis.line = ggplot2::element_blank(), axis.ticks = ggplot2::element_blank(),
      panel.spacing = ggplot2::unit(12, "pt")
    )
}

format_measure <- function(x, is_count) {
  ifelse(is.na(x), "unknown", if (is_count) format_count(x) else format_number(x, 2))
}

study_bars <- function(values, is_count) {
  lengths <- pmax(values, 0, na.rm = TRUE)
  data.frame(
    row = seq_along(values), x = 0.72 * lengths / max(lengths, 1),
    label = format_measure(values, is_count)
  )
}

correlation_titles <- c(effects = "Correlation of effects", errors = "Correlation of errors")

# Adding zero turns the -0 of a small negative number into 0.
format_correlation <- function(x) sprintf("%.2f", round(x, 2) + 0)

matrix_cells <- function(correlation) {
  width <- 1 / ncol(correlation)
  data.frame(
    row = c(row(correlation)), x = (c(col(correlation)) - 0.5) * width, width,
    value = c(correlation), heading = strtrim(colnames(correlation), 32 * width)[col(correlation)]
  )
}

correlation_layers <- function(cells) {
  size <- if (max(cells$row) > 5) 2.5 else 3.1
  list(
    ggplot2::geom_tile(
      ggplot2::aes(fill = .data$value, width = .data$width), cells,
      height = 1, colour = "white", linewidth = 0.6, show.legend = FALSE
    ),
    ggplot2::geom_text(ggplot2::aes(label = format_correlation(.data$value)), cells, size = size),
    ggplot2::geom_text(
      ggplot2::aes(y = -0.1, label = .data$heading), cells[cells$row == 1, ],
      size = size, vjust = 1
    ),
    ggplot2::scale_fill_gradient2(
      low = plot_colours[["orange"]], mid = "grey95", high = plot_colours[["sky"]],
      limits = c(-1.001, 1.001)
    )
  )
}

most_annotations <- 100

is_clear <- function(enrichment) enrichment$lower > 1 | enrichment$upper < 1

strongest_first <- function(enrichment) enrichment[order(-abs(log(enrichment$enrichment))), ]

annotation_names <- function(enrichment) {
  paste0(enrichment$annotation, ifelse(enrichment$binary, "", " (per SD)"))
}

# The rows in each column of the plot of so many annotations.
enrichment_rows <- function(annotations) {
  if (annotations > 40) ceiling(min(annotations, most_annotations) / 2) else annotations
}

plot_enrichment <- function(enrichment) {
  if (is.null(enrichment)) {
    abort("These weights were fitted without annotations. Give `prior_mixture(annotations = )`.")
  }
  shown <- utils::head(strongest_first(enrichment), most_annotations)
  shown <- shown[order(-shown$enrichment), ]
  rows <- enrichment_rows(nrow(shown))
  names <- make.unique(annotation_names(shown))
  shown$name <- factor(names, rev(names))
  shown$column <- ceiling(seq_along(names) / rows)
  shown$clear <- is_clear(shown)
  crowded <- rows > 20
  new_plot(
    shown, ggplot2::aes(.data$enrichment, .data$name, colour = .data$clear),
    x = "Factor on the odds that a variant has an effect", y = NULL,
    caption = paste0(
      "With 95% intervals; blue where they exclude 1.",
      if (nrow(enrichment) > nrow(shown)) {
        paste0(" The strongest ", nrow(shown), " of ", format_count(nrow(enrichment)), ".")
      }
    )
  ) +
    ggplot2::geom_vline(
      xintercept = 1, colour = plot_colours[["grey"]], linewidth = 0.3, linetype = "dashed"
    ) +
    ggplot2::geom_linerange(ggplot2::aes(xmin = .data$lower, xmax = .data$upper)) +
    ggplot2::geom_point(size = if (crowded) 1.1 else 1.8) +
    ggplot2::facet_wrap("column", nrow = 1, scales = "free_y") +
    ggplot2::scale_x_log10(labels = format_number) +
    ggplot2::scale_colour_manual(
      values = c("TRUE" = plot_colours[["blue"]], "FALSE" = plot_colours[["grey"]]), guide = "none"
    ) +
    ggplot2::theme(
      strip.text = ggplot2::element_blank(),
      axis.text.y = ggplot2::element_text(size = if (crowded) 6.5 else 9),
      panel.grid.major.y = ggplot2::element_line(colour = "grey94", linewidth = 0.3)
    )
}
