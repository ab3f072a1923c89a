# The look of the vignettes.
knitr::knit_hooks$set(margins = function(before) {
  if (before) par(mar = c(4, 4.5, 0.5, 0.5), mgp = c(3, 0.7, 0), bty = "l", las = 1, cex = 0.85)
  NULL
})
# A console would wrap a long message, which a page cuts off.
knitr::knit_hooks$set(message = local({
  show <- knitr::knit_hooks$get("message")
  function(x, options) {
    lines <- strwrap(gsub("(^|\n)#> ", "\\1", x), 84, exdent = 2, prefix = "#> ")
    show(paste0(lines, "\n", collapse = ""), options)
  }
}))
knitr::opts_chunk$set(
  collapse = TRUE, comment = "#>", message = FALSE,
  fig.width = 6.5, fig.height = 3.2, dpi = 96, margins = TRUE
)
options(digits = 4, scipen = 4, width = 88)

number <- function(x, digits = 4) format(signif(x, digits), scientific = FALSE)
percent <- function(x) paste0(round(100 * x), "%")

curve_colours <- c("#737373", "#D55E00", "#0072B2")

# One line for each named column of `y`. The last is the one that matters, and is solid blue.
draw_curves <- function(x, y, xlab, ylab, corner, ...) {
  style <- utils::tail(1:3, ncol(y))
  colours <- curve_colours[style]
  dashes <- c(3, 2, 1)[style]
  matplot(
    x, y, type = "l", col = colours, lty = dashes, lwd = 2, xlab = xlab, ylab = ylab,
    ylim = range(0, y), ...
  )
  legend(corner, colnames(y), col = colours, lty = dashes, lwd = 2, bty = "n")
}
