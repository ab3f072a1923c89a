# Inside aes(), ggplot2 puts its own pronoun in front of this one, which is only for the checkers.
.data <- NULL

# From the Okabe-Ito palette, which readers with any common colour blindness can tell apart.
plot_colours <- c(blue = "#0072B2", sky = "#56B4E9", orange = "#D55E00", grey = "#737373")

new_plot <- function(data, mapping, ...) {
  check_installed("ggplot2", "draw plots")
  ggplot2::ggplot(data, mapping) +
    ggplot2::labs(...) +
    ggplot2::theme_classic(base_size = 11) +
    ggplot2::theme(
      axis.line = ggplot2::element_line(colour = "grey30", linewidth = 0.3),
      axis.ticks = ggplot2::element_line(colour = "grey30", linewidth = 0.3),
      axis.text = ggplot2::element_text(colour = "grey15"),
      strip.background = ggplot2::element_blank(),
      strip.text = ggplot2::element_text(face = "bold", hjust = 0),
      legend.position = "top", legend.justification = "left",
      legend.margin = ggplot2::margin(0, 0, 0, 0),
      plot.caption = ggplot2::element_text(colour = "grey30", hjust = 0),
      plot.margin = ggplot2::margin(8, 14, 6, 6)
    )
}

guide_line <- function(intercept = 0, slope = 0) {
  ggplot2::geom_abline(
    intercept = intercept, slope = slope,
    colour = plot_colours[["grey"]], linewidth = 0.3, linetype = "dashed"
  )
}

# The rows that can be seen: one for each cell of a fine grid, so a million points draw at once.
visible_rows <- function(x, y, cells = 400) {
  rows <- which(is.finite(x) & is.finite(y))
  if (length(rows) <= 20000) {
    return(rows)
  }
  cell <- function(v) as.integer(cells * (v - min(v)) / max(diff(range(v)), 1e-300))
  rows[!duplicated(cell(x[rows]) * (cells + 1) + cell(y[rows]))]
}

point_size <- function(points) if (points > 5000) 0.6 else if (points > 300) 1 else 1.8

most_panels <- 12

# The rows of the first few scores, with `name` as a factor in their order.
panel_rows <- function(data) {
  names <- unique(data$name)
  if (length(names) > most_panels) {
    inform("Showing the first ", most_panels, " of ", length(names), " scores.")
  }
  data$name <- factor(data$name, utils::head(names, most_panels))
  data[!is.na(data$name), ]
}

score_panels <- function(data, scales = "free") {
  if (any(nzchar(levels(data$name)))) ggplot2::facet_wrap("name", scales = scales)
}

count_labels <- function(x) format(x, big.mark = ",", scientific = FALSE, trim = TRUE)
