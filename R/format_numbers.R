format_number <- function(x, digits = 3) {
  vapply(signif(x, digits), format, "", digits = digits, scientific = 2, decimal.mark = ".")
}

# As format_number(), with the trailing zeros that a table of estimates needs.
format_estimate <- function(x) {
  tiny <- !is.finite(x) | abs(x) < 1e-4
  decimals <- as.integer(ifelse(tiny, 0, pmax(2 - floor(log10(abs(signif(x, 3)))), 0)))
  stats::setNames(ifelse(tiny, sprintf("%.3g", x), sprintf("%.*f", decimals, x)), names(x))
}
