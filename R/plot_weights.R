#' Plot weights, scores and fits
#'
#' Each method returns a ggplot object, to print, change with `+` or save with
#' `ggplot2::ggsave()`. Points that others would hide are left out, so large results draw quickly.
#'
#' | `type` | shows |
#' | --- | --- |
#' | `"shrinkage"` | each variant's GWAS estimate against its weight |
#' | `"genome"` | the weights along the genome, for each ancestry that has its own |
#' | `"prior"` | the z values, under the distribution that the fitted prior predicts |
#' | `"studies"` | each GWAS of a joint fit, and the correlations of their effects and errors |
#' | `"enrichment"` | each annotation's factor on the odds of an effect, with its 95% interval |
#' | `"distribution"` | a histogram of the scores |
#' | `"ranked"` | people by rank, with their intervals; at most 150, evenly spaced |
#' | `"variants"` | what became of the variants, from [variant_log()] |
#'
#' For a fit of several GWAS, `"shrinkage"` and `"prior"` show the first, and `"variants"` has a
#' panel for each. `"enrichment"` shows at most the 100 strongest annotations; `summary()` has all.
#'
#' @param x A result of [pgs_weights()], [pgs_threshold()], [pgs_score()], [pgs()] or
#'   [pgs_standardize()].
#' @param type Which plot to draw.
#' @param labels Whether `"ranked"` names the people, when there are at most 30.
#' @param ... Passed from the method for [pgs()] to the others; otherwise unused.
#' @return A ggplot object.
#' @examplesIf requireNamespace("ggplot2", quietly = TRUE)
#' set.seed(1)
#' gwas <- data.frame(id = paste0("rs", 1:500), effect_allele = "A", se = runif(500, 0.01, 0.05))
#' gwas$beta <- rnorm(500, sd = sqrt(0.03^2 + gwas$se^2))
#' weights <- pgs_weights(gwas)
#' plot(weights)
#' genotypes <- matrix(rbinom(100 * 500, 2, 0.3), 100, dimnames = list(NULL, gwas$id))
#' plot(pgs_score(weights, genotypes, center = TRUE), "ranked")
#' @export
plot.pgs_weights <- function(x, type = c(
                               "shrinkage", "genome", "prior", "studies", "enrichment", "variants"
                             ), ...) {
  type <- check_choice(type, "type", eval(formals()$type))
  if (nrow(x) == 0) abort("There are no weights to plot.")
  switch(type,
    shrinkage = plot_shrinkage(first_study_rows(x)),
    genome = plot_genome(x),
    prior = plot_prior(first_study_rows(x)),
    studies = plot_studies(attr(x, "fit")),
    enrichment = plot_enrichment(attr(x, "fit")$enrichment),
    variants = plot_fates(variant_log(x))
  )
}

#' @rdname plot.pgs_weights
#' @export
plot.pgs_fit <- function(x, type = c(
                           "ranked", "distribution", "shrinkage", "genome", "prior", "studies",
                           "enrichment", "variants"
                         ), ...) {
  type <- check_choice(type, "type", eval(formals()$type))
  switch(type,
    ranked = ,
    distribution = plot(x$scores, type, ...),
    variants = plot_fates(variant_log(x)),
    plot(x$weights, type, ...)
  )
}

of_first_study <- function(label, weights) {
  studies <- attr(weights, "fit")$studies
  if (NROW(studies) > 1) paste(label, "in", studies$study[1]) else label
}

plot_shrinkage <- function(weights) {
  check_variant_table(weights, "x", c("beta", "se"))
  rows <- visible_rows(weights$beta, weights$weight)
  data <- list2DF(lapply(as.list(weights)[c("beta", "weight", "se")], `[`, rows))
  new_plot(
    data, ggplot2::aes(.data$beta, .data$weight, colour = log10(.data$se)),
    x = of_first_study("GWAS estimate", weights), y = "Weight", colour = "Standard error",
    caption = "Dashed line: no shrinkage."
  ) +
    guide_line(slope = 1) +
    ggplot2::geom_point(size = point_size(nrow(data)), shape = 16) +
    ggplot2::scale_colour_viridis_c(
      end = 0.9, breaks = function(ends) log10(signif(10^(mean(ends) + diff(ends) * -1:1 / 3), 2)),
      labels = function(x) format_number(10^x)
    ) +
    ggplot2::theme(
      legend.key.height = ggplot2::unit(7, "pt"), legend.key.width = ggplot2::unit(28, "pt"),
      legend.title = ggplot2::element_text(vjust = 1)
    )
}

has_positions <- function(weights) any(!is.na(weights[["chr"]]) & !is.na(weights[["pos"]]))

plot_genome <- function(weights) {
  if (!has_positions(weights)) abort("The plot along the genome needs `chr` and `pos`.")
  names <- stats::na.omit(unique(weights$chr[!is.na(weights$pos)]))
  names <- names[order(suppressWarnings(as.numeric(names)), match(names, c("X", "Y")), names)]
  chr <- match(weights$chr, names)
  ends <- vapply(split(weights$pos / 1e6, chr), range, numeric(2), na.rm = TRUE)
  widths <- ends[2, ] - ends[1, ] + 0.006 * sum(ends[2, ] - ends[1, ]) + 1e-6
  several <- length(names) > 1
  offset <- if (several) cumsum(widths) - widths - ends[1, ] else 0
  crowded <- widths < 0.032 * sum(widths) & seq_along(names) %% 2 == 1
  x <- weights$pos / 1e6 + unname(offset)[chr]
  ancestries <- ancestries_of(weights)
  data <- panel_rows(stack_named(lapply(ancestries, function(own) {
    rows <- visible_rows(x, own$weight, cells = 600)
    data.frame(x = x[rows], weight = own$weight[rows], even = chr[rows] %% 2 == 0)
  })))
  new_plot(
    data, ggplot2::aes(.data$x, .data$weight, colour = .data$even),
    x = if (several) "Chromosome" else paste0("Position on chromosome ", names, " (Mb)"),
    y = "Weight"
  ) +
    ggplot2::geom_point(size = point_size(nrow(data)) + 0.2, shape = 16, show.legend = FALSE) +
    ggplot2::scale_colour_manual(values = unname(plot_colours[c("blue", "sky")])) +
    list(if (length(ancestries) > 1) ggplot2::facet_wrap("name", ncol = 1)) +
    if (several) {
      ggplot2::scale_x_continuous(
        breaks = unname(offset + colMeans(ends)), labels = replace(names, crowded, ""),
        expand = c(0.01, 0), guide = ggplot2::guide_axis(check.overlap = TRUE)
      )
    }
}

plot_prior <- function(weights) {
  fit <- attr(weights, "fit")
  if (!has_proper_prior(fit)) abort("No one prior shrank these weights, so there is none to plot.")
  check_variant_table(weights, "x", c("beta", "se"))
  z <- weights$beta / weights$se
  bins <- 2 * min(max(round(sqrt(length(z)) / 2), 5), 40) + 1
  edges <- seq(-1, 1, length.out = bins + 1) * max(abs(z), 4) * 1.001
  width <- edges[2] - edges[1]
  bars <- data.frame(z = edges[-1] - width / 2, count = tabulate(findInterval(z, edges), bins))
  curves <- prior_curves(weights, fit, seq(edges[1], -edges[1], length.out = 401), width)
  floor <- 0.5
  curves$count[curves$count < floor] <- NA
  new_plot(
    bars[bars$count > 0, ], ggplot2::aes(.data$z),
    x = of_first_study("z value (estimate / standard error)", weights), y = "Variants",
    colour = NULL, linetype = NULL
  ) +
    ggplot2::geom_rect(
      ggplot2::aes(xmin = .data$z - width / 2, xmax = .data$z + width / 2, ymax = .data$count),
      ymin = log10(floor), fill = "grey82", colour = "white", linewidth = 0.15
    ) +
    ggplot2::geom_line(
      ggplot2::aes(y = .data$count, colour = .data$curve, linetype = .data$curve), curves,
      linewidth = 0.7, na.rm = TRUE
    ) +
    ggplot2::scale_y_log10(
      breaks = 10^(0:9), labels = count_labels, limits = c(floor, NA),
      expand = ggplot2::expansion(c(0, 0.04))
    ) +
    ggplot2::scale_colour_manual(values = unname(plot_colours[c("grey", "blue", "orange")])) +
    ggplot2::scale_linetype_manual(values = c("22", "solid", "62"))
}

# The number of variants that each model expects in a bar of this width around each z.
prior_curves <- function(weights, fit, z, width) {
  in_bar <- function(below) {
    nrow(weights) * vapply(z, function(x) below(x + width / 2) - below(x - width / 2), 0)
  }
  under <- function(sample) {
    in_bar(function(x) 0.5 + sign(x) * (1 - mean(prior_tail(sample, abs(x)), na.rm = TRUE)) / 2)
  }
  sample <- prior_sample(weights, fit, evenly(seq_len(nrow(weights)), 1000))
  curves <- list(
    "No effects" = under(list(variance = matrix(0), share = 1, threshold = sample$threshold)),
    "Fitted prior" = under(sample)
  )
  if (isTRUE(fit$joint)) {
    fitted <- weights$marginal / weights$se
    counts <- rle(sort(round(fitted, 1)))
    noise <- sqrt(max(mean((weights$beta / weights$se)^2 - fitted^2), 1))
    names(curves)[2] <- "Fitted prior, without LD"
    curves$"Fitted effects, spread by LD" <- in_bar(function(x) {
      stats::weighted.mean(stats::pnorm(x, counts$values, noise), counts$lengths)
    })
  }
  curve <- factor(rep(names(curves), each = length(z)), names(curves))
  data.frame(z = z, count = unlist(curves, use.names = FALSE), curve = curve)
}

count_fates <- function(status) {
  kinds <- unique(status)
  count <- tabulate(data.table::chmatch(status, kinds), length(kinds))
  shares <- format_percent(round(count / length(status), 4))
  data.frame(
    status = chartr("_", " ", kinds), count, label = paste0(format_count(count), " (", shares, ")"),
    used = kinds %in% used_statuses
  )
}

# The statuses of each study or score in a variant_log(). The only one has an empty name.
split_statuses <- function(log) {
  if (is.null(log[["name"]])) {
    return(stats::setNames(list(log$status), ""))
  }
  split(log$status, factor(log$name, unique(log$name)))
}

plot_fates <- function(log) {
  fates <- panel_rows(stack_named(lapply(split_statuses(log), count_fates)))
  fates <- fates[order(!fates$used, -fates$count), ]
  fates$status <- factor(fates$status, rev(unique(fates$status)))
  fates$used <- ifelse(fates$used, "Used", "Left out")
  several <- nlevels(fates$name) > 1
  new_plot(
    fates, ggplot2::aes(.data$count, .data$status, fill = .data$used),
    x = "Variants", y = NULL, fill = NULL
  ) +
    ggplot2::geom_col(width = 0.65, show.legend = length(unique(fates$used)) > 1) +
    ggplot2::geom_text(ggplot2::aes(label = paste0("  ", .data$label)), hjust = 0, size = 3.1) +
    ggplot2::scale_x_continuous(labels = count_labels, expand = ggplot2::expansion(c(0, 0.3))) +
    ggplot2::scale_fill_manual(
      values = c(Used = plot_colours[["blue"]], "Left out" = plot_colours[["orange"]]),
      breaks = c("Used", "Left out")
    ) +
    list(if (several) ggplot2::facet_grid(name ~ ., scales = "free_y", space = "free_y")) +
    ggplot2::theme(
      legend.key.size = ggplot2::unit(10, "pt"), plot.margin = ggplot2::margin(8, 28, 6, 6),
      strip.text.y = ggplot2::element_text(angle = 0, vjust = 1)
    )
}
